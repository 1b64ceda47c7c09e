"""How torch's threads wait for work.

By default OpenMP's idle threads spin for milliseconds. When another process wants a core, they spin through
the turns of the thread that they wait for, and training runs ten times slower.
"""

import contextlib
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

# GNU's runtime reads the first two, and Intel's and LLVM's the first and the last.
SHORT_WAITS = {"OMP_WAIT_POLICY": "PASSIVE", "GOMP_SPINCOUNT": "1000", "KMP_BLOCKTIME": "0"}
_NUMBERS_FOR_ALL_THREADS = 2**17  # torch fills a smaller tensor in one thread


def _is_set() -> bool:
    return any(name in os.environ for name in SHORT_WAITS)


def ask_for_short_waits() -> None:
    """OpenMP reads its variables once, as torch loads. A user who has set one of them has the last word."""
    if "torch" not in sys.modules and not _is_set():
        os.environ.update(SHORT_WAITS)


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Inside, torch computes in `count` threads.

    If torch loaded before `ask_for_short_waits`, one way is left: GNU's runtime hardly spins while it has
    more threads than there are cores. So a spare team of threads is started, which only sleeps.
    """
    import torch

    def start_spare_team() -> None:
        torch.get_num_threads()  # a thread's first call would otherwise reset its count
        torch.set_num_threads((os.cpu_count() or 1) + 1)
        torch.ones(_NUMBERS_FOR_ALL_THREADS, device="cpu")

    with contextlib.ExitStack() as undo:
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        if count > 1 and not _is_set():
            undo.enter_context(ThreadPoolExecutor(1)).submit(start_spare_team).result()
        torch.set_num_threads(count)
        yield
