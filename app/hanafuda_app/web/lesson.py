"""A guided first round of Koi-Koi: a set deal, every move of both seats, and what a coach says.

Stored lessons hold their deal but not these moves, so the moves must stay as they are.
"""

from hanafuda_app.web.messages import Json
from hanafuda_env import Game, Record, card
from hanafuda_env.cards import DECK
from hanafuda_env.games.koikoi.state import KOIKOI, STOP

OPPONENT = "Teacher"

_HANDS = (30, 34, 8, 2, 3, 42, 18, 26), (12, 5, 44, 36, 16, 24, 41, 0)
_FIELD = 28, 32, 35, 14, 22, 46, 6, 38
_TURNED = 23, 21, 15, 31, 39, 10, 13

# The opponent's moves have no words.
_STEPS = (
    (
        card("pampas grass plain 1"),
        "Your hand is at the bottom, and the field in the middle. A card captures a field card of its own "
        "month. Play your August card, to take the August moon.",
    ),
    (card("cuckoo"), ""),
    (
        card("chrysanthemum plain 1"),
        "After each play the stock's top card is turned, and it captures too. Your captures lie above "
        "your hand, sorted by kind: lights, animals, ribbons and plains. Next, play your September card.",
    ),
    (
        card("sake cup"),
        "Two field cards are of September, so you pick one. Take the sake cup: with your moon it makes a "
        "yaku, a set that scores.",
    ),
    (
        KOIKOI,
        "Moon viewing is worth 5. Stop, and you score it now. Call koi-koi, and you play on for more, but "
        "score nothing if the Teacher stops first. The Teacher is far from a yaku, so call koi-koi.",
    ),
    (card("plum ribbon"), ""),
    (
        card("pine plain 1"),
        "None of your cards matches the field, so you must give one away. Keep the March curtain, which goes "
        "with your sake cup. Play the January plain, which is worth little.",
    ),
    (card("phoenix"), ""),
    (
        card("curtain"),
        "A March card has turned up. Play your curtain on it: curtain and sake cup are a second yaku.",
    ),
    (
        STOP,
        "Your yaku have risen, so you may choose again. They total 10, and a total of 8 or more counts "
        "double. Stop, and score 20.",
    ),
)
_CLOSING = (
    "Well played! A real match has several such rounds. The Rules button shows every yaku, and during a "
    "match the Hint button rates your moves."
)


def opening() -> Record:
    rest = sorted(set(range(len(DECK))).difference(*_HANDS, _FIELD, _TURNED))
    deal = {"dealer": 0, "hands": _HANDS, "field": _FIELD, "stock": [*_TURNED, *rest]}
    return Game("koikoi", "classic", rounds=1, seed=0, deals=[deal]).record()


def action_at(number: int) -> int:
    return _STEPS[number][0]


def guidance(number: int, moves: list[Json]) -> Json:
    """What a position gets after so many actions: the coach's words, and the one move to make."""
    if number == len(_STEPS):
        return {"coach": _CLOSING}
    action, words = _STEPS[number]
    return {"coach": words, "moves": [move for move in moves if move["action"] == action]}
