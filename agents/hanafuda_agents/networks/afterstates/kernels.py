"""The kernels that run the network: on observations for torch, and straight on states for play."""

from typing import Any

import numpy as np

from hanafuda_agents.networks.afterstates.equity import SHAPE
from hanafuda_agents.networks.afterstates.forecasts import (
    PREFERENCE,
    appraise,
    logit,
    share_out,
    softmax,
    write_worths,
)
from hanafuda_agents.networks.afterstates.layers import add_gradients, read, run_dense, sum_codes, write
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import ACTION, FIRST_CODE, GAIN, GAIN_CAP, LEAD, LEAD_CAP, ROUNDS
from hanafuda_env.engine.jit import Array, compiled, kernel
from hanafuda_env.engine.simd import sum_of

ILLEGAL = -1e9  # an illegal action's logit: finite, so that its share of the entropy is 0 and not NaN
NEGLIGIBLE = 1e-3  # of a decision's gradient; most rows of a sure decision are below it


@compiled
def unpack(observation: Array, codes: int, actions: int, rows: Array) -> int:
    """Read the afterstates that end an observation. Returns their number; 0 if any is not a real one."""
    width = rows.shape[1]
    numbers = observation[len(observation) - rows.size :]
    for line in range(len(rows)):
        row = numbers[line * width : (line + 1) * width]
        if row[ROUNDS] == 0:
            return line
        fits = 0 <= row[ACTION] < actions and 1 <= row[ROUNDS] <= SHAPE[0]
        fits &= abs(row[LEAD]) <= LEAD_CAP and 0 <= row[GAIN] <= GAIN_CAP
        for column in range(FIRST_CODE, width):
            fits &= (row[column] >= 0) & (row[column] < codes)
        if not fits:
            return 0
        for column in range(width):
            rows[line, column] = np.int32(row[column])
    return len(rows)


@compiled
def write_judgement(desk: Any, used: int, temperature: float, logits: Array) -> float:
    """Returns the policy's value."""
    value = 0.0
    best = logit(desk, share_out(desk, used, temperature), temperature) if used else 0.0
    for action in range(len(logits)):
        logits[action] = ILLEGAL
    for line in range(used):
        if not desk.shares[line] < 0:  # a NaN must reach the caller's check
            logits[desk.rows[line, ACTION]] = logit(desk, line, temperature) - best
            value += desk.shares[line] * desk.values[line]
    return value


@kernel
def forward(
    model: Any,
    desk: Any,
    observations: Array,
    temperature: float,
    logits: Array,
    values: Array,
    shares: Array,
) -> None:
    """`shares` [N, rows] is for `backward`. An observation without real afterstates has no legal action."""
    for index in range(len(observations)):
        used = unpack(observations[index], len(model.table), logits.shape[1], desk.rows)
        if used:
            appraise(model, desk, used)
        values[index] = write_judgement(desk, used, temperature, logits[index])
        for line in range(used):
            shares[index, line] = desk.shares[line]


@kernel
def backward(
    model: Any,
    desk: Any,
    gradients: Any,
    observations: Array,
    shares: Array,
    by_logit: Array,
    by_value: Array,
) -> None:
    """A logit's slope goes to its preference and a value's to the forecasts, and neither to the other."""
    rows, units, last = desk.rows, desk.units, len(desk.units) - 1
    for index in range(len(observations)):
        used = unpack(observations[index], len(model.table), by_logit.shape[1], rows)
        steepest = 0.0
        for line in range(used):
            steepest = max(steepest, abs(by_logit[index, rows[line, ACTION]]))
        if used:
            write_worths(model.equity, rows[0], desk.worths)
        for line in range(used):
            share, slope = shares[index, line], by_logit[index, rows[line, ACTION]]
            if share < 0 or rows[line, GAIN] or (share < NEGLIGIBLE and abs(slope) <= NEGLIGIBLE * steepest):
                continue
            sum_codes(model.table, rows[line], units)
            run_dense(model.table, model.dense, units)
            forecast, worths = softmax(read(units, last)), read(desk.worths, 0)
            write(units, last, forecast * (worths - sum_of(forecast * worths)) * (share * by_value[index]))
            units[last, PREFERENCE] = slope
            add_gradients(model.dense, gradients, rows[line], units)


@kernel
def judge(
    model: Any,
    desk: Any,
    states: Array,
    rules: Array,
    rows: Array,
    temperature: float,
    logits: Array,
    values: Array,
) -> None:
    """What `forward` gives for the movers' observations, without writing those."""
    for index in range(len(rows)):
        used = interface.afterstates(states[rows[index]], rules[0], desk.rows)
        appraise(model, desk, used)
        values[index] = write_judgement(desk, used, temperature, logits[index])
