"""The match equity table, as in backgammon: what a lead is worth with some rounds still to play.

A round's outcome is the change of a seat's lead over the best other side, in the game's `lead_unit`.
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
OUTCOMES = np.concatenate([-_GAINS[::-1], [0], _GAINS])  # 63, which leaves one of a line's 64 lanes over
LEADS = np.arange(-LEAD_CAP, LEAD_CAP + 1)
SHAPE = ROUNDS_CAP, 2, len(LEADS)  # [rounds still to play, from 0; whether the seat deals; its lead]

_NEAREST_OUTCOME = np.abs(np.arange(-GAIN_CAP, GAIN_CAP + 1)[:, None] - OUTCOMES).argmin(axis=1)
_PRIOR_COUNTS = 1 / (1 + (OUTCOMES / 5) ** 2) ** 1.5  # by outcome, before any round has been seen
_POOLED_ROUNDS = 300  # at each standing, the outcomes of all standings together count as this many rounds
# [lead, other lead]: a Gaussian kernel that smooths the counts. It is wider at large leads, which are rare.
_SMOOTHING = np.exp(-(((LEADS[:, None] - LEADS) / (1.5 + 0.1 * np.abs(LEADS[:, None]))) ** 2) / 2).round(6)


@inlined
def outcome_index(gain: int) -> int:
    """The place in OUTCOMES of the one nearest to a change of the lead."""
    return _NEAREST_OUTCOME[GAIN_CAP + min(max(gain, -GAIN_CAP), GAIN_CAP)]


def new_counts() -> Array:
    """[*SHAPE, outcome]: how often rounds ended so, by the standing before them. The last round is at 0."""
    return np.zeros((*SHAPE, LANES - 1), np.float32)


class MatchFormat(NamedTuple):
    """What the table needs to know of a setup."""

    winning_lead: int | None = None  # it ends a match early
    tie_value: float = 0
    deal_probability: float | None = None  # that a seat deals next; None if the one whose lead rose does


def match_format(setup: Setup) -> MatchFormat:
    spec = setup.spec
    tie_value = 2 / setup.sides - 1 if spec.ties_for_all else 0
    return MatchFormat(
        spec.winning_lead(setup.rules), tie_value, None if spec.winner_deals else 1 / setup.players
    )


def _outcome_probabilities(counts: Array) -> Array:
    """Each standing borrows the counts of nearby leads, and those of all standings where they are few."""
    overall = counts.sum(axis=(0, 2)) + _PRIOR_COUNTS  # [deals, outcome]
    smoothed = _SMOOTHING.astype(np.float32) @ counts
    smoothed += _POOLED_ROUNDS * (overall / overall.sum(axis=1, keepdims=True))[:, None]
    return smoothed / smoothed.sum(axis=-1, keepdims=True)


def solve(counts: Array, match: MatchFormat) -> Array:
    """The equity table, by backward induction from the match's end."""
    probabilities = _outcome_probabilities(counts)
    lead_after = np.clip(LEADS[:, None] + OUTCOMES, -LEAD_CAP, LEAD_CAP) + LEAD_CAP  # [lead, outcome]
    deals_after = np.stack([OUTCOMES > 0, OUTCOMES >= 0]).astype(int)[:, None]  # [deals, 1, outcome]
    ended = np.abs(LEADS) >= (match.winning_lead or np.inf)
    equity = np.empty(SHAPE, np.float32)
    equity[0] = np.where(LEADS, np.sign(LEADS), match.tie_value)
    for rounds in range(1, ROUNDS_CAP):
        values = (probabilities[rounds - 1] * equity[rounds - 1][deals_after, lead_after]).sum(axis=-1)
        if match.deal_probability:  # an outcome does not tell who deals next, so the table does not either
            values = (1 - match.deal_probability) * values[0] + match.deal_probability * values[1]
        equity[rounds] = np.sort(np.where(ended, np.sign(LEADS), values).clip(-1, 1))  # more is never worse
    return equity


@functools.lru_cache(maxsize=16)
def _prior_table(match: MatchFormat) -> Array:
    return solve(new_counts(), match)


def prior_table(setup: Setup) -> Array:
    """The equity table before any round has been seen. It is shared, so copy it before changing it."""
    return _prior_table(match_format(setup))
