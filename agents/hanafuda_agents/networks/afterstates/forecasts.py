"""From a decision's afterstates to their forecasts and values, and to a policy. Compiled.

A forecast is a probability for each of the round's OUTCOMES. The equity table turns it into a value. The
round's stakes are the value that lies between losing and winning a big round. An afterstate's advantage is
its value less that of a drawn round, as a share of the stakes, so it has one scale at every standing.
"""

import math
from typing import NamedTuple

import numpy as np

from hanafuda_agents.networks.afterstates.equity import OUTCOMES, outcome_index
from hanafuda_agents.networks.afterstates.layers import (
    LANES,
    ZEROS,
    embed,
    embed_changes,
    load_line,
    new_activations,
    run_dense,
    store_line,
)
from hanafuda_env.core.layouts import Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import ACTION, DEALS, GAIN, GAIN_CAP, LEAD, LEAD_CAP, ROUNDS
from hanafuda_env.engine.jit import Array, compiled, inlined, kernel
from hanafuda_env.engine.simd import Lanes, max_of, maximum, plus_product, sum_of, where

PREFERENCE = LANES - 1  # this output is no outcome: it is added to the logit, for learners of a policy
POINT_VALUE = 1e-4  # what a point is worth by itself, so that a decided match is still played for points
BIG_ROUND = 16  # points
NOT_BEST = -1  # in place of a probability, for an afterstate whose action has a better one

IS_OUTCOME = (np.arange(LANES) != PREFERENCE).astype(np.float32)
POINT_VALUES = np.append(POINT_VALUE * OUTCOMES, 0).astype(np.float32)  # [64], by outcome


class Weights(NamedTuple):
    embeddings: Array  # [codes, width]
    dense: Array  # [lines, 64]
    equity: Array  # equity.SHAPE


class Scratch(NamedTuple):
    """One thread's buffers for one decision, which has up to R afterstates."""

    afterstates: Array  # [R, columns]
    activations: Array  # [lines, 64]
    outcome_values: Array  # [64] the match's value after each outcome of this round
    forecasts: Array  # [R, 64]
    values: Array  # [R]
    advantages: Array  # [R]
    preferences: Array  # [R]
    probabilities: Array  # [R] the policy's, or NOT_BEST


def new_scratch(weights: Weights, codebook: Codebook) -> Scratch:
    rows = codebook.most_rows
    return Scratch(
        np.zeros((rows, codebook.width), np.int32),
        new_activations(weights.embeddings, weights.dense),
        np.zeros(LANES, np.float32),
        np.zeros((rows, LANES), np.float32),
        *np.zeros((4, rows), np.float32),
    )


@inlined
def softmax(outputs: Lanes) -> Lanes:
    """Over the outcomes. exp(x) is taken as the 32nd power of the Taylor series for exp(x / 32)."""
    outputs = where(load_line(IS_OUTCOME, 0) > 0, outputs, -1e30)
    small = maximum(outputs - max_of(outputs), -24) * (1 / 32)
    ones = load_line(ZEROS, 0) + 1
    power = plus_product(ones * (1 / 6), small, 1 / 24)
    power = plus_product(ones, small, plus_product(ones, small, plus_product(ones * 0.5, small, power)))
    for _ in range(5):
        power = power * power
    power = power * load_line(IS_OUTCOME, 0)
    return power * (1 / sum_of(power))


@inlined
def value_after(equity: Array, afterstate: Array, gain: int) -> float:
    """The match's value if this round changes the mover's lead by `gain`."""
    deals_next = gain > 0 or (gain == 0 and afterstate[DEALS] != 0)
    lead = min(max(afterstate[LEAD] + gain, -LEAD_CAP), LEAD_CAP)
    return equity[afterstate[ROUNDS] - 1, int(deals_next), LEAD_CAP + lead]


@inlined
def stakes_of(equity: Array, afterstate: Array) -> float:
    between = value_after(equity, afterstate, BIG_ROUND) - value_after(equity, afterstate, -BIG_ROUND)
    return max(between, 0) + 2 * BIG_ROUND * POINT_VALUE


