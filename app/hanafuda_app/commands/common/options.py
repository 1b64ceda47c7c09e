"""The options and arguments that several subcommands take."""

import contextlib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option
from typer.core import TyperCommand, TyperOption

AGENTS = (
    "random, easy, hard, nightmare, champion, master, a checkpoint's path or module:attribute; "
    "options follow commas"
)

GameOption = Annotated[str, Option("--game", metavar="G")]  # Subcommand writes its help
RulesOption = Annotated[
    str | None, Option("--rules", metavar="R", help="A preset's name or a TOML file's path.")
]
PlayersOption = Annotated[
    int | None, Option("--players", metavar="N", help="Seats; by default the game's own.")
]
RoundsOption = Annotated[
    int | None, Option("--rounds", metavar="N", help="Rounds; by default the rules' own.")
]
RecordsArgument = Annotated[Path, Argument(help="A file of match records.")]
MatchOption = Annotated[int, Option("--match", metavar="N", help="Which of its matches, from 1.")]
OutOption = Annotated[
    Path | None, Option("--out", metavar="DIR", help="The run's folder; by default under runs/.")
]
SettingsOption = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a key of the config, such as threads=4."),
]
ResumeOption = Annotated[bool, Option("--resume", help="Go on from the run's last checkpoint.")]
ClusterOption = Annotated[
    str | None, Option("--cluster", metavar="ADDRESS", help="Work on this Ray cluster: HOST:PORT, or auto.")
]
RESUME_ADVICE = "Add --resume to go on from the last checkpoint."


def whole_number(text: str) -> int:
    """For a count that people also write as 1e6."""
    with contextlib.suppress(ValueError):
        if float(text).is_integer():
            return int(float(text))
    raise BadParameter(f"{text!r} is not a valid integer.")


class Subcommand(TyperCommand):
    """Lists the games under --game only when the help is shown, since their registry is slow to import."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        for option in self.params:
            if isinstance(option, TyperOption) and "--game" in option.opts:
                from hanafuda_env.core.registry import GAMES

                *others, last = GAMES
                option.help = f"{', '.join(others)} or {last}."
        super().format_help(ctx, formatter)
