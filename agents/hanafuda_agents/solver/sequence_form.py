"""Passes over a tree. A plan gives each of a seat's sequences the chance that the seat plays all of it."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.solver.tree import Tree
from hanafuda_env.engine.jit import Array, kernel

BySequence: TypeAlias = NDArray[np.float64]


@kernel
def write_plan(parents: Array, widths: Array, weights: Array, plan: Array) -> None:
    """The plan that takes each set's actions in proportion to their weights, or evenly if all are 0."""
    plan[0], end = 1.0, 1
    for number in range(len(parents)):
        start, end = end, end + widths[number]
        total = 0.0
        for sequence in range(start, end):
            total += weights[sequence]
        even = 0.0 if total > 0 else 1.0
        scale = plan[parents[number]] / (total + even * widths[number])
        for sequence in range(start, end):
            plan[sequence] = (weights[sequence] + even) * scale


@kernel
def _add_payoffs(own: Array, others: Array, payoffs: Array, sign: float, plan: Array, values: Array) -> None:
    for entry in range(len(payoffs)):
        values[np.uint32(own[entry])] += sign * payoffs[entry] * plan[np.uint32(others[entry])]


@kernel
def _maximise(parents: Array, widths: Array, values: Array) -> float:
    start = len(values)
    for number in range(len(parents) - 1, -1, -1):
        start, end = start - widths[number], start
        best = values[start]
        for sequence in range(start + 1, end):
            best = max(best, values[sequence])
        values[parents[number]] += best
    return values[0]


def write_values(tree: Tree, seat: int, opponents_plan: BySequence, values: BySequence) -> None:
    """What a seat gains in the rounds that end with each of its sequences, if it plays to reach them."""
    values.fill(0)
    for sequences, payoffs in tree.payoffs:
        _add_payoffs(sequences[seat], sequences[1 - seat], payoffs, 1.0 - 2 * seat, opponents_plan, values)


def best_response_value(tree: Tree, seat: int, opponents_plan: BySequence, scratch: BySequence) -> float:
    """The most that a seat can expect against a plan. `scratch` has a place for each of its sequences."""
    write_values(tree, seat, opponents_plan, scratch)
    return _maximise(tree.seats[seat].parents, tree.seats[seat].widths, scratch)


def dealers_value(tree: Tree, dealers_plan: BySequence, other_plan: BySequence) -> float:
    values = np.empty_like(dealers_plan)
    write_values(tree, 0, other_plan, values)
    return float(values @ dealers_plan)
