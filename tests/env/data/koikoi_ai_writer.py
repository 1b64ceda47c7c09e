"""Writing a match in the JSON of guansanghai/KoiKoi-AI, for the tests of its importer."""

import json

from tests.support import DATA

SAMPLE = DATA / "koikoi-ai-match.json"  # `written` of three rounds between the bots easy and random


def sample():
    return json.loads(SAMPLE.read_bytes())


def _cards(ids):
    return [[card // 4 + 1, card % 4 + 1] for card in ids]


def _basic(deal):
    return {
        "Dealer": deal["dealer"] + 1,
        "initHand1": _cards(deal["hands"][0]),
        "initHand2": _cards(deal["hands"][1]),
        "initBoard": _cards(deal["field"]),
        "initPile": _cards(deal["stock"][::-1]),
    } | dict.fromkeys(("roundWinner", "player1RoundPts", "player2RoundPts"))


def _rounds(game):
    rounds, deals = [], iter(game.record().deals)
    for event in game.events(0):
        player, cards = event.seat + 1, _cards(event.cards)
        if event.kind == "deal":
            basic = _basic(next(deals))
            rounds.append({"basic": basic})
        elif event.kind == "play":
            turn = rounds[-1][f"turn{len(rounds[-1])}"] = {"playerInTurn": player, "discardCard": cards[0]}
        elif event.kind == "turn":
            turn["drawCard"] = cards[0]
        elif event.kind in ("lay", "capture"):
            taken = cards if event.kind == "capture" else []
            turn |= (
                {"collectCard2": taken, "isKoiKoi": None} if "drawCard" in turn else {"collectCard": taken}
            )
        elif event.kind in ("koikoi", "stop"):
            turn["isKoiKoi"] = event.kind == "koikoi"
        elif event.kind == "score":
            basic[f"player{player}RoundPts"] = event.points
        if event.kind in ("stop", "exhausted"):
            basic["roundWinner"] = player if event.kind == "stop" else 0
    return {f"round{number}": entry for number, entry in enumerate(rounds, start=1)}


def written(game, names=("easy", "random")):
    """A match under the japan rules, as far as it has come."""
    result = dict.fromkeys(("gameWinner", "player1EndPts", "player2EndPts"))
    if game.is_over:
        winner = game.winners[0] + 1 if len(game.winners) == 1 else 0
        result = dict(zip(result, (winner, *game.scores), strict=True))
    info = {
        "startTime": "2020-01-01 00:00:00",
        "endTime": None,
        "player1Name": names[0],
        "player2Name": names[1],
    }
    info |= dict.fromkeys(("player1InitPts", "player2InitPts"), game.rules.start_score)
    return {
        "info": info | {"numRound": game.rounds},
        "result": {"isOver": game.is_over} | result,
        "save": {},
        "record": _rounds(game),
    }
