"""What ten times the work costs, on one core: python benchmarks/scaling.py

Times are the process's own, the least of several, so waiting for the disk does not count. It takes under
two minutes, and exits with 1 if a bar is missed.
"""

import itertools
import tempfile
import time
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from bars import Bar, report

import hanafuda_agents
import hanafuda_env

REPEATS = 3
ABOUT_TEN = 15  # above 10, as the larger size fits the processor's caches less well; quadratic is 100
ABOUT_THE_SAME = 1.5

Job = Callable[[int], object]  # does so many of something


def environments(size: int) -> None:
    batch = hanafuda_env.vector("koikoi", num_envs=size, seed=0, copy=False)
    batch.reset()
    for _ in range(30):
        batch.step(batch.sample_actions())


def arena_matches(size: int, record: Path | None = None) -> None:
    hanafuda_agents.arena(["easy", "random"], matches=size, workers=1, record=record)


class Records:
    """Jobs on files of records. Those that read take the file that `by_arena` wrote for their size."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _fresh(self, name: str) -> Path:
        (self.folder / name).unlink(missing_ok=True)
        return self.folder / name

    def _records(self, size: int) -> Iterator[hanafuda_env.Record]:
        return hanafuda_env.read_records(self.folder / f"{size}.jsonl")

    def by_arena(self, size: int) -> None:
        arena_matches(size, self._fresh(f"{size}.jsonl"))

    def append(self, size: int) -> None:
        path = self._fresh("appended.jsonl")
        for record in itertools.repeat(next(self._records(size)), size):
            record.save(path, append=True)

    def read(self, size: int) -> None:
        deque(self._records(size), maxlen=0)

    def replay(self, size: int) -> None:
        for record in self._records(size):
            deque(record.replay(), maxlen=0)


def seconds(job: Job, size: int) -> float:
    start = time.process_time()
    job(size)
    return time.process_time() - start


def peak_kib(job: Job, size: int) -> float:
    tracemalloc.start()
    job(size)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1024


def time_bar(what: str, job: Job, size: int) -> Bar:
    timings = [(seconds(job, size), seconds(job, 10 * size)) for _ in range(REPEATS)]
    small, large = map(min, zip(*timings, strict=True))
    note = f"{small:.3f} s for {size:,}, {large:.3f} s for {10 * size:,}"
    return Bar(f"ten times the {what}, time", large / small, at_most=ABOUT_TEN, note=note)


def memory_bar(what: str, job: Job, size: int) -> Bar:
    small, large = peak_kib(job, size), peak_kib(job, 10 * size)
    note = f"{small:,.0f} KiB for {size:,}, {large:,.0f} KiB for {10 * size:,}"
    return Bar(f"ten times the {what}, memory", large / small, at_most=ABOUT_THE_SAME, note=note)


def measure() -> Iterator[Bar]:
    yield time_bar("environments", environments, 20_000)
    yield time_bar("arena matches", arena_matches, 1000)
    with tempfile.TemporaryDirectory() as folder:
        records = Records(Path(folder))
        jobs = {
            "records by the arena": records.by_arena,
            "records appended": records.append,
            "records read": records.read,
            "records replayed": records.replay,
        }
        for bar in (time_bar, memory_bar):
            for what, job in jobs.items():
                yield bar(what, job, 100)


if __name__ == "__main__":
    report(measure())
