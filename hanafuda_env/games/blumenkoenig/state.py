"""Blumenkönig's state, its compiled rules, and the numbers of its phases and events."""

import numpy as np

from hanafuda_env.engine.bits import CARDS
from hanafuda_env.engine.jit import compiled
from hanafuda_env.engine.state import state_dtype
from hanafuda_env.games.fishing.scoring import SETS

SEATS = 6
FIELD_SIZE, LARGEST_HAND = 6, 7
PLAYS = CARDS - FIELD_SIZE
LEAD_UNIT = 4

PHASES = ("play", "pick", "over")
PLAY, PICK, OVER = range(len(PHASES))

EVENTS = ("draw", "deal", "play", "lay", "capture", "yaku", "take", "cards", "bonus", "score")
DREW, DEALT, PLAYED, LAID, CAPTURED, MADE_BONUS, TOOK, COUNTED, HELD_BONUS, SCORED = range(1, len(EVENTS) + 1)

STATE = state_dtype(
    SEATS,
    [
        ("turn", np.int64),  # turns finished in this round
        ("points", np.int64, (SEATS,)),  # what each seat's captures score, bonuses included
        ("left", np.int64, (SEATS,)),  # the field cards of other months that lay there at a seat's last play
        ("missed", np.int64),  # the set of the seats whose last play took nothing
        (
            "slots",
            np.int64,
            (SEATS, LARGEST_HAND),
        ),  # see common/hand_constraints.py; only for must_capture
    ],
)

RULES = np.dtype([("always_draws", np.int64), ("must_capture", np.int64), ("sets", SETS)], align=True)


@compiled
def hand_size(players: int) -> int:
    return LARGEST_HAND if players == 3 else 5
