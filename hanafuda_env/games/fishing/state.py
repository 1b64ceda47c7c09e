"""The state, phases and events of a game whose turn is a hand card and then a stock card."""

from typing import Any

import numpy as np

from hanafuda_env.engine import state as engine

# A game's own phases and events follow these.
PHASES = ("play", "pick_hand", "pick_stock", "over")
PLAY, PICK_HAND, PICK_STOCK, OVER = range(len(PHASES))

EVENTS = ("deal", "play", "turn", "pick", "lay", "capture", "yaku", "end", "held", "tally", "score")
DEALT, PLAYED, TURNED, PICKED, LAID, CAPTURED, MADE_YAKU, ENDED, HELD, TALLIED, SCORED = range(
    1, len(EVENTS) + 1
)
FIRST_OWN_EVENT = len(EVENTS) + 1
COUNTING_EVENTS = ("yaku", "held", "tally", "score")


def state_dtype(seats: int, own_fields: list[Any]) -> np.dtype[np.void]:
    by_seat = np.int64, (seats,)
    shared: list[Any] = [
        ("turn", np.int64),  # turns finished in this round
        ("points", *by_seat),  # what each seat's side has captured, as the game counts it
        ("played", *by_seat),  # cards that have left each hand
        ("left", *by_seat),  # the field cards of other months that lay there at a seat's last play
        ("missed", np.int64),  # the set of the seats whose last play matched nothing
    ]
    return engine.state_dtype(seats, shared + own_fields)
