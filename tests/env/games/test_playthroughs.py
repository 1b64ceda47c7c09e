"""Stored matches, so that any change of behaviour shows in a diff.

After a change that is meant, `python -m tests.env.games.test_playthroughs` writes them again.
"""

import zlib
from pathlib import Path

from hanafuda_env import Game
from tests.support import SETUPS, every_setup, play_out, positions, setup_id

FOLDER = Path(__file__).parents[1] / "playthroughs"


def playthrough(setup):
    lines, told = [], 0
    for game in positions(Game(**setup, rounds=3 if setup["game"] == "koikoi" else 2, seed=7)):
        events = game.events(0)
        for event in events[told:]:
            details = [event.name, list(event.cards), event.points]
            lines.append(" ".join(map(str, [f"  {event.kind} {event.seat}:", *filter(None, details)])))
        told = len(events)
        tensors = b"".join(
            game.view(seat).observation().astype("<f4").tobytes() for seat in range(game.players)
        )
        lines.append(f"{game.phase} {game.player} {game.legal_actions()} tensors {zlib.crc32(tensors):08x}")
    return "\n".join([*lines, f"scores {list(game.scores)}", ""])


@every_setup
def test_a_stored_playthrough_is_unchanged(setup):
    assert playthrough(setup) == (FOLDER / f"{setup_id(setup)}.txt").read_text()


def test_a_seeds_deals_are_the_same_in_every_release():
    deals = play_out(Game("koikoi", rounds=2, seed=7)).record().deals
    assert [(deal["hands"], deal["field"], deal["stock"]) for deal in deals] == [
        (
            [[11, 15, 16, 23, 25, 38, 44, 45], [4, 5, 7, 10, 19, 33, 37, 47]],
            [9, 21, 22, 26, 29, 30, 31, 32],
            [36, 27, 40, 13, 34, 14, 24, 17, 28, 8, 41, 46, 20, 6, 1, 43, 42, 12, 35, 39, 0, 3, 18, 2],
        ),
        (
            [[2, 8, 10, 12, 13, 24, 28, 34], [5, 7, 16, 17, 29, 40, 45, 46]],
            [4, 6, 11, 18, 23, 31, 33, 44],
            [3, 43, 20, 19, 27, 22, 26, 35, 41, 14, 36, 25, 47, 1, 39, 15, 32, 30, 21, 9, 37, 38, 42, 0],
        ),
    ]


if __name__ == "__main__":
    for one in SETUPS:
        (FOLDER / f"{setup_id(one)}.txt").write_text(playthrough(one))
