"""A pool of worker processes on this machine, which end with their parent and leave Ctrl-C to it."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from hanafuda_env.support.errors import HanafudaError

WORKER_FAILED = "A worker process died, or could not rebuild an agent. Use one worker to see the cause."
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@contextlib.contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    """A process started inside inherits this, so Ctrl-C cannot break into its imports."""
    with contextlib.ExitStack() as undo:
        handler = signal.getsignal(signal.SIGINT)  # None: not Python's, so it could not be put back
        if handler is not None and threading.current_thread() is threading.main_thread():
            undo.callback(signal.signal, signal.SIGINT, handler)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        yield


def _start_worker(parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends the workers
    os.dup2(2, 1)  # an agent's module may print as it is imported
    sys.stdout = sys.stderr
    if os.name == "posix":  # elsewhere an orphan keeps its parent's number
        threading.Thread(target=end_with_parent, daemon=True).start()


@contextlib.contextmanager
def worker_pool(workers: int) -> Iterator[Callable[..., Future[Any]]]:
    """Gives the pool's `submit`."""
    from joblib.externals import loky

    # New processes every time: kept ones would hold the modules and the search path of an earlier use.
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    try:
        with _ignoring_interrupts():
            pool.submit(int)  # the first job starts every process
        yield pool.submit
    except loky.BrokenProcessPool as error:
        raise HanafudaError(WORKER_FAILED) from error
    finally:
        pool.shutdown(kill_workers=True)
