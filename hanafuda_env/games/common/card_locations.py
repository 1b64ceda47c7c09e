"""Where each card lies as one seat sees it, for the afterstates of any game.

A card's *place* is one of up to eight that the game numbers, such as the hand or the field. 0 is an unseen
card. A month's *arrangement* is the places of its four cards, as one number.
"""

from collections import namedtuple
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hanafuda_env.cards import DECK
from hanafuda_env.core.layouts import Code
from hanafuda_env.engine.bits import ALL_CARDS, CARDS, MONTHS, has, within_month
from hanafuda_env.engine.jit import Array, inlined
from hanafuda_env.games.common.digits import Digit, Digits

# The places of all the cards. A place has three bits, and each member is the set of the cards with that bit.
Places = namedtuple("Places", "low middle high")
PLACE_BITS, MONTH_SIZE = len(Places._fields), CARDS // MONTHS
PLACES = 2**PLACE_BITS
ARRANGEMENTS = PLACES**MONTH_SIZE

PLACE = Digit(PLACES)
THREE_CARD_DIGITS = Digits(first=PLACE, second=PLACE, third=PLACE)

# [arrangement, card of the month]: that card's place. It undoes `arrangement_of`.
PLACES_IN = sum(
    (np.arange(ARRANGEMENTS)[:, None] >> (MONTH_SIZE * bit + np.arange(MONTH_SIZE)) & 1) << bit
    for bit in range(PLACE_BITS)
)


def _number_distinct(places: Array) -> Array:
    """Number the rows of [arrangement, card of the month] from 0, so that equal rows share a number."""
    return np.unique(places @ PLACES ** np.arange(MONTH_SIZE), return_inverse=True)[1].astype(np.int16)


# [arrangement]: a pattern that tells how many of the month's cards are in each place, but not which.
COUNT_PATTERN_OF = _number_distinct(np.sort(PLACES_IN))
COUNT_PATTERNS = int(COUNT_PATTERN_OF.max()) + 1


def month_patterns(
    counts_as: Sequence[int] = range(PLACES),
    is_possible: Callable[[Array], Array] | None = None,
    special_plains: Sequence[int] = (),
) -> Array:
    """[month, arrangement]: its pattern. Arrangements that differ only by swapping plains share one.

    `counts_as` gives each place the one that stands for it, to merge places. `is_possible` takes PLACES_IN
    and tells which arrangements play can reach; the others get 0. The `special_plains` are never swapped.
    """
    places = np.array(counts_as)[PLACES_IN] * (is_possible(PLACES_IN)[:, None] if is_possible else 1)
    patterns = np.empty((MONTHS, ARRANGEMENTS), np.int16)
    for month in range(MONTHS):
        cards = DECK[MONTH_SIZE * month : MONTH_SIZE * (month + 1)]
        alike = [card.kind == "plain" and card.id not in special_plains for card in cards]
        with_plains_sorted = places.copy()
        with_plains_sorted[:, alike] = np.sort(places[:, alike])
        patterns[month] = _number_distinct(with_plains_sorted)
    return patterns


def month_codes(patterns: Array, meaning: str, places: Array = PLACES_IN) -> list[Code]:
    """A code for each month, given a lookup table of patterns whose first index is the month.

    `places` has a row for each of a month's entries in that table, as `Code.places` has for each pattern.
    """
    codes = []
    for card, of_month in zip(DECK[::MONTH_SIZE], patterns, strict=True):
        examples = places[np.unique(of_month, return_index=True)[1]].tolist()
        codes.append(Code(card.month.lower(), len(examples), meaning, places=tuple(map(tuple, examples))))
    return codes


@inlined
def all_unseen() -> Any:
    return Places(np.int64(0), np.int64(0), np.int64(0))


@inlined
def moved(places: Any, cards: int, place: int) -> Any:
    """The places once a set of cards has gone to `place`."""
    return Places(
        places.low & ~cards | cards * has(place, 0),
        places.middle & ~cards | cards * has(place, 1),
        places.high & ~cards | cards * has(place, 2),
    )


@inlined
def cards_in(places: Any, place: int) -> int:
    """The set of the cards in a place."""
    # Where the place lacks a bit, `has(...) - 1` is all ones, and so selects the cards that lack it too.
    low, middle = places.low ^ (has(place, 0) - 1), places.middle ^ (has(place, 1) - 1)
    return low & middle & (places.high ^ (has(place, 2) - 1)) & ALL_CARDS


@inlined
def place_of(places: Any, card: int) -> int:
    return (places.low >> card & 1) + 2 * (places.middle >> card & 1) + 4 * (places.high >> card & 1)


@inlined
def arrangement_of(places: Any, month: int) -> int:
    low, middle = within_month(places.low, month), within_month(places.middle, month)
    return low | middle << MONTH_SIZE | within_month(places.high, month) << 2 * MONTH_SIZE
