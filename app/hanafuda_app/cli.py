"""The `hanafuda` command: the list of its subcommands."""

from collections.abc import Sequence
from typing import Annotated

try:
    import typer
except ModuleNotFoundError:
    raise SystemExit(
        "Error: the command needs more than the light install. In the clone, run: pip install ."
    ) from None

from hanafuda_app.commands.arena import arena
from hanafuda_app.commands.common.options import Subcommand
from hanafuda_app.commands.compile_ import compile_
from hanafuda_app.commands.errors import errors
from hanafuda_app.commands.exploit import exploit
from hanafuda_app.commands.import_ import import_
from hanafuda_app.commands.play import play
from hanafuda_app.commands.replay import replay
from hanafuda_app.commands.review import review
from hanafuda_app.commands.serve import serve
from hanafuda_app.commands.solve import solve
from hanafuda_app.commands.sweep import sweep
from hanafuda_app.commands.train import train

# In the help's order.
SUBCOMMANDS = train, sweep, arena, errors, play, serve, replay, review, import_, exploit, solve, compile_

app = typer.Typer(
    help="Hanafuda for reinforcement learning: train agents, compare them, and play against them.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for subcommand in SUBCOMMANDS:
    app.command(subcommand.__name__.removesuffix("_"), cls=Subcommand)(subcommand)


def _show_version(asked: bool) -> None:
    if asked:
        from hanafuda_env import __version__

        print(f"hanafuda {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> None:
    app(arguments, prog_name="hanafuda")
