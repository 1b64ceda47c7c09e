"""A progress bar with the time left, on standard error. In a log file it becomes a line now and then."""

import contextlib
import datetime
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.table import Column

from hanafuda_env.support.errors import printable

SECONDS_BETWEEN_LINES = 15
RECENT_SECONDS = 15  # the time left goes by the speed in these

Advance = Callable[[int, str], None]  # how many more are done, and a note


class _Pace:
    """How much is done, and the time left at the present speed. Rich's gives none if steps are slow."""

    def __init__(self, total: int, done: int, at_once: int) -> None:
        self.total, self.done, self._at_once = total, done, at_once
        self._marks = deque([(time.monotonic(), done)])

    def add(self, more: int) -> None:
        if more:
            self.done += more
            self._marks.append((now := time.monotonic(), self.done))
            while len(self._marks) > self._at_once + 1 and now - self._marks[1][0] >= RECENT_SECONDS:
                self._marks.popleft()

    @property
    def left(self) -> str:
        (start, before), (end, _) = self._marks[0], self._marks[-1]
        if self.done == before:
            return "-:--:--"
        seconds = (end - start) * max(0, self.total - self.done) / (self.done - before)
        return str(datetime.timedelta(seconds=round(seconds)))


@contextlib.contextmanager
def progress_bar(unit: str, total: int, done: int, show: bool, at_once: int = 1) -> Iterator[Advance]:
    """Steps that go `at_once` end in bursts, so the speed is taken over at least that many."""
    console, pace = Console(stderr=True), _Pace(total, done, at_once)
    if not show:
        yield lambda more, note: None
    elif not (console.is_interactive or console.is_jupyter):
        yield _lines(unit, pace)
    else:
        columns = (
            BarColumn(bar_width=16),
            TaskProgressColumn(),
            TextColumn("{task.fields[left]}", style="progress.remaining"),
            TextColumn("left  {task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1)),
        )
        with Progress(
            *columns,
            console=console,
            transient=True,
            expand=True,
            refresh_per_second=2,
            redirect_stdout=False,
        ) as bar:
            task = bar.add_task("", total=total, completed=done, left=pace.left)

            def advance(more: int, note: str) -> None:
                pace.add(more)
                bar.update(task, advance=more, description=printable(note), left=pace.left)

            yield advance


def _lines(unit: str, pace: _Pace) -> Advance:
    printed, at_start = time.monotonic(), pace.done

    def advance(more: int, note: str) -> None:
        nonlocal printed
        pace.add(more)
        now = time.monotonic()
        if now - printed >= SECONDS_BETWEEN_LINES and at_start < pace.done < pace.total:
            printed = now
            line = f"{pace.done:,} of {pace.total:,} {unit}, {pace.left} left  {printable(note)}"
            with contextlib.suppress(OSError):  # a log that is full or closed is no reason to lose the work
                print(line, file=sys.stderr, flush=True)

    return advance
