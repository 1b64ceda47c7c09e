"""What the commands say: errors, notices and a run's closing table."""

import contextlib
import io
import itertools
import os
import shlex
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console

from hanafuda_agents import AgentError
from hanafuda_agents.loading import read_value
from hanafuda_agents.tournament.plots import check_suffix
from hanafuda_agents.tournament.results import equal_share_note, new_table, pair_table
from hanafuda_env import Record
from hanafuda_env.core.registry import find_game
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice, brief, printable
from hanafuda_env.support.files import as_path, check_writable

if TYPE_CHECKING:
    from hanafuda_training.run.train import Run

FAILED, INTERRUPTED = 1, 130


def console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 160)


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextlib.contextmanager
def guarded(after_interruption: str = "") -> Iterator[None]:
    """Bad input and Ctrl-C end with a message and an exit status, never with a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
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
            _keep_fault(error.record.with_info(fault=str(error)))
        sys.exit(FAILED)
    except MemoryError:
        _say("Error: there is not enough memory for these settings.")
        sys.exit(FAILED)
    except KeyboardInterrupt as interruption:
        _say(f"Interrupted. {str(interruption) or after_interruption}".strip())
        sys.exit(INTERRUPTED)


@contextlib.contextmanager
def output_to_stderr() -> Iterator[None]:
    """Also for what a C library or a child process writes."""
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


def _keep_fault(record: Record) -> None:
    for folder in (Path(), Path(tempfile.gettempdir())):
        names = (folder / f"fault-{number}.jsonl" for number in itertools.count(1))
        path = next(name for name in names if not os.path.lexists(name))
        with contextlib.suppress(HanafudaError):
            record.save(path)
            _say(f"The match up to that decision is in {path}. To see it: hanafuda replay {path}")
            _say(f"To ask it again: agent.act(next(hanafuda_env.read_records({str(path)!r})).final())")
            return


def read_settings(settings: Sequence[str]) -> dict[str, Any]:
    overrides = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise HanafudaError(f"--set takes KEY=VALUE, not {brief(setting)}.")
        overrides[key.strip()] = read_value(value)
    return overrides


def check_outputs(record: Path | None, csv: Path | None, plot: Path | None) -> None:
    """Before an arena's matches, so that none is played in vain."""
    named = [os.path.realpath(as_path(path)) for path in (record, csv, plot) if path]
    if len(set(named)) < len(named):
        raise HanafudaError("--record, --csv and --plot each need a file of their own.")
    if plot:
        check_suffix(plot)
    for path in filter(None, (csv, plot)):
        check_writable(as_path(path))


def as_typed(program: str) -> str:
    """A program of this environment as the user can type it, also if the environment is not active."""
    path = Path(sys.executable).with_name(program)
    on_path = str(path.parent) in os.environ.get("PATH", "").split(os.pathsep)
    if on_path or not path.exists():
        return program
    return shlex.quote(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))


def table_options(game: str, players: int | None) -> list[str]:
    """What a command needs to be told to play this game."""
    usual = players in (None, find_game(game).players[0])
    return ["--game", game] * (game != "koikoi") + ["--players", str(players)] * (not usual)


def show_run(run: "Run") -> None:
    out = console()
    out.print(f"\nTrained for {run.steps:,} decisions.\n", style="bold")
    if run.pairs:
        out.print(pair_table(run.pairs))
        out.print(equal_share_note(run.config.setup().players, run.config.setup().sides))
        out.print()
    if run.held_out:
        table = new_table(["in matches that it did not see"], ["decisions", "same move", "95% interval"])
        for kind, one in run.held_out.items():
            if one.decisions:
                table.add_row(
                    kind, f"{one.decisions:,}", f"{one.rate:.1%}", f"{one.low:.1%} to {one.high:.1%}"
                )
        out.print(table)
        out.print()
    checkpoint, folder = (printable(shlex.quote(str(path))) for path in (run.agent, run.folder))
    hanafuda, options = (
        as_typed("hanafuda"),
        "".join(f" {word}" for word in table_options(run.config.game, run.config.players)),
    )
    print(f"Play it:     {hanafuda} play --against {checkpoint}{options}")
    print(f"Compare it:  {hanafuda} arena {checkpoint} easy hard{options}")
    print(f"Its curves:  {as_typed('tensorboard')} --logdir {folder}")