@kernel
def write_gain_values(equity: Array, states: Array, rules: Array, afterstates: Array, out: Array) -> float:
    """Write the value of each gain from -GAIN_CAP up, for the mover of `states[0]`. Returns the stakes."""
    interface.afterstates(states[0], rules[0], afterstates)
    for index in range(len(out)):
        out[index] = value_after(equity, afterstates[0], index - GAIN_CAP)
    return stakes_of(equity, afterstates[0])


@compiled
def write_outcome_values(equity: Array, afterstate: Array, out: Array) -> None:
    for index in range(len(OUTCOMES)):
        out[index] = value_after(equity, afterstate, OUTCOMES[index])


@compiled
def evaluate_afterstates(weights: Weights, scratch: Scratch, rows: int) -> None:
    """Write the forecasts, values, advantages and preferences of the first `rows` afterstates."""
    afterstates, activations, outputs = scratch.afterstates, scratch.activations, len(scratch.activations) - 1
    write_outcome_values(weights.equity, afterstates[0], scratch.outcome_values)
    baseline = value_after(weights.equity, afterstates[0], 0)
    stakes = stakes_of(weights.equity, afterstates[0])
    embedded = -1  # the row whose sum of embeddings is in `activations`
    for row in range(rows):
        gain = afterstates[row, GAIN]
        if gain:  # the action ends the round, so its outcome is certain
            store_line(scratch.forecasts, row, load_line(ZEROS, 0))
            scratch.forecasts[row, outcome_index(gain)] = 1
            rise = value_after(weights.equity, afterstates[row], gain) - baseline
            points = POINT_VALUE * gain
            scratch.preferences[row] = 0
        else:
            if embedded < 0:
                embed(weights.embeddings, afterstates[row], activations)
            else:
                embed_changes(weights.embeddings, afterstates[embedded], afterstates[row], activations)
            embedded = row
            run_dense(weights.embeddings, weights.dense, activations)
            forecast = softmax(load_line(activations, outputs))
            store_line(scratch.forecasts, row, forecast)
            rise = sum_of(forecast * (load_line(scratch.outcome_values, 0) - baseline))
            points = sum_of(forecast * load_line(POINT_VALUES, 0))
            scratch.preferences[row] = activations[outputs, PREFERENCE]
        scratch.values[row], scratch.advantages[row] = baseline + rise, (rise + points) / stakes


@inlined
def logit(scratch: Scratch, row: int, temperature: float) -> float:
    return scratch.advantages[row] / temperature + scratch.preferences[row]


@inlined
def mark_best_of_each_action(scratch: Scratch, rows: int) -> None:
    """Set `probabilities` to 0 at each action's best afterstate, and to NOT_BEST at its others."""
    best = 0  # so far, of the action in hand; an action's rows stand together
    for row in range(rows):
        same_action = row > 0 and scratch.afterstates[row, ACTION] == scratch.afterstates[best, ACTION]
        if same_action and not scratch.advantages[row] > scratch.advantages[best]:
            scratch.probabilities[row] = NOT_BEST
            continue
        if same_action:
            scratch.probabilities[best] = NOT_BEST
        scratch.probabilities[row], best = 0, row


@compiled
def write_policy(scratch: Scratch, rows: int, temperature: float) -> int:
    """Write `probabilities`: a softmax over each action's best afterstate. Returns the likeliest row."""
    probabilities = scratch.probabilities
    mark_best_of_each_action(scratch, rows)
    likeliest = 0
    for row in range(rows):
        if probabilities[row] != NOT_BEST and (
            probabilities[likeliest] == NOT_BEST
            or logit(scratch, row, temperature) > logit(scratch, likeliest, temperature)
        ):
            likeliest = row
    highest, total = logit(scratch, likeliest, temperature), 0.0
    for row in range(rows):
        if probabilities[row] != NOT_BEST:
            probabilities[row] = math.exp(np.float32(max(logit(scratch, row, temperature) - highest, -60)))
            total += probabilities[row]
    for row in range(rows):
        probabilities[row] /= total if probabilities[row] > 0 else 1
    return likeliest


@inlined
def policy_value(scratch: Scratch, rows: int) -> float:
    """The mean of the afterstates' values, by the policy that `write_policy` has written."""
    value = 0.0
    for row in range(rows):
        if scratch.probabilities[row] != NOT_BEST:
            value += scratch.probabilities[row] * scratch.values[row]
    return value
