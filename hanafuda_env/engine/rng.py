"""The random generator inside each state: SplitMix64.

A seed's deals are the same in every release, so nothing in this file may change what it returns.
"""

from typing import Any

import numpy as np

from hanafuda_env.engine.bits import count, nth
from hanafuda_env.engine.jit import Array, State, compiled, inlined

_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@compiled
def mix(word: Any) -> Any:
    """Scramble 64 bits, one to one."""
    word = np.uint64(word)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@compiled
def stream(seed: Any, number: int) -> Any:
    """The start of one of a seed's independent streams."""
    return mix(mix(np.uint64(seed) + _GAMMA) + np.uint64(number))


@compiled
def next_word(state: State) -> Any:
    state.rng += _GAMMA
    return mix(state.rng)


@compiled
def scale(word: Any, limit: int) -> Any:
    """A random word as a number below `limit`; `limit` is at most 256, and the bias under 2**-48."""
    return np.int64(((word >> np.uint64(8)) * np.uint64(limit)) >> np.uint64(56))


@compiled
def below(state: State, limit: int) -> Any:
    return scale(next_word(state), limit)


@compiled
def pick(word: Any, members: int) -> int:
    """A uniformly drawn member of a set."""
    return nth(members, scale(word, count(members)))


@inlined
def shuffle(state: State, cards: Array, start: int) -> None:
    """Shuffle `cards[start:]`."""
    word = state.rng
    for place in range(len(cards) - 1, start, -1):
        word += _GAMMA
        # Unsigned, so that Numba does not test them for counting from the end.
        one, other = np.uint64(place), np.uint64(start + scale(mix(word), place - start + 1))
        cards[one], cards[other] = cards[other], cards[one]
    state.rng = word
