"""The outcomes of a round, and the table of what a standing is worth between rounds.

An outcome is the change of a seat's lead over the best other seat, in the game's `lead_unit`.
Values run from -1 for a lost match to 1 for a won one.
"""

import functools
from typing import NamedTuple

import numpy as np

from hanafuda_agents.networks.afterstates.layers import LANES
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine.afterstates import GAIN_CAP, LEAD_CAP, ROUNDS_CAP
from hanafuda_env.engine.jit import Array, inlined

_GAINS = np.array([*range(1, 17), *range(18, 33, 2), 36, 40, 48, 56, 64, 80, 112])
OUTCOMES = np.concatenate([-_GAINS[::-1], [0], _GAINS])  # one lane each, which leaves the last lane over
LEADS = np.arange(-LEAD_CAP, LEAD_CAP + 1)
SHAPE = ROUNDS_CAP, 2, len(LEADS)  # by rounds still to play, from 0; whether the seat deals; its lead

_NEAREST = np.abs(np.arange(-GAIN_CAP, GAIN_CAP + 1)[:, None] - OUTCOMES).argmin(axis=1)
_GUESS = 1 / (1 + (OUTCOMES / 5) ** 2) ** 1.5
_PRIOR_ROUNDS = 300  # how many rounds the outcomes at all standings count for at each one
_NEIGHBOURS = np.exp(-(((LEADS[:, None] - LEADS) / (1.5 + 0.1 * np.abs(LEADS[:, None]))) ** 2) / 2).round(6)


@inlined
def lane_of(gain: int) -> int:
    return _NEAREST[GAIN_CAP + min(max(gain, -GAIN_CAP), GAIN_CAP)]


def new_counts() -> Array:
    """How often rounds ended in each outcome, by the standing before them; the last round is at 0."""
    return np.zeros((*SHAPE, LANES - 1), np.float32)


class Terms(NamedTuple):
    """What the table needs to know of a game."""

    winning_lead: int | None = None  # it ends a match early
    tie: float = 0
    deal_share: float | None = None  # how often a seat deals; None if the one whose lead rose does


def terms_of(setup: Setup) -> Terms:
    spec, seats = setup.spec, setup.players
    tie = 2 / setup.sides - 1 if spec.ties_for_all else 0
    return Terms(spec.winning_lead(setup.rules), tie, None if spec.winner_deals else 1 / seats)


def solve(counts: Array, terms: Terms) -> Array:
    """The table, working back from the match's end.

    A standing borrows the outcomes of nearby leads, and of all standings where those are few.
    """
    usual = counts.sum(axis=(0, 2)) + _GUESS
    pooled = _NEIGHBOURS.astype(np.float32) @ counts
    pooled += _PRIOR_ROUNDS * (usual / usual.sum(axis=1, keepdims=True))[:, None]
    odds = pooled / pooled.sum(axis=-1, keepdims=True)
    lead_after = np.clip(LEADS[:, None] + OUTCOMES, -LEAD_CAP, LEAD_CAP) + LEAD_CAP
    deals_after = np.stack([OUTCOMES > 0, OUTCOMES >= 0]).astype(int)[:, None]
    ended = np.abs(LEADS) >= (terms.winning_lead or np.inf)
    table = np.empty(SHAPE, np.float32)
    table[0] = np.where(LEADS, np.sign(LEADS), terms.tie)
    for rounds in range(1, ROUNDS_CAP):
        values = (odds[rounds - 1] * table[rounds - 1][deals_after, lead_after]).sum(axis=-1)
        if terms.deal_share:  # an outcome does not tell who deals next, so the table does not either
            values = (1 - terms.deal_share) * values[0] + terms.deal_share * values[1]
        table[rounds] = np.sort(np.where(ended, np.sign(LEADS), values).clip(-1, 1))  # more is never worse
    return table


@functools.lru_cache(maxsize=16)
def first_guess(terms: Terms) -> Array:
    """The table before any round has been seen."""
    return solve(new_counts(), terms)
