"""The network's arithmetic, compiled.

It is a few times as fast as torch's for two reasons: an afterstate shares most codes with the one before
it, and about half of the units are off. All arrays are read and written in lines of 64 floats:

- `embeddings` [codes, width] has a vector for each code.
- `dense` [lines, 64] has the layers in order, each as a line for each input and then one for its bias.
- `activations` [lines, 64] holds the sum of the embeddings and then each layer's output, before the ReLU.
"""

import numpy as np

from hanafuda_env.engine.afterstates import FIRST_CODE
from hanafuda_env.engine.bits import first, rest
from hanafuda_env.engine.jit import Array, compiled, inlined
from hanafuda_env.engine.simd import Lanes, flagged, load, plus_product, store, sum_of, where

LANES = 64
CACHE_LINE = 64  # bytes
ZEROS = np.zeros(LANES, np.float32)


def dense_lines(width: int, layers: int) -> int:
    return width + 1 + (layers - 1) * (LANES + 1)


def aligned(array: Array) -> Array:
    """A float32 copy that starts on a cache line. Sums into NumPy's own arrays take a third longer."""
    room = np.empty(array.size + LANES, np.float32)
    start = -room.ctypes.data % CACHE_LINE // room.itemsize
    copy = room[start : start + array.size].reshape(array.shape)
    copy[...] = array
    return copy


def new_activations(embeddings: Array, dense: Array) -> Array:
    width = embeddings.shape[1]
    layers = 1 + (len(dense) - dense_lines(width, 1)) // (LANES + 1)
    return np.zeros((width // LANES + layers, LANES), np.float32)


@inlined
def load_line(array: Array, line: int) -> Lanes:
    return load(array, line * LANES, LANES)


@inlined
def store_line(array: Array, line: int, lanes: Lanes) -> None:
    store(array, line * LANES, lanes)


@compiled
def embed(embeddings: Array, afterstate: Array, activations: Array) -> None:
    """Sum the embeddings of an afterstate's codes."""
    embedding_lines = embeddings.shape[1] // LANES
    for line in range(embedding_lines):
        total = load_line(ZEROS, 0)
        for column in range(FIRST_CODE, len(afterstate)):
            total += load_line(embeddings, afterstate[column] * embedding_lines + line)
        store_line(activations, line, total)


@compiled
def embed_changes(embeddings: Array, previous: Array, afterstate: Array, activations: Array) -> None:
    """Turn the sum for `previous` into that for `afterstate`, by swapping the codes that differ."""
    changed = 0
    for column in range(FIRST_CODE, len(afterstate)):
        changed |= (previous[column] != afterstate[column]) << column
    embedding_lines = embeddings.shape[1] // LANES
    for line in range(embedding_lines):
        total, columns = load_line(activations, line), changed
        while columns:
            column = first(columns)
            columns = rest(columns)
            total += load_line(embeddings, afterstate[column] * embedding_lines + line)
            total = total - load_line(embeddings, previous[column] * embedding_lines + line)
        store_line(activations, line, total)


@inlined
def input_lines(embedding_lines: int, layer: int) -> tuple[int, int]:
    """The span of the lines of `activations` that feed a layer. Its output is the line after them."""
    return (embedding_lines + layer - 1 if layer else 0), embedding_lines + layer


@inlined
def weight_line(unit: int, layer: int) -> int:
    """The line of `dense` for an input, counted over all `activations`. Each layer before adds its bias."""
    return unit + layer


@compiled
def run_dense(embeddings: Array, dense: Array, activations: Array) -> None:
    """From the sum of the embeddings to the outputs, which are the last line of `activations`."""
    embedding_lines = embeddings.shape[1] // LANES
    for layer in range(len(activations) - embedding_lines):
        start, end = input_lines(embedding_lines, layer)
        total = load_line(dense, weight_line(end * LANES, layer))  # the bias
        for line in range(start, end):
            active = flagged(load_line(activations, line) > 0)
            while active:
                lane = first(active)
                active = rest(active)
                weights = load_line(dense, weight_line(line * LANES + lane, layer))
                total = plus_product(total, activations[line, lane], weights)
        store_line(activations, end, total)


@compiled
def backpropagate(
    dense: Array, gradients: tuple[Array, Array], afterstate: Array, activations: Array
) -> None:
    """Add to the gradients of the embeddings and of `dense`.

    `activations` is from the afterstate's forward pass, with the outputs' gradient in place of the outputs.
    Each of its lines is overwritten by its own gradient in turn.
    """
    embedding_gradient, dense_gradient = gradients
    embedding_lines = embedding_gradient.shape[1] // LANES
    for layer in range(len(activations) - embedding_lines - 1, -1, -1):
        start, end = input_lines(embedding_lines, layer)
        gradient, bias = load_line(activations, end), weight_line(end * LANES, layer)
        store_line(dense_gradient, bias, load_line(dense_gradient, bias) + gradient)
        for line in range(start, end):
            inputs = load_line(activations, line)
            store_line(activations, line, where(inputs > 0, inputs, 0))
            active = flagged(inputs > 0)
            while active:
                lane = first(active)
                active = rest(active)
                at = weight_line(line * LANES + lane, layer)
                summed = plus_product(load_line(dense_gradient, at), activations[line, lane], gradient)
                store_line(dense_gradient, at, summed)
                activations[line, lane] = sum_of(gradient * load_line(dense, at))
    for line in range(embedding_lines):
        gradient = load_line(activations, line)
        for column in range(FIRST_CODE, len(afterstate)):
            at = afterstate[column] * embedding_lines + line
            store_line(embedding_gradient, at, load_line(embedding_gradient, at) + gradient)
