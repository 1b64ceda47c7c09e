"""The matches published in guansanghai/KoiKoi-AI, replayed under the `japan` preset."""

import json
import os
from pathlib import Path

import pytest

from hanafuda_env import Game
from tests.support import KOIKOI, STOP

FOLDER = os.environ.get("HANAFUDA_HUMAN_GAMES")


def ids(cards):
    return [4 * (month - 1) + place - 1 for month, place in cards]


def numbered(table, prefix):
    return [table[f"{prefix}{number}"] for number in range(1, len(table) + 1) if f"{prefix}{number}" in table]


def deal_of(basic, first):
    """Only the first dealer is given: the rules must find the others."""
    return {
        "dealer": basic["Dealer"] - 1 if first else None,
        "hands": [ids(basic["initHand1"]), ids(basic["initHand2"])],
        "field": ids(basic["initBoard"]),
        "stock": ids(basic["initPile"])[::-1],
    }


def replay_turn(game, turn):
    """Play a recorded turn, and return the captures and calls that the game should report for it."""
    seat = turn["playerInTurn"] - 1
    played, turned = ids([turn["discardCard"], turn["drawCard"]])
    taken = {"pick_hand": ids(turn["collectCard"]), "pick_stock": ids(turn["collectCard2"])}
    assert (game.player, game.phase, game.stock[0]) == (seat, "play", turned)
    game.step(played)
    while game.phase in taken:
        (pick,) = set(taken[game.phase]) - {game.pending}
        game.step(pick)
    events = [("capture", seat, tuple(sorted(cards))) for cards in taken.values() if cards]
    if turn["isKoiKoi"] is not None:
        events.append(("koikoi" if turn["isKoiKoi"] else "stop", seat, ()))
        if game.phase == "decide":  # a stop with an empty hand is recorded, but is no action
            game.step(KOIKOI if turn["isKoiKoi"] else STOP)
    return events


def replay(match):
    rounds = numbered(match["record"], "round")
    deals = [deal_of(entry["basic"], first=number == 0) for number, entry in enumerate(rounds)]
    game = Game("koikoi", "japan", rounds=match["info"]["numRound"], deals=deals, seed=0)
    assert game.scores == (match["info"]["player1InitPts"], match["info"]["player2InitPts"])
    recorded = []
    for number, entry in enumerate(rounds):
        basic, before = entry["basic"], game.scores
        assert (game.round, game.dealer) == (number, basic["Dealer"] - 1)
        for turn in numbered(entry, "turn"):
            recorded += replay_turn(game, turn)
        assert game.scores == (before[0] + basic["player1RoundPts"], before[1] + basic["player2RoundPts"])
    events = [(event.kind, event.seat, event.cards) for event in game.events(0)]
    assert [event for event in events if event[0] in ("capture", "koikoi", "stop")] == recorded
    assert game.is_over
    assert game.scores == (match["result"]["player1EndPts"], match["result"]["player2EndPts"])


@pytest.mark.skipif(not FOLDER, reason="HANAFUDA_HUMAN_GAMES does not name a folder of recorded matches")
def test_every_finished_human_match_replays_with_each_capture_and_score_as_recorded():
    matches = {path.name: json.loads(path.read_bytes()) for path in sorted(Path(FOLDER).glob("*.json"))}
    finished = {name: match for name, match in matches.items() if match["result"]["isOver"]}
    assert finished, f"{FOLDER} holds no finished match."
    for name, match in finished.items():
        try:
            replay(match)
        except (AssertionError, ValueError) as error:
            error.add_note(f"In {name}.")
            raise
