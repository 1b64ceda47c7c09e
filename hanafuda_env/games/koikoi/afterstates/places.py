"""The codes for where the cards lie: month by month, and yaku by yaku."""

from collections import namedtuple
from typing import Any

import numpy as np

from hanafuda_env.cards import card, card_set, to_bits
from hanafuda_env.engine.bits import count, only, with_month_mates, within_month
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, inlined
from hanafuda_env.games.common.card_locations import (
    MONTH_SIZE,
    THREE_CARD_DIGITS,
    all_unseen,
    moved,
    place_of,
)
from hanafuda_env.games.koikoi.afterstates.codebook import (
    ANIMALS_DIGITS,
    BASIC_PLACES,
    COLUMN,
    DISCARDED,
    FIELD,
    HAND,
    IGNORED,
    IN_REACH,
    LIGHTS_DIGITS,
    LOST,
    MONTH_PATTERNS,
    PASSED_OVER,
    PLAINS_DIGITS,
    RIBBONS_DIGITS,
    SAFE,
    SPURNED,
    THREE_CARD_YAKU,
    UNSEEN_MATCH,
    WON,
    write_code,
)
from hanafuda_env.games.koikoi.state import PLAINS, opponent

RAIN_MAN = card("rain man")
LIGHTS_BUT_RAIN_MAN = to_bits(card_set("lights")) & ~only(RAIN_MAN)
ANIMALS, RIBBONS = to_bits(card_set("animals")), to_bits(card_set("ribbons"))
CARDS_OF_YAKU = tuple(map(card_set, THREE_CARD_YAKU.values()))

# [some of a month's four cards]: the number in base BASIC_PLACES that has the digit 1 for each of them.
AS_DIGITS = np.array([int(f"{cards:b}", BASIC_PLACES) for cards in range(2**MONTH_SIZE)])

Cards = namedtuple("Cards", "hand field won lost unseen")  # the set of the cards in each basic place


@inlined
def after_capture(cards: Any, played: int, taken: int) -> Any:
    """The cards once `played` has captured `taken`, or has stayed on the field if that is nothing."""
    field = cards.field & ~taken if taken else cards.field | only(played)
    won = cards.won | (only(played) | taken if taken else 0)
    return Cards(cards.hand & ~only(played), field, won, cards.lost, cards.unseen)


@inlined
def write_month(state: State, cards: Any, month: int, row: Array) -> None:
    arrangement = (
        HAND * AS_DIGITS[within_month(cards.hand, month)]
        + FIELD * AS_DIGITS[within_month(cards.field, month)]
        + WON * AS_DIGITS[within_month(cards.won, month)]
        + LOST * AS_DIGITS[within_month(cards.lost, month)]
    )
    other = opponent(state.player)
    is_ignored = within_month(state.ignored[other], month) != 0
    is_spurned = within_month(state.spurned[other], month) != 0
    is_passed_over = within_month(state.passed_over[other] & state.ignored[other], month) != 0
    sign = max(IGNORED * is_ignored, SPURNED * is_spurned, PASSED_OVER * is_passed_over)
    if sign < SPURNED and within_month(state.played[other] & cards.field, month):
        sign = DISCARDED
    write_code(row, COLUMN.january + month, MONTH_PATTERNS[month, arrangement, sign])


@compiled
def counted_as_plains(rules: CompiledRules) -> int:
    """The cards of the yaku of plains, which may include the sake cup."""
    for yaku in range(rules.yaku_count):
        if rules.cards[0, yaku] & PLAINS == PLAINS:
            return rules.cards[0, yaku]
    return PLAINS


@inlined
def write_yaku_progress(cards: Any, plains: int, row: Array) -> None:
    won, lost = cards.won, cards.lost
    in_reach = cards.hand & with_month_mates(cards.field) | cards.field & with_month_mates(cards.hand)
    places = moved(moved(all_unseen(), cards.hand, HAND), cards.field, FIELD)
    places = moved(moved(places, won, WON), lost, LOST)
    places = moved(places, in_reach, IN_REACH)
    places = moved(places, in_reach & ~with_month_mates(cards.unseen), SAFE)
    places = moved(places, cards.unseen & with_month_mates(cards.field), UNSEEN_MATCH)

    for yaku in range(len(CARDS_OF_YAKU)):
        one, two, three = CARDS_OF_YAKU[yaku]
        pattern = THREE_CARD_DIGITS.pack(
            place_of(places, one), place_of(places, two), place_of(places, three)
        )
        write_code(row, COLUMN.viewing + yaku, pattern)
    lights = LIGHTS_DIGITS.pack(
        won=count(won & LIGHTS_BUT_RAIN_MAN),
        lost=count(lost & LIGHTS_BUT_RAIN_MAN),
        in_reach=count(in_reach & LIGHTS_BUT_RAIN_MAN),
        rain_man=place_of(places, RAIN_MAN),
    )
    write_code(row, COLUMN.lights, lights)
    write_code(row, COLUMN.animals, ANIMALS_DIGITS.pack(won=count(won & ANIMALS), lost=count(lost & ANIMALS)))
    write_code(row, COLUMN.ribbons, RIBBONS_DIGITS.pack(won=count(won & RIBBONS), lost=count(lost & RIBBONS)))
    write_code(row, COLUMN.plains, PLAINS_DIGITS.pack(won=count(won & plains), lost=count(lost & plains)))
