"""Where each card lies as one seat sees it, as one of eight places; and the patterns of four cards' places.

A game numbers its own places, with 0 for an unseen card. A pattern is a number below PATTERNS.
"""

from collections import namedtuple
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hanafuda_env.cards import DECK
from hanafuda_env.engine.bits import ALL_CARDS, MONTHS, has, within_month
from hanafuda_env.engine.jit import Array, inlined

PLACES = 8
PATTERNS = PLACES**4

Places = namedtuple("Places", "low middle high")  # the sets of the cards whose place has that bit

# [pattern, card of the four]: its place
PLACES_IN = sum((np.arange(PATTERNS)[:, None] >> (4 * bit + np.arange(4)) & 1) << bit for bit in range(3))


def _numbered(rows: Array) -> Array:
    return np.unique(rows @ PLACES ** np.arange(4), return_inverse=True)[1].astype(np.int16)


COUNT_PATTERNS = _numbered(np.sort(PLACES_IN))  # [pattern]: a number for how many cards are in each place
COUNTS = int(COUNT_PATTERNS.max()) + 1


def month_codes(
    merged: Sequence[int] = range(PLACES),
    possible: Callable[[Array], Array] | None = None,
    apart: Sequence[int] = (),
) -> tuple[Array, list[int]]:
    """[month, pattern]: a number that tells neither plains nor `merged` places apart; and how many each has.

    `merged` gives each place the one that stands for it. A pattern that is not `possible` gets 0. The plains
    in `apart` are told from the others.
    """
    places = np.array(merged)[PLACES_IN] * (possible(PLACES_IN)[:, None] if possible else 1)
    table = np.empty((MONTHS, PATTERNS), np.int16)
    for month in range(MONTHS):
        rows, plain = (
            places.copy(),
            [card.kind == "plain" and card.id not in apart for card in DECK[4 * month : 4 * month + 4]],
        )
        rows[:, plain] = np.sort(rows[:, plain])
        table[month] = _numbered(rows)
    return table, (table.max(axis=1) + 1).tolist()


@inlined
def nowhere() -> Any:
    return Places(np.int64(0), np.int64(0), np.int64(0))


@inlined
def moved(places: Any, cards: int, place: int) -> Any:
    return Places(
        places.low & ~cards | cards * has(place, 0),
        places.middle & ~cards | cards * has(place, 1),
        places.high & ~cards | cards * has(place, 2),
    )


@inlined
def cards_in(places: Any, place: int) -> int:
    low, middle = places.low ^ (has(place, 0) - 1), places.middle ^ (has(place, 1) - 1)
    return low & middle & (places.high ^ (has(place, 2) - 1)) & ALL_CARDS


@inlined
def place_of(places: Any, card: int) -> int:
    return has(places.low, card) + 2 * has(places.middle, card) + 4 * has(places.high, card)


@inlined
def month_pattern(places: Any, month: int) -> int:
    low, middle = within_month(places.low, month), within_month(places.middle, month)
    return low | middle << 4 | within_month(places.high, month) << 8
