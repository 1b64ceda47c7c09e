"""The codes for where the cards lie: month by month, and yaku by yaku."""

from collections import namedtuple
from typing import Any

import numpy as np

from hanafuda_env.cards import card, card_set, to_bits
from hanafuda_env.engine.bits import count, has, only, with_month_mates, within_month
from hanafuda_env.engine.jit import Array, Rules, State, compiled, inlined
from hanafuda_env.games.koikoi.afterstates.codebook import (
    COLUMN,
    FIELD,
    HAND,
    IGNORED,
    LOST,
    MONTH_PATTERNS,
    MOST_IN_REACH,
    MOST_OF_A_KIND,
    MOST_PLAINS,
    OWN,
    PASSED_OVER,
    PLACES,
    SPURNED,
    THROWN,
    pair,
    put,
)
from hanafuda_env.games.koikoi.state import PLAINS, opponent

LIGHTS, ANIMALS, RIBBONS = (to_bits(card_set(name)) for name in ("lights", "animals", "ribbons"))
RAIN_MAN = card("rain man")
TRIOS = tuple(
    card_set(names)
    for names in (
        ["curtain", "moon", "sake cup"],
        ["boar", "deer", "butterflies"],
        "poetry ribbons",
        "blue ribbons",
    )
)

BASE_5 = np.array([int(f"{cards:b}", 5) for cards in range(16)])

Cards = namedtuple("Cards", "hand field own lost unseen")


@inlined
def after_capture(cards: Any, one: int, taken: int) -> Any:
    """As they lie once a card has captured `taken`, or has stayed on the field if that is nothing."""
    field = cards.field & ~taken if taken else cards.field | only(one)
    return Cards(
        cards.hand & ~only(one),
        field,
        cards.own | (only(one) | taken if taken else 0),
        cards.lost,
        cards.unseen,
    )


@inlined
def write_month(state: State, cards: Any, month: int, row: Array) -> None:
    other = opponent(state.player)
    places = HAND * BASE_5[within_month(cards.hand, month)] + FIELD * BASE_5[within_month(cards.field, month)]
    places += OWN * BASE_5[within_month(cards.own, month)] + LOST * BASE_5[within_month(cards.lost, month)]
    ignored = state.ignored[other]
    sign = IGNORED * (within_month(ignored, month) != 0) + (within_month(state.spurned[other], month) != 0)
    sign = max(sign, PASSED_OVER * (within_month(state.passed_over[other] & ignored, month) != 0))
    if sign < SPURNED and within_month(state.played[other] & cards.field, month):
        sign = THROWN
    put(row, COLUMN.january + month, MONTH_PATTERNS[month, places, sign])


@inlined
def place(planes: Any, one: int) -> int:
    return has(planes[0], one) + 2 * has(planes[1], one) + 4 * has(planes[2], one)


@inlined
def place_planes(cards: Any, in_reach: int) -> tuple[int, int, int]:
    """The three bits of each card's place."""
    safe = in_reach & ~with_month_mates(cards.unseen)
    by_place: Any = (
        np.int64(0),
        cards.hand & ~in_reach,
        cards.field & ~in_reach,
        cards.own,
        cards.lost,
        in_reach & ~safe,
        safe,
        cards.unseen & with_month_mates(cards.field),
    )
    low = middle = high = 0
    for number in range(PLACES):
        low |= by_place[number] * has(number, 0)
        middle |= by_place[number] * has(number, 1)
        high |= by_place[number] * has(number, 2)
    return low, middle, high


@compiled
def counted_as_plains(rules: Rules) -> int:
    for yaku in range(rules.yaku_count):
        if rules.cards[0, yaku] & PLAINS == PLAINS:
            return rules.cards[0, yaku]
    return PLAINS


@inlined
def write_sets(cards: Any, plains: int, row: Array) -> None:
    own, lost = cards.own, cards.lost
    in_reach = cards.hand & with_month_mates(cards.field) | cards.field & with_month_mates(cards.hand)
    planes = place_planes(cards, in_reach)
    for index in range(len(TRIOS)):
        pattern = 0
        for one in TRIOS[index]:
            pattern = pattern * PLACES + place(planes, one)
        put(row, COLUMN.viewing + index, pattern)
    dry = LIGHTS & ~only(RAIN_MAN)
    lights = pair(count(own & dry), count(lost & dry), 4) * (MOST_IN_REACH + 1)
    lights += min(count(in_reach & dry), MOST_IN_REACH)
    put(row, COLUMN.lights, lights * PLACES + place(planes, RAIN_MAN))
    put(row, COLUMN.animals, pair(count(own & ANIMALS), count(lost & ANIMALS), MOST_OF_A_KIND))
    put(row, COLUMN.ribbons, pair(count(own & RIBBONS), count(lost & RIBBONS), MOST_OF_A_KIND))
    put(row, COLUMN.plains, pair(count(own & plains), count(lost & plains), MOST_PLAINS))
