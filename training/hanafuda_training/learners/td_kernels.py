"""The compiled parts of the TD learner: playing, making targets, the loss's gradient, and Adam's step."""

import math
from typing import NamedTuple

import numpy as np

from hanafuda_agents.networks.afterstates.equity import outcome_index
from hanafuda_agents.networks.afterstates.forecasts import (
    Scratch,
    Weights,
    evaluate_afterstates,
    softmax,
    write_outcome_values,
    write_policy,
)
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
from hanafuda_env.engine.jit import Array, inlined, kernel
from hanafuda_env.engine.simd import Lanes, plus_product, sum_of

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-9  # Adam's
LEAST_SPREAD = 0.02  # of a forecast's values, so that a decided match has no huge gradient


class TDRollout(NamedTuple):
    """T steps of N matches. The next rollout overwrites it."""

    player: Array  # [T, N]
    by_learner: Array  # [T, N] False where the opponent decided
    action_mask: Array  # [T, N, A]
    action: Array  # [T, N]
    afterstates: Array  # [T, N, columns] the one that the learner chose
    forecasts: Array  # [T, N, 64] of its best afterstate, until `make_targets` puts the target there
    round_done: Array  # [T, N]
    gains: Array  # [T, N, seats] how the round changed each seat's lead, where it ended


@kernel
def act(
    weights: Weights,
    scratch: Scratch,
    states: Array,  # [N]
    rules: Array,
    rows: Array,  # those in which to decide
    temperature: float,
    draws: Array,  # [N] from 0 to 1
    actions: Array,  # out [N]
    afterstates: Array,  # out [N, columns]
    forecasts: Array,  # out [N, 64]
) -> None:
    """Keep the afterstate that each row's draw picks from the policy, and the best one's forecast."""
    for row in rows:
        count = interface.afterstates(states[row], rules[0], scratch.afterstates)
        evaluate_afterstates(weights, scratch, count)
        chosen = best = write_policy(scratch, count, temperature)
        remaining = draws[row]
        for index in range(count):
            remaining -= max(scratch.probabilities[index], 0)  # NOT_BEST is negative
            if remaining < 0:
                chosen = index
                break
        actions[row] = scratch.afterstates[chosen, ACTION]
        for column in range(afterstates.shape[1]):
            afterstates[row, column] = scratch.afterstates[chosen, column]
        store_line(forecasts, row, load_line(scratch.forecasts, best))


@kernel
def make_targets(
    rollout: TDRollout,
    rows: Array,
    td_lambda: float,
    next_targets: Array,  # scratch [seats, 64]: the target of each seat's decision before the step in hand
    has_target: Array,  # scratch [seats]
    usable: Array,  # out [T, N]
) -> None:
    """Replace each forecast by its lambda-return: from the seat's next forecasts, and the round's outcome.

    A seat's last decision has no target yet, and one that ends the round needs no forecast.
    """
    steps, envs, seats = rollout.gains.shape
    for row in rows:
        for seat in range(seats):
            has_target[seat] = False
        for t in range(steps - 1, -1, -1):
            if rollout.round_done[t, row]:
                for seat in range(seats):
                    store_line(next_targets, seat, load_line(ZEROS, 0))
                    next_targets[seat, outcome_index(round(rollout.gains[t, row, seat]))] = 1
                    has_target[seat] = True
            seat, line = rollout.player[t, row], t * envs + row
            usable[t, row] = False
            if rollout.by_learner[t, row]:
                usable[t, row] = has_target[seat] and rollout.afterstates[t, row, GAIN] == 0
                forecast, target = load_line(rollout.forecasts, line), load_line(next_targets, seat)
                store_line(rollout.forecasts, line, target)
                blend = plus_product(forecast, td_lambda * has_target[seat], target - forecast)
                store_line(next_targets, seat, blend)
                has_target[seat] = True


@inlined
def value_gradient(forecast: Lanes, errors: Lanes, outcome_values: Lanes) -> Lanes:
    """At the outputs, of half the squared error of the forecast's value, divided by the values' spread.

    Play needs only the value. Divided so, a position weighs about as much as a mistake there would cost.
    """
    deviations = outcome_values - sum_of(forecast * outcome_values)
    spread = math.sqrt(sum_of(forecast * deviations * deviations)) + LEAST_SPREAD
    return forecast * deviations * (sum_of(errors * outcome_values) / spread)


@kernel
def add_gradients(
    weights: Weights,
    gradients: tuple[Array, Array],  # added to: of the embeddings, and of `dense`
    activations: Array,  # scratch [lines, 64]
    afterstates: Array,  # [T * N, columns]
    targets: Array,  # [T * N, 64]
    decisions: Array,  # the rows of those two to learn from
    value_weight: float,
    outcome_values: Array,  # scratch [64]
) -> float:
    """Add the gradient of the loss from forecast to target. Returns their squared distance."""
    squared_error, outputs = 0.0, len(activations) - 1
    for decision in decisions:
        embed(weights.embeddings, afterstates[decision], activations)
        run_dense(weights.embeddings, weights.dense, activations)
        forecast = softmax(load_line(activations, outputs))
        errors = forecast - load_line(targets, decision)  # the cross-entropy's gradient
        squared_error += sum_of(errors * errors)
        if value_weight:
            write_outcome_values(weights.equity, afterstates[decision], outcome_values)
            errors += value_gradient(forecast, errors, load_line(outcome_values, 0)) * value_weight
        store_line(activations, outputs, errors)
        backpropagate(weights.dense, gradients, afterstates[decision], activations)
    return squared_error


@kernel
def move_gradient(total: Array, part: Array) -> None:
    """Add one thread's flat gradient to another's, and clear it."""
    for index in range(len(total)):
        total[index] += part[index]
        part[index] = 0


@kernel
def adam_step(
    weights: Array,  # [W]
    gradient_sums: Array,  # [W] over `samples` decisions; it is cleared
    first_moment: Array,  # [W]
    second_moment: Array,  # [W]
    samples: int,
    learning_rate: float,
    weight_decay: float,
    step: int,  # from 1
) -> None:
    """Adam with decoupled weight decay, all in float32."""
    beta1, beta2, scale = np.float32(BETA1), np.float32(BETA2), np.float32(1 / samples)
    step_size = np.float32(learning_rate * math.sqrt(1 - BETA2**step) / (1 - BETA1**step))
    one, epsilon, decay = np.float32(1), np.float32(EPSILON), np.float32(1 - learning_rate * weight_decay)
    floor = epsilon * epsilon  # without it, an unused weight's moments would fade into slow denormals
    for index in range(len(weights)):
        gradient = gradient_sums[index] * scale + floor
        gradient_sums[index] = 0
        first_moment[index] = beta1 * first_moment[index] + (one - beta1) * gradient
        second_moment[index] = max(beta2 * second_moment[index] + (one - beta2) * gradient * gradient, floor)
        weights[index] = decay * weights[index] - step_size * first_moment[index] / math.sqrt(
            second_moment[index]
        )
