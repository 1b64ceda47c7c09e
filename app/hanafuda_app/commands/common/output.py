"""Where a subcommand prints."""

import contextlib
import os
import sys
from collections.abc import Iterator

from rich.console import Console


def console() -> Console:
    """For printed tables. It takes no text for markup, and is wide where the output is not a terminal."""
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 160)


@contextlib.contextmanager
def output_to_stderr() -> Iterator[None]:
    """Send standard output to standard error, also what a C library or a child process writes."""
    stdout = sys.stdout
    with contextlib.ExitStack() as undo:
        with contextlib.suppress(OSError):  # either stream may be closed
            kept = os.dup(1)
            undo.callback(os.close, kept)
            undo.callback(os.dup2, kept, 1)
            os.dup2(2, 1)
        if stdout:
            undo.callback(stdout.flush)
        undo.enter_context(contextlib.redirect_stdout(sys.stderr))
        yield
