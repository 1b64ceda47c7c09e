"""`hanafuda compile`: compiling games ahead of their first use."""

from typing import Annotated

from typer import Argument, Option


def compile_(
    games: Annotated[
        list[str] | None, Argument(metavar="[GAME]...", help="The games; by default all.")
    ] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Processes; by default one a core.")] = None,
) -> None:
    """Compile games, agents and learners, so that no later use waits."""
    from hanafuda_app.commands.common.exit_status import exit_on_error
    from hanafuda_app.precompiling import compile_games

    with exit_on_error("What was compiled so far is kept."):
        for line in compile_games(games, workers):
            print(line, flush=True)
