"""From a decision's afterstates to their forecasts and values, and to a policy. Compiled.

A forecast is a probability for each of the round's OUTCOMES. The equity table turns it into a value.
"""

import math
from collections import namedtuple
from typing import Any

import numpy as np

from hanafuda_agents.networks.afterstates.equity import OUTCOMES, lane_of
from hanafuda_agents.networks.afterstates.layers import (
    LANES,
    ZEROS,
    change_codes,
    new_units,
    read,
    run_dense,
    sum_codes,
    write,
)
from hanafuda_env.core.layouts import Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import ACTION, DEALS, GAIN, GAIN_CAP, LEAD, LEAD_CAP, ROUNDS
from hanafuda_env.engine.jit import Array, compiled, inlined, kernel
from hanafuda_env.engine.simd import Lanes, max_of, maximum, plus_product, sum_of, where

PREFERENCE = LANES - 1  # this output is no outcome: it is added to the logit, for learners of a policy
POINT = 1e-4  # what a point is worth by itself, so that a decided match is still played for points
BIG_ROUND = 16  # the stakes of a round are what lies between losing and winning this much

IS_OUTCOME = (np.arange(LANES) != PREFERENCE).astype(np.float32)
POINTS = np.append(POINT * OUTCOMES, 0).astype(np.float32)

Model = namedtuple("Model", "table dense equity")
# One decision's scratch space. `worths` [64] is each outcome's value; those after it go by row.
Desk = namedtuple("Desk", "rows units worths forecasts values merits preferences shares")


def new_desk(model: Model, codebook: Codebook) -> Desk:
    rows = codebook.most_rows
    return Desk(
        np.zeros((rows, codebook.width), np.int32),
        new_units(model.table, model.dense),
        np.zeros(LANES, np.float32),
        np.zeros((rows, LANES), np.float32),
        *np.zeros((4, rows), np.float32),
    )


@inlined
def softmax(outputs: Lanes) -> Lanes:
    """Over the outcomes. exp(x) is taken as the 32nd power of the series for exp(x / 32)."""
    outputs = where(read(IS_OUTCOME, 0) > 0, outputs, -1e30)
    small = maximum(outputs - max_of(outputs), -24) * (1 / 32)
    ones = read(ZEROS, 0) + 1
    power = plus_product(ones * (1 / 6), small, 1 / 24)
    power = plus_product(ones, small, plus_product(ones, small, plus_product(ones * 0.5, small, power)))
    for _ in range(5):
        power = power * power
    power = power * read(IS_OUTCOME, 0)
    return power * (1 / sum_of(power))


@inlined
def worth_of(equity: Array, row: Array, gain: int) -> float:
    deals = gain > 0 or (gain == 0 and row[DEALS] != 0)
    return equity[row[ROUNDS] - 1, int(deals), LEAD_CAP + min(max(row[LEAD] + gain, -LEAD_CAP), LEAD_CAP)]


@inlined
def stakes_of(equity: Array, row: Array) -> float:
    between = worth_of(equity, row, BIG_ROUND) - worth_of(equity, row, -BIG_ROUND)
    return max(between, 0) + 2 * BIG_ROUND * POINT


@kernel
def standing(equity: Array, states: Array, rules: Array, rows: Array, worths: Array) -> float:
    """Write the value of each gain from -GAIN_CAP up, for the mover of `states[0]`. Returns the stakes."""
    interface.afterstates(states[0], rules[0], rows)
    for index in range(len(worths)):
        worths[index] = worth_of(equity, rows[0], index - GAIN_CAP)
    return stakes_of(equity, rows[0])


@compiled
def write_worths(equity: Array, row: Array, worths: Array) -> None:
    for lane in range(len(OUTCOMES)):
        worths[lane] = worth_of(equity, row, OUTCOMES[lane])


@compiled
def appraise(model: Any, desk: Any, used: int) -> None:
    """Fill the desk for its first `used` rows. A merit is a value in units of the round's stakes."""
    rows, units = desk.rows, desk.units
    write_worths(model.equity, rows[0], desk.worths)
    level = worth_of(model.equity, rows[0], 0)
    stakes = stakes_of(model.equity, rows[0])
    summed = -1
    for line in range(used):
        gain = rows[line, GAIN]
        if gain:
            write(desk.forecasts, line, read(ZEROS, 0))
            desk.forecasts[line, lane_of(gain)] = 1
            rise, points = worth_of(model.equity, rows[line], gain) - level, POINT * gain
            desk.preferences[line] = 0
        else:
            if summed < 0:
                sum_codes(model.table, rows[line], units)
            else:
                change_codes(model.table, rows[summed], rows[line], units)
            summed = line
            run_dense(model.table, model.dense, units)
            forecast = softmax(read(units, len(units) - 1))
            write(desk.forecasts, line, forecast)
            rise, points = (
                sum_of(forecast * (read(desk.worths, 0) - level)),
                sum_of(forecast * read(POINTS, 0)),
            )
            desk.preferences[line] = units[len(units) - 1, PREFERENCE]
        desk.values[line], desk.merits[line] = level + rise, (rise + points) / stakes


@inlined
def logit(desk: Any, line: int, temperature: float) -> float:
    return desk.merits[line] / temperature + desk.preferences[line]


@compiled
def share_out(desk: Any, used: int, temperature: float) -> int:
    """Give each action's best row its probability, and its other rows -1. Returns the likeliest row."""
    best = holder = 0  # the holder is the best row so far of the action in hand
    for line in range(used):
        rivals = line > 0 and desk.rows[line, ACTION] == desk.rows[holder, ACTION]
        if rivals and not desk.merits[line] > desk.merits[holder]:
            desk.shares[line] = -1
            continue
        if rivals:
            desk.shares[holder] = -1
        desk.shares[line], holder = 0, line
    for line in range(used):
        if desk.shares[line] == 0 and (
            desk.shares[best] < 0 or logit(desk, line, temperature) > logit(desk, best, temperature)
        ):
            best = line
    highest, total = logit(desk, best, temperature), 0.0
    for line in range(used):
        if desk.shares[line] == 0:
            desk.shares[line] = math.exp(np.float32(max(logit(desk, line, temperature) - highest, -60)))
            total += desk.shares[line]
    for line in range(used):
        desk.shares[line] /= total if desk.shares[line] > 0 else 1
    return best
