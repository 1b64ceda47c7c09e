"""Keeping an `afterstates` network's equity table true to how the rounds of a run end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.networks.afterstates import equity
from hanafuda_agents.networks.afterstates.equity import outcome_index
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import LEAD_CAP, lead_in_units
from hanafuda_env.engine.jit import Array, kernel
from hanafuda_env.envs.matches import Matches, Rows, Step

MEMORY = 20_000_000  # decisions, at most, over which the counts fade
SOLVE_EVERY = 250_000  # decisions
ENOUGH_ROUNDS = 20_000  # to replace a table that came with the starting weights


@kernel
def _note(states: Array, rules: Array, rows: Array, unit: int, standings: Array, leads: Array) -> None:
    for row in rows:
        for seat in range(standings.shape[1]):
            leads[row, seat] = lead_in_units(states[row].opening_scores, states[row].sides, seat, unit)
            lead, rounds, deals = interface.standing(states[row], rules[0], seat)
            place = standings[row, seat]
            place[0], place[1], place[2] = rounds - 1, deals, LEAD_CAP + lead


@kernel
def _gain(states: Array, rows: Array, unit: int, step: tuple[Array, ...], leads: Array, gains: Array) -> None:
    round_done, done, final_scores = step
    for line, row in enumerate(rows):
        sides = states[row].sides
        for seat in range(gains.shape[1]):
            gains[row, seat] = 0
            if done[line]:
                gains[row, seat] = lead_in_units(final_scores[line], sides, seat, unit) - leads[row, seat]
            elif round_done[line]:
                gains[row, seat] = lead_in_units(states[row].scores, sides, seat, unit) - leads[row, seat]


@kernel
def _count(standings: Array, gains: Array, counted: Array, counts: Array) -> None:
    steps, envs, seats = gains.shape
    for step in range(steps):
        for row in range(envs):
            for seat in range(seats):
                if counted[step, row, seat]:
                    place = standings[step, row, seat]
                    counts[place[0], place[1], place[2], outcome_index(round(gains[step, row, seat]))] += 1


class Tally:
    """It counts each round for each of the learner's `seats` [N, seats], also one that never got to move."""

    def __init__(self, matches: Matches, steps: int, seats: NDArray[np.bool_]) -> None:
        self._matches, self._seats = matches, seats
        self._standings = np.zeros((steps, *seats.shape, 3), np.int16)  # places in the table
        self.gains = np.zeros((steps, *seats.shape), np.float32)  # each step's change of the leads
        self._leads, self._unit = np.zeros(seats.shape, np.int64), matches.setup.spec.lead_unit
        self.counts = equity.new_counts()

    def before_step(self, now: int, rows: Rows) -> None:
        _note(
            self._matches.states,
            self._matches.setup.compiled_rules,
            rows,
            self._unit,
            self._standings[now],
            self._leads,
        )

    def after_step(self, now: int, rows: Rows, step: Step) -> None:
        ended = step.round_done, step.done, step.final_scores
        _gain(self._matches.states, rows, self._unit, ended, self._leads, self.gains[now])

    def after_rollout(self, learner: Any, round_done: NDArray[np.bool_]) -> None:
        _count(self._standings, self.gains, round_done[..., None] & self._seats, self.counts)
        if not learner.passed(SOLVE_EVERY):
            return
        if self.counts.sum() >= ENOUGH_ROUNDS or not learner.config.start:
            learner.network.arrays().equity[:] = equity.solve(self.counts, equity.match_format(learner.setup))
        memory = min(MEMORY, max(learner.steps / 4, 4 * SOLVE_EVERY))
        self.counts *= np.exp(-max(SOLVE_EVERY, learner.steps_an_update) / memory)
        self.counts *= self.counts > 1e-3  # left to fade further, they would become slow denormals
