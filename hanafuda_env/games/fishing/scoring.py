"""What captures score: card points, and the yaku that are a number of cards out of a set."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK, from_bits, to_bits
from hanafuda_env.core.yaku import Yaku
from hanafuda_env.engine.bits import count, first, only, rest
from hanafuda_env.engine.jit import Array, Log, compiled, kernel
from hanafuda_env.engine.log import emit

MAX_SETS = 16

_BY_SET = (np.int64, (MAX_SETS,))
SETS = np.dtype(
    [
        ("how_many", np.int64),
        ("cards", *_BY_SET),
        ("need", *_BY_SET),
        ("points", *_BY_SET),
        ("replaces", *_BY_SET),
        ("rise", *_BY_SET),  # its points less those of the best that it replaces
        ("each_further", *_BY_SET),  # for each card of `further` beyond `need`
        ("further", *_BY_SET),
    ],
    align=True,
)

Sets = Any  # a record of SETS
Classes = tuple[tuple[int, int], ...]  # a number of points, and the set of the cards worth that


def classes_of(points: Sequence[int]) -> Classes:
    return tuple(
        (worth, to_bits(card for card, own in enumerate(points) if own == worth))
        for worth in sorted(set(points) - {0})
    )


CARD_POINTS = np.array([card.points for card in DECK])
_USUAL = classes_of(CARD_POINTS.tolist())


@compiled
def points_by(classes: Classes, cards: int) -> int:
    total = 0
    for points, worth_that in classes:
        total += points * count(cards & worth_that)
    return total


@compiled
def card_points(cards: int) -> int:
    return points_by(_USUAL, cards)


@compiled
def sets_held(sets: Sets, cards: int) -> int:
    """The set of the yaku that count."""
    held = replaced = 0
    for index in range(min(sets.how_many, MAX_SETS)):
        if count(cards & sets.cards[index]) >= sets.need[index]:
            held |= only(index)
            replaced |= sets.replaces[index]
    return held & ~replaced


@compiled
def price_of(sets: Sets, index: int, cards: int) -> int:
    beyond = count(cards & sets.further[index]) - sets.need[index]
    return sets.points[index] + sets.each_further[index] * beyond


@compiled
def sets_total(sets: Sets, cards: int) -> int:
    total, held = 0, sets_held(sets, cards)
    while held:
        total += price_of(sets, first(held), cards)
        held = rest(held)
    return total


@compiled
def report_sets(sets: Sets, kind: int, seat: int, cards: int, earlier: int, log: Log) -> None:
    """Those that `cards` make and the `earlier` cards did not, or made for less."""
    if log is not None:
        held, before = sets_held(sets, cards), sets_held(sets, earlier)
        while held:
            index = first(held)
            held = rest(held)
            if not before & only(index) or price_of(sets, index, cards) > price_of(sets, index, earlier):
                emit(log, kind, seat, cards & sets.further[index], price_of(sets, index, cards), index)


@kernel
def _list_sets(sets: Array, cards: int, prices: Array) -> int:
    for index in range(sets[0].how_many):
        prices[index] = price_of(sets[0], index, cards)
    return sets_held(sets[0], cards)


def name_sets(yaku: Sequence[Yaku], compiled_rules: NDArray[np.void], cards: Iterable[int]) -> dict[str, int]:
    """The yaku that cards make, with their points."""
    prices = np.empty(MAX_SETS, np.int64)
    held = _list_sets(compiled_rules["sets"], to_bits(cards), prices)
    return {yaku[index].name: int(prices[index]) for index in from_bits(held)}
