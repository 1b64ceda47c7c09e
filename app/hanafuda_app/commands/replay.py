"""`hanafuda replay`: a recorded match, move by move."""

from typing import Annotated

from typer import Option

from hanafuda_app.commands.common.options import MatchOption, RecordsArgument


def replay(
    file: RecordsArgument,
    match: MatchOption = 1,
    seat: Annotated[int | None, Option(metavar="N", help="Show only what this seat saw.")] = None,
) -> None:
    """Step through a recorded match."""
    from hanafuda_app.commands.common.exit_status import exit_on_error
    from hanafuda_app.records.saved_match import read_match
    from hanafuda_app.terminal.replay_loop import replay_match

    with exit_on_error():
        replay_match(read_match(file, match), seat)
