"""Yaku that are a number of cards out of a set: their compiled table, and what captures make of it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import from_bits, to_bits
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


def compile_sets(yaku: Sequence[Yaku]) -> NDArray[np.void]:
    table, names = np.zeros(1, SETS), [one.name for one in yaku]
    table["how_many"] = len(yaku)
    for index, one in enumerate(yaku):
        replaced = [names.index(name) for name in one.replaces]
        columns = {
            "cards": to_bits(one.cards),
            "need": one.needed,
            "points": one.points,
            "replaces": to_bits(replaced),
            "rise": max(0, one.points - max((yaku[other].points for other in replaced), default=0)),
            "each_further": getattr(one, "each_further", 0),
            "further": to_bits(one.cards),
        }
        for name, value in columns.items():
            table[name][0, index] = value
    return table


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


def name_sets(yaku: Sequence[Yaku], table: NDArray[np.void], cards: Iterable[int]) -> dict[str, int]:
    """The yaku that cards make, with their points. `table` is a game's compiled rules."""
    prices = np.empty(MAX_SETS, np.int64)
    held = _list_sets(table["sets"], to_bits(cards), prices)
    return {yaku[index].name: int(prices[index]) for index in from_bits(held)}
