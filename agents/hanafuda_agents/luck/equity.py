"""A side's chance of winning the match after a round, from a table of its odds against each other side."""

import math
from typing import Any

import numpy as np

from hanafuda_env.engine import match
from hanafuda_env.engine.bits import count, has
from hanafuda_env.engine.jit import State, compiled
from hanafuda_env.engine.state import ROUND_OVER, side_count, side_of

MAX_ROUNDS_LEFT = 12  # with more, a lead counts as sqrt(12 / rounds left) times itself
MAX_LEAD = 512  # in units
EQUITIES = np.dtype(
    [
        ("unit", np.float64),  # the points from one lead of the table to the next
        # Another side's chance over this one's, by rounds left, whether this one deals next, and its lead.
        ("odds", np.float32, (MAX_ROUNDS_LEFT + 1, 2, 2 * MAX_LEAD + 1)),
    ]
)


@compiled
def equity(state: State, table: Any, side: int) -> float:
    if state.status != ROUND_OVER:
        return has(match.leaders(state), side) / count(match.leaders(state))
    left, deals = state.rounds - state.round - 1, int(side_of(state, state.next_dealer) == side)
    scale = math.sqrt(min(1, MAX_ROUNDS_LEFT / left)) / table.unit
    odds = 1.0
    for other in range(side_count(state)):
        if other != side:
            lead = min(max(round(scale * (state.scores[side] - state.scores[other])), -MAX_LEAD), MAX_LEAD)
            odds += table.odds[min(left, MAX_ROUNDS_LEFT), deals, MAX_LEAD + lead]
    return 1 / odds
