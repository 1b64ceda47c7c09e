"""A thread pool that splits the rows of a batch. Kernels release the GIL, so the threads run side by side."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

ROWS_PER_TASK = 4096  # stepping these takes much longer than waking a thread or calling a kernel

Job = Callable[[slice], object]


class ThreadPool:
    """The calling thread is one of the `threads`."""

    def __init__(self, threads: int, rows: int) -> None:
        self._threads, self._rows = min(threads, rows), rows
        self._executors: dict[int, ThreadPoolExecutor] = {}  # by process id: a fork leaves threads behind

    def __reduce__(self) -> tuple[Any, ...]:
        return ThreadPool, (self._threads, self._rows)

    @property
    def _executor(self) -> ThreadPoolExecutor:
        if os.getpid() not in self._executors:
            self._executors = {os.getpid(): ThreadPoolExecutor(self._threads - 1, "hanafuda-batch")}
        return self._executors[os.getpid()]

    def run(self, job: Job) -> None:
        """Call `job` on slices that cover the rows once. There are many, so a faster thread takes more."""
        tasks_per_thread = max(1, self._rows // (self._threads * ROWS_PER_TASK))
        self._run_in_parts(job, self._threads * tasks_per_thread if self._threads > 1 else 1)

    def run_light(self, job: Job, rows_per_thread: int = ROWS_PER_TASK) -> None:
        """The same for a job that costs so little per row that only a large batch is worth a thread."""
        self._run_in_parts(job, max(1, min(self._threads, self._rows // rows_per_thread)))

    def _run_in_parts(self, job: Job, parts: int) -> None:
        if parts == 1:
            job(slice(0, self._rows))
            return
        waiting = iter([slice(n * self._rows // parts, (n + 1) * self._rows // parts) for n in range(parts)])

        def work() -> None:
            for part in waiting:
                job(part)

        others = []
        try:
            for _ in range(min(self._threads, parts) - 1):
                others.append(self._executor.submit(work))
            work()
        finally:  # also after Ctrl-C, no thread may still be working when the next call begins
            wait(others)
        for other in others:
            other.result()

    def close(self) -> None:
        if executor := self._executors.pop(os.getpid(), None):
            executor.shutdown()
