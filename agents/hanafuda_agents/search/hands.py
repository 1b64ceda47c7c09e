"""Numbering the hands that a pool of cards can make: in order of their value as integers, from 0."""

import math

import numpy as np

from hanafuda_env.engine.bits import CARDS, count, first, only, rest
from hanafuda_env.engine.jit import compiled

_BINOMIALS = np.array([[math.comb(pool, size) for size in range(CARDS + 1)] for pool in range(CARDS + 1)])


@compiled
def count_hands(pool: int, size: int) -> int:
    return _BINOMIALS[count(pool), size]


@compiled
def first_hand(pool: int, size: int) -> int:
    others = pool
    for _ in range(size):
        others = rest(others)
    return pool & ~others


@compiled
def next_hand(pool: int, hand: int) -> int:
    """Move up the highest card of the lowest run, and move the run's other cards to the bottom."""
    carried = ((hand | ~pool) + (hand & -hand)) & pool
    return carried | first_hand(pool, count(hand) - count(carried))


@compiled
def hand_number(pool: int, hand: int) -> int:
    number = 0
    for held in range(1, count(hand) + 1):
        number += count_hands(pool & (only(first(hand)) - 1), held)
        hand = rest(hand)
    return number
