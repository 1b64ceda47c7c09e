"""A progress bar with the time left, on standard error. In a log file it becomes a line now and then."""

import contextlib
import datetime
import sys
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Column

from hanafuda_env.support.errors import printable

SECONDS_BETWEEN_LINES = 15

Advance = Callable[[int, str], None]  # how many more are done, and a note


@contextlib.contextmanager
def progress_bar(unit: str, total: int, done: int, show: bool) -> Iterator[Advance]:
    console = Console(stderr=True)
    if not show:
        yield lambda more, note: None
    elif not (console.is_interactive or console.is_jupyter):
        yield _lines(unit, total, done)
    else:
        columns = (
            BarColumn(bar_width=16),
            TaskProgressColumn(),
            TimeRemainingColumn(),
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
            task = bar.add_task("", total=total, completed=done)
            yield lambda more, note: bar.update(task, advance=more, description=printable(note))


def _lines(unit: str, total: int, at_start: int) -> Advance:
    started = printed = time.monotonic()
    done = at_start

    def advance(more: int, note: str) -> None:
        nonlocal done, printed
        done += more
        now = time.monotonic()
        if now - printed >= SECONDS_BETWEEN_LINES and at_start < done < total:
            printed = now
            left = datetime.timedelta(seconds=round((now - started) * (total - done) / (done - at_start)))
            print(
                f"{done:,} of {total:,} {unit}, {left} left  {printable(note)}", file=sys.stderr, flush=True
            )

    return advance
