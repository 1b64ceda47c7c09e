"""`hanafuda review`: what each move of a recorded match cost."""

import json
import sys
from typing import Annotated

from typer import Option

from hanafuda_app.commands.common.options import MatchOption, RecordsArgument


def review(
    file: RecordsArgument,
    match: MatchOption = 1,
    seat: Annotated[int | None, Option(metavar="N", help="Only this seat's moves, from 0.")] = None,
    agent: Annotated[
        str,
        Option("--agent", metavar="AGENT", help="The judge: master, or a checkpoint as PATH,search=true."),
    ] = "master",
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead of tables.")] = False,
) -> None:
    """Tell what a match's moves cost, and how much of it was luck."""
    from hanafuda_agents.analysis.advice import Adviser
    from hanafuda_agents.analysis.match_luck import match_luck
    from hanafuda_agents.analysis.review import review as review_record
    from hanafuda_app.commands.common.exit_status import exit_on_error
    from hanafuda_app.commands.common.output import output_to_stderr
    from hanafuda_app.records.saved_match import read_match
    from hanafuda_app.terminal.review_pages import review_blocks
    from hanafuda_app.terminal.screen import Screen
    from hanafuda_env import __version__

    with exit_on_error():
        saved = read_match(file, match)
        final = saved.final
        seats = None if seat is None else [final.setup.check_seat(seat)]
        for note in saved.notes:
            print(note, file=sys.stderr)
        with output_to_stderr():  # an agent may print
            adviser = Adviser(agent)
            found = review_record(saved.record, adviser, seats, progress=True)
        luck = match_luck(saved.record)
        if not as_json:
            screen = Screen(final, saved.names, seat)
            screen.page(review_blocks(found, luck, final, screen))
            return
        setup = {
            "game": final.name,
            "rules": final.rules.name,
            "players": final.players,
            "rounds": final.rounds,
        }
        outcome = {"match": match, "names": saved.names, "scores": final.scores, "is_over": final.is_over}
        judge = {"version": __version__, "agent_options": adviser.agent.reported_options()}
        findings = found.to_dict() | {"luck": [one.to_dict() for one in luck if one.seat in found.seats]}
        print(json.dumps(setup | outcome | judge | findings, indent=2, default=str))
