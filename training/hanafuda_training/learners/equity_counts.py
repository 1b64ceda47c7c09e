"""Counting how the rounds of a run end, to keep a forecasting network's equity table true to them.

A standing is a place in that table. A round's gain is the change of a seat's lead, in the game's `lead_unit`.
"""

from typing import cast

import numpy as np
from numpy.typing import NDArray
from torch import nn

from hanafuda_agents.networks.afterstates import equity
from hanafuda_agents.networks.afterstates.equity import outcome_index
from hanafuda_agents.networks.afterstates.network import AfterstateNetwork
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import LEAD_CAP, lead_in_units
from hanafuda_env.engine.jit import Array, kernel
from hanafuda_env.envs.matches import Matches, Rows, Step
from hanafuda_training.rollouts.seats import LearnerSeats

SOLVE_EVERY = 250_000  # decisions
MAX_FADING_TIME = 20_000_000  # decisions in which a count falls to 1/e
MIN_ROUNDS = 20_000  # that must be counted to replace a table that came with the starting weights
MIN_COUNT = 1e-3  # left to fade further, counts would become slow denormals


@kernel
def _write_standings(
    states: Array,  # [N]
    rules: Array,
    rows: Array,
    lead_unit: int,
    standings: Array,  # out [N, seats, 3]
    opening_leads: Array,  # out [N, seats]
) -> None:
    for row in rows:
        state = states[row]
        for seat in range(standings.shape[1]):
            opening_leads[row, seat] = lead_in_units(state.opening_scores, state.sides, seat, lead_unit)
            lead, rounds, deals = interface.standing(state, rules[0], seat)
            standing = standings[row, seat]
            standing[0], standing[1], standing[2] = rounds - 1, deals, LEAD_CAP + lead


@kernel
def _write_gains(
    states: Array,  # [N]
    rows: Array,  # [R]
    lead_unit: int,
    round_done: Array,  # [R]
    done: Array,  # [R]
    final_scores: Array,  # [R, seats]
    opening_leads: Array,  # [N, seats]
    gains: Array,  # out [N, seats]
) -> None:
    for index, row in enumerate(rows):
        state = states[row]
        for seat in range(gains.shape[1]):
            opening_lead = opening_leads[row, seat]
            if done[index]:  # the state is already the next match's
                gains[row, seat] = (
                    lead_in_units(final_scores[index], state.sides, seat, lead_unit) - opening_lead
                )
            elif round_done[index]:
                gains[row, seat] = lead_in_units(state.scores, state.sides, seat, lead_unit) - opening_lead
            else:
                gains[row, seat] = 0


@kernel
def _count_outcomes(
    standings: Array,  # [T, N, seats, 3]
    gains: Array,  # [T, N, seats]
    counted: Array,  # [T, N, seats]
    counts: Array,  # added to
) -> None:
    steps, envs, seats = gains.shape
    for t in range(steps):
        for row in range(envs):
            for seat in range(seats):
                if counted[t, row, seat]:
                    standing, outcome = standings[t, row, seat], outcome_index(round(gains[t, row, seat]))
                    counts[standing[0], standing[1], standing[2], outcome] += 1


class EquityCounts:
    """It counts each round for each of the learner's `seats`, also one that never got to move.

    It listens to rollouts of `steps` steps. Threads may tell it of different rows at once.
    """

    def __init__(self, matches: Matches, steps: int, seats: LearnerSeats) -> None:
        self._matches, self._seats, shape = matches, seats, seats.always.shape
        self._lead_unit = matches.setup.spec.lead_unit
        self._opening_leads = np.zeros(shape, np.int64)  # [N, seats] of the round in play
        self._standings = np.zeros((steps, *shape, 3), np.int16)  # [T, N, seats, 3] before each step
        self._held = np.zeros((steps, *shape), np.bool_)  # [T, N, seats] the learner's, before each step
        self.gains = np.zeros((steps, *shape), np.float32)  # [T, N, seats] 0 unless a round ended
        self.counts = equity.new_counts()  # [*equity.SHAPE, outcome]

    def before_step(self, t: int, rows: Rows) -> None:
        states, rules = self._matches.states, self._matches.setup.compiled_rules
        _write_standings(states, rules, rows, self._lead_unit, self._standings[t], self._opening_leads)
        self._held[t, rows] = self._seats.held(self._matches, rows)

    def after_step(self, t: int, rows: Rows, step: Step) -> None:
        ends = step.round_done, step.done, step.final_scores
        _write_gains(self._matches.states, rows, self._lead_unit, *ends, self._opening_leads, self.gains[t])

    def after_rollout(self, round_done: NDArray[np.bool_]) -> None:
        _count_outcomes(self._standings, self.gains, round_done[..., None] & self._held, self.counts)

    def solve_into(self, network: nn.Module, pretrained: bool) -> None:
        """Replace the network's equity table by that of the counts."""
        if self.counts.sum() >= MIN_ROUNDS or not pretrained:
            solved = equity.solve(self.counts, equity.match_format(self._matches.setup))
            cast(AfterstateNetwork, network).set_equity(solved)

    def fade(self, steps_done: int, steps_per_update: int) -> None:
        """Forget the rounds of weaker play, within about the last quarter of the run so far."""
        fading_time = min(MAX_FADING_TIME, max(steps_done / 4, 4 * SOLVE_EVERY))
        self.counts *= np.exp(-max(SOLVE_EVERY, steps_per_update) / fading_time)
        self.counts *= self.counts > MIN_COUNT
