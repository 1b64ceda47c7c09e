"""Turning errors, notices and Ctrl-C into a line on standard error and an exit status."""

import contextlib
import errno
import io
import itertools
import os
import signal
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hanafuda_agents import AgentError
from hanafuda_agents.tournament.slow_decisions import AgentInterrupted
from hanafuda_env import Record
from hanafuda_env.support.errors import EXCERPT, HanafudaError, HanafudaNotice, printable, shell_word

FAILED, INTERRUPTED = 1, 130


def _say(text: str) -> None:
    print(EXCERPT.join(map(printable, text.split(EXCERPT))), file=sys.stderr)


@contextlib.contextmanager
def _sigterm_as_ctrl_c() -> Iterator[None]:
    """So that a scheduler's request to end also removes drafts and locks."""
    with contextlib.ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            undo.callback(
                signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
            )
        yield


@contextlib.contextmanager
def exit_on_error(after_interruption: str = "") -> Iterator[None]:
    """Bad input and Ctrl-C end with a message and an exit status, never with a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings(), _sigterm_as_ctrl_c():
            show_others = warnings.showwarning

            def show(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
                if issubclass(category, HanafudaNotice):
                    _say(f"Note: {message}")
                else:
                    show_others(message, category, *place, **more)

            warnings.showwarning = show
            yield
    except HanafudaError as error:
        _say(f"Error: {error}")
        if isinstance(error, AgentError) and error.record:
            _save_fault(error.record.with_info(fault=str(error)))
        sys.exit(FAILED)
    except MemoryError:
        _say("Error: there is not enough memory for these settings.")
        sys.exit(FAILED)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        _say(f"Error: Cannot write {error.filename or 'a file'}: {error.strerror}.")
        sys.exit(FAILED)
    except AgentInterrupted as interruption:
        _say(f"Interrupted. {interruption} {after_interruption}".strip())
        if record := interruption.fault.record:
            _save_fault(record.with_info(fault=str(interruption)))
        sys.exit(INTERRUPTED)
    except KeyboardInterrupt as interruption:
        _say(f"Interrupted. {str(interruption) or after_interruption}".strip())
        sys.exit(INTERRUPTED)


def _save_fault(record: Record) -> None:
    for folder in (Path(), Path(tempfile.gettempdir())):
        names = (folder / f"fault-{number}.jsonl" for number in itertools.count(1))
        path = next(name for name in names if not os.path.lexists(name))
        with contextlib.suppress(HanafudaError):
            record.save(path)
            _say(f"The match up to that decision is in {path}. To see it: hanafuda replay {shell_word(path)}")
            _say(f"To ask it again: agent.act(next(hanafuda_env.read_records({str(path)!r})).final())")
            return
