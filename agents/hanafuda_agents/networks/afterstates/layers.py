"""The network's arithmetic, compiled. It is a few times as fast as torch's for two reasons: an afterstate
shares most codes with the one before it, and about half of the units are off.

Everything is kept in lines of 64 numbers. `table` [codes, width] has a vector for each code. `dense`
[lines, 64] has the layers in order, each as a line for each input and then one for its bias. `units`
[lines, 64] is scratch space for the sum of the codes' vectors and each layer's output, before the ReLU.
"""

import numpy as np

from hanafuda_env.engine.afterstates import FIRST_CODE
from hanafuda_env.engine.bits import first, rest
from hanafuda_env.engine.jit import Array, compiled, inlined
from hanafuda_env.engine.simd import Lanes, flagged, load, plus_product, store, sum_of, where

LANES = 64
ZEROS = np.zeros(LANES, np.float32)


def dense_lines(width: int, layers: int) -> int:
    return width + 1 + (layers - 1) * (LANES + 1)


def new_units(table: Array, dense: Array) -> Array:
    layers = 1 + (len(dense) - dense_lines(table.shape[1], 1)) // (LANES + 1)
    return np.zeros((table.shape[1] // LANES + layers, LANES), np.float32)


@inlined
def read(array: Array, line: int) -> Lanes:
    return load(array, line * LANES, LANES)


@inlined
def write(array: Array, line: int, lanes: Lanes) -> None:
    store(array, line * LANES, lanes)


@compiled
def sum_codes(table: Array, row: Array, units: Array) -> None:
    parts = table.shape[1] // LANES
    for part in range(parts):
        total = read(ZEROS, 0)
        for column in range(FIRST_CODE, len(row)):
            total += read(table, row[column] * parts + part)
        write(units, part, total)


@compiled
def change_codes(table: Array, before: Array, row: Array, units: Array) -> None:
    """Turn the sum for `before` into that for `row`."""
    changed = 0
    for column in range(FIRST_CODE, len(row)):
        changed |= (before[column] != row[column]) << column
    parts = table.shape[1] // LANES
    for part in range(parts):
        total, columns = read(units, part), changed
        while columns:
            column = first(columns)
            columns = rest(columns)
            total += read(table, row[column] * parts + part)
            total = total - read(table, before[column] * parts + part)
        write(units, part, total)


@inlined
def inputs_of(parts: int, layer: int) -> tuple[int, int]:
    """The span of the lines of `units` that feed a layer. Its own line is the next."""
    return (parts + layer - 1 if layer else 0), parts + layer


@compiled
def run_dense(table: Array, dense: Array, units: Array) -> None:
    """From the sum of the codes to the last line of `units`."""
    parts = table.shape[1] // LANES
    for layer in range(len(units) - parts):
        start, end = inputs_of(parts, layer)
        total = read(dense, end * LANES + layer)
        for line in range(start, end):
            active = flagged(read(units, line) > 0)
            while active:
                lane = first(active)
                active = rest(active)
                total = plus_product(total, units[line, lane], read(dense, line * LANES + lane + layer))
        write(units, end, total)


@compiled
def add_gradients(dense: Array, gradients: tuple[Array, Array], row: Array, units: Array) -> None:
    """Backpropagate the slopes in the last line of `units`, which `row` has filled. It uses them up."""
    of_table, of_dense = gradients
    parts = of_table.shape[1] // LANES
    for layer in range(len(units) - parts - 1, -1, -1):
        start, end = inputs_of(parts, layer)
        slopes, bias = read(units, end), end * LANES + layer
        write(of_dense, bias, read(of_dense, bias) + slopes)
        for line in range(start, end):
            inputs = read(units, line)
            write(units, line, where(inputs > 0, inputs, 0))
            active = flagged(inputs > 0)
            while active:
                lane = first(active)
                active = rest(active)
                at = line * LANES + lane + layer
                write(of_dense, at, plus_product(read(of_dense, at), units[line, lane], slopes))
                units[line, lane] = sum_of(slopes * read(dense, at))
    for part in range(parts):
        slopes = read(units, part)
        for column in range(FIRST_CODE, len(row)):
            at = row[column] * parts + part
            write(of_table, at, read(of_table, at) + slopes)
