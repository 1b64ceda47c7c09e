"""`hanafuda review`: a recorded match's moves, judged."""

import json
import sys
from pathlib import Path

from hanafuda_agents.analysis.advice import Adviser
from hanafuda_agents.analysis.review import review
from hanafuda_app.commands.match_reader import open_match
from hanafuda_app.commands.reports import output_to_stderr
from hanafuda_app.terminal.review_pages import review_blocks
from hanafuda_app.terminal.screen import Screen
from hanafuda_env import __version__


def review_file(path: Path, *, match: int, seat: int | None, agent: str, as_json: bool) -> None:
    recorded = open_match(path, match)
    final = recorded.final
    seats = None if seat is None else [final.setup.check_seat(seat)]
    for note in recorded.notes:
        print(note, file=sys.stderr)
    with output_to_stderr():  # an agent may print
        adviser = Adviser(agent)
        found = review(recorded.record, adviser, seats, progress=True)
    if not as_json:
        screen = Screen(final, recorded.names, seat)
        screen.page(review_blocks(found, final, screen))
        return
    table = {"game": final.name, "rules": final.rules.name, "players": final.players, "rounds": final.rounds}
    standing = {"match": match, "names": recorded.names, "scores": final.scores, "is_over": final.is_over}
    judge = {"version": __version__, "agent_options": adviser.agent.reported_options()}
    print(json.dumps(table | standing | judge | found.to_dict(), indent=2, default=str))
