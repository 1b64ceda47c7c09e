"""The compiled parts of the TD learner: playing, making targets, fitting, and Adam's step."""

import math
from typing import Any

import numpy as np

from hanafuda_agents.networks.afterstates.equity import outcome_index
from hanafuda_agents.networks.afterstates.forecasts import evaluate_afterstates, softmax, write_policy
from hanafuda_agents.networks.afterstates.layers import (
    ZEROS,
    backpropagate,
    embed,
    load_line,
    run_dense,
    store_line,
)
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import ACTION, GAIN
from hanafuda_env.engine.jit import Array, kernel
from hanafuda_env.engine.simd import plus_product, sum_of

BETAS, EPSILON = (0.9, 0.999), 1e-9


@kernel
def act(
    weights: Any,
    scratch: Any,
    states: Array,
    rules: Array,
    rows: Array,
    temperature: float,
    draws: Array,
    actions: Array,
    chosen: Array,
    forecasts: Array,
) -> None:
    """Keep the afterstate that each row's draw from 0 to 1 picks, and the best one's forecast."""
    for row in rows:
        used = interface.afterstates(states[row], rules[0], scratch.afterstates)
        evaluate_afterstates(weights, scratch, used)
        picked = best = write_policy(scratch, used, temperature)
        left = draws[row]
        for line in range(used):
            left -= max(scratch.probabilities[line], 0)
            if left < 0:
                picked = line
                break
        actions[row] = scratch.afterstates[picked, ACTION]
        for column in range(chosen.shape[1]):
            chosen[row, column] = scratch.afterstates[picked, column]
        store_line(forecasts, row, load_line(scratch.forecasts, best))


@kernel
def make_targets(
    rollout: Any, rows: Array, td_lambda: float, ahead: Array, reached: Array, usable: Array
) -> None:
    """Replace each forecast by its target: the seat's next forecast, or the outcome if the round ends first.

    `ahead` [seats, 64] and `reached` [seats] are scratch space. A seat's last decision has no target yet.
    """
    steps, envs, seats = rollout.gains.shape
    for row in rows:
        for seat in range(seats):
            reached[seat] = False
        for step in range(steps - 1, -1, -1):
            if rollout.round_done[step, row]:
                for seat in range(seats):
                    store_line(ahead, seat, load_line(ZEROS, 0))
                    ahead[seat, outcome_index(round(rollout.gains[step, row, seat]))] = 1
                    reached[seat] = True
            seat, line = rollout.player[step, row], step * envs + row
            usable[step, row] = False
            if rollout.by_learner[step, row]:
                usable[step, row] = reached[seat] and rollout.chosen[step, row, GAIN] == 0
                own, target = load_line(rollout.forecasts, line), load_line(ahead, seat)
                store_line(rollout.forecasts, line, target)
                store_line(ahead, seat, plus_product(own, td_lambda * reached[seat], target - own))
                reached[seat] = True


@kernel
def fit(
    weights: Any, gradients: Any, activations: Array, chosen: Array, targets: Array, lines: Array
) -> float:
    """Add the gradient of the cross-entropy from forecast to target. Returns their squared distance."""
    squares = 0.0
    for line in lines:
        embed(weights.embeddings, chosen[line], activations)
        run_dense(weights.embeddings, weights.dense, activations)
        errors = softmax(load_line(activations, len(activations) - 1)) - load_line(targets, line)
        squares += sum_of(errors * errors)
        store_line(activations, len(activations) - 1, errors)
        backpropagate(weights.dense, gradients, chosen[line], activations)
    return squares


@kernel
def gather(total: Array, part: Array) -> None:
    """Move one thread's gradient into another's."""
    for index in range(len(total)):
        total[index] += part[index]
        part[index] = 0


@kernel
def adam(
    weights: Array,
    gradient: Array,
    mean: Array,
    square: Array,
    samples: int,
    rate: float,
    decay: float,
    step: int,
) -> None:
    """One step, numbered from 1, on flat arrays. It clears `gradient`, which is a sum over `samples`."""
    slow, slower, scale = np.float32(BETAS[0]), np.float32(BETAS[1]), np.float32(1 / samples)
    pace = np.float32(rate * math.sqrt(1 - BETAS[1] ** step) / (1 - BETAS[0] ** step))
    one, epsilon, kept = np.float32(1), np.float32(EPSILON), np.float32(1 - rate * decay)
    for index in range(len(weights)):
        slope = gradient[index] * scale + epsilon * epsilon  # never 0: the moments would fade into denormals
        gradient[index] = 0
        mean[index] = slow * mean[index] + (one - slow) * slope
        square[index] = max(slower * square[index] + (one - slower) * slope * slope, epsilon * epsilon)
        weights[index] = kept * weights[index] - pace * mean[index] / math.sqrt(square[index])
