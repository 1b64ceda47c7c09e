"""DCFR+: counterfactual regret minimisation with alternating updates, whose regrets fade and stay above 0."""

from typing import NamedTuple

import numpy as np

from hanafuda_agents.solver.sequence_form import best_response_value, write_plan, write_values
from hanafuda_agents.solver.tree import Tree
from hanafuda_env.engine.jit import Array, kernel

ALPHA = 1.5  # after t iterations, the regrets keep t ** ALPHA / (t ** ALPHA + 1) of themselves
GAMMA = 4  # the plan of iteration t counts in the average about as t ** GAMMA


class Standing(NamedTuple):
    iterations: int
    exploitability: float  # of the average plans
    value: float  # the dealer's; the game's true value is within `exploitability` of it


@kernel
def _update_regrets(parents: Array, widths: Array, values: Array, kept: float, regrets: Array) -> None:
    """From the last set to the first, so that a sequence's value has gained that of the sets below it."""
    start = len(values)
    for number in range(len(parents) - 1, -1, -1):
        start, end = start - widths[number], start
        total = weighted = plain = 0.0
        for sequence in range(start, end):
            total += regrets[sequence]
            weighted += regrets[sequence] * values[sequence]
            plain += values[sequence]
        value = weighted / total if total > 0 else plain / widths[number]
        for sequence in range(start, end):
            regrets[sequence] = max(0.0, kept * regrets[sequence] + values[sequence] - value)
        values[parents[number]] += value


@kernel
def _blend(plan: Array, share: float, average: Array) -> None:
    for sequence in range(len(plan)):
        average[sequence] += share * (plan[sequence] - average[sequence])


class Solver:
    """`averages` are usable weights for `write_plan` at any moment, also after Ctrl-C."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.iterations = tree, 0
        self.averages = [np.zeros(seat.sequences, np.float32) for seat in tree.seats]
        self._regrets = [np.zeros(seat.sequences, np.float32) for seat in tree.seats]
        self._work = [np.empty(seat.sequences) for seat in tree.seats]  # a seat's values, then its plan

    def _write_plan(self, seat: int, weights: Array) -> None:
        decisions = self.tree.seats[seat]
        write_plan(decisions.parents, decisions.widths, weights, self._work[seat])

    def iterate(self, iterations: int) -> None:
        self._write_plan(1, self._regrets[1])
        for _ in range(iterations):
            kept = self.iterations**ALPHA / (self.iterations**ALPHA + 1)
            share = (GAMMA + 1) / (self.iterations + GAMMA + 1)
            for seat, decisions in enumerate(self.tree.seats):
                write_values(self.tree, seat, self._work[1 - seat], self._work[seat])
                _update_regrets(
                    decisions.parents, decisions.widths, self._work[seat], kept, self._regrets[seat]
                )
                self._write_plan(seat, self._regrets[seat])
                _blend(self._work[seat], share, self.averages[seat])
            self.iterations += 1

    def standing(self) -> Standing:
        best = []
        for seat in range(2):
            self._write_plan(1 - seat, self.averages[1 - seat])
            best.append(best_response_value(self.tree, seat, self._work[1 - seat], self._work[seat]))
        return Standing(self.iterations, max(0.0, best[0] + best[1]) / 2, (best[0] - best[1]) / 2)
