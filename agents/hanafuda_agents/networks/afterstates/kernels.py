"""The kernels that run the network: on observations for torch, and straight on states for play.

Shapes: N decisions, each with up to R afterstates and A actions. `logits` is [N, A], and `values` [N].
"""

from typing import Any

import numpy as np

from hanafuda_agents.networks.afterstates.forecasts import (
    NOT_BEST,
    PREFERENCE,
    Scratch,
    Weights,
    evaluate_afterstates,
    logit,
    new_scratch,
    policy_value,
    softmax,
    write_outcome_values,
    write_policy,
)
from hanafuda_agents.networks.afterstates.layers import backpropagate, embed, load_line, run_dense, store_line
from hanafuda_agents.networks.kinds import ILLEGAL
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import (
    ACTION,
    FIRST_CODE,
    GAIN,
    GAIN_CAP,
    LEAD,
    LEAD_CAP,
    ROUNDS,
    ROUNDS_CAP,
)
from hanafuda_env.engine.jit import Array, compiled, kernel
from hanafuda_env.engine.simd import sum_of

NEGLIGIBLE = 1e-3  # of a decision's gradient; most afterstates of a sure decision are below it


@compiled
def read_afterstates(observation: Array, codes: int, actions: int, out: Array) -> int:
    """Copy the afterstates that end an observation. Returns their count; 0 if any is out of range."""
    width = out.shape[1]
    numbers = observation[len(observation) - out.size :]
    for row in range(len(out)):
        afterstate = numbers[row * width : (row + 1) * width]
        if afterstate[ROUNDS] == 0:
            return row
        valid = 0 <= afterstate[ACTION] < actions and 1 <= afterstate[ROUNDS] <= ROUNDS_CAP
        valid &= abs(afterstate[LEAD]) <= LEAD_CAP and 0 <= afterstate[GAIN] <= GAIN_CAP
        for column in range(FIRST_CODE, width):
            valid &= (afterstate[column] >= 0) & (afterstate[column] < codes)
        if not valid:
            return 0
        for column in range(width):
            out[row, column] = np.int32(afterstate[column])
    return len(out)


@compiled
def write_logits(scratch: Scratch, rows: int, temperature: float, logits: Array) -> float:
    """From evaluated afterstates, with the highest logit at 0. Returns the policy's value."""
    highest = logit(scratch, write_policy(scratch, rows, temperature), temperature) if rows else 0.0
    for action in range(len(logits)):
        logits[action] = ILLEGAL
    for row in range(rows):
        if scratch.probabilities[row] != NOT_BEST:  # true of a NaN, which must reach the caller's check
            logits[scratch.afterstates[row, ACTION]] = logit(scratch, row, temperature) - highest
    return policy_value(scratch, rows)


@kernel
def forward(
    weights: Weights,
    scratch: Scratch,
    observations: Array,
    temperature: float,
    logits: Array,
    values: Array,
    probabilities: Array,  # [N, R], kept for `backward`
) -> None:
    """An observation without valid afterstates has no legal action."""
    for index in range(len(observations)):
        rows = read_afterstates(
            observations[index], len(weights.embeddings), logits.shape[1], scratch.afterstates
        )
        if rows:
            evaluate_afterstates(weights, scratch, rows)
        values[index] = write_logits(scratch, rows, temperature, logits[index])
        for row in range(rows):
            probabilities[index, row] = scratch.probabilities[row]


@kernel
def backward(
    weights: Weights,
    scratch: Scratch,
    gradients: Any,  # a pair, of the embeddings and of `dense`; they are added to
    observations: Array,
    probabilities: Array,
    logit_gradients: Array,
    value_gradients: Array,
) -> None:
    """A logit's gradient goes to its preference and a value's to the forecasts, and neither to the other."""
    afterstates, activations, outputs = scratch.afterstates, scratch.activations, len(scratch.activations) - 1
    codes, actions = len(weights.embeddings), logit_gradients.shape[1]
    for index in range(len(observations)):
        rows = read_afterstates(observations[index], codes, actions, afterstates)
        largest = 0.0
        for row in range(rows):
            largest = max(largest, abs(logit_gradients[index, afterstates[row, ACTION]]))
        if rows:
            write_outcome_values(weights.equity, afterstates[0], scratch.outcome_values)
        for row in range(rows):
            probability = probabilities[index, row]
            logit_gradient = logit_gradients[index, afterstates[row, ACTION]]
            negligible = probability < NEGLIGIBLE and abs(logit_gradient) <= NEGLIGIBLE * largest
            if probability == NOT_BEST or afterstates[row, GAIN] or negligible:
                continue
            embed(weights.embeddings, afterstates[row], activations)
            run_dense(weights.embeddings, weights.dense, activations)
            forecast, values = softmax(load_line(activations, outputs)), load_line(scratch.outcome_values, 0)
            through_softmax = forecast * (values - sum_of(forecast * values))
            store_line(activations, outputs, through_softmax * (probability * value_gradients[index]))
            activations[outputs, PREFERENCE] = logit_gradient
            backpropagate(weights.dense, gradients, afterstates[row], activations)


@kernel
def _forward_from_states(
    weights: Weights,
    scratch: Scratch,
    states: Array,
    rules: Array,
    matches: Array,  # [N] places in `states`
    temperature: float,
    logits: Array,
    values: Array,
) -> None:
    for index in range(len(matches)):
        rows = interface.afterstates(states[matches[index]], rules[0], scratch.afterstates)
        evaluate_afterstates(weights, scratch, rows)
        values[index] = write_logits(scratch, rows, temperature, logits[index])


def logits_and_values(
    weights: Weights, temperature: float, setup: Setup, states: Array, matches: Array
) -> tuple[Array, Array]:
    """What `forward` gives for the movers' observations, without writing those and without torch."""
    logits = np.empty((len(matches), setup.spec.num_actions), np.float32)
    values, scratch = np.empty(len(matches), np.float32), new_scratch(weights, setup.codebook)
    _forward_from_states(weights, scratch, states, setup.compiled_rules, matches, temperature, logits, values)
    return logits, values
