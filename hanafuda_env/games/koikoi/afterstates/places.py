"""The codes for where the cards lie: month by month, and yaku by yaku."""

from collections import namedtuple
from typing import Any

import numpy as np

from hanafuda_env.cards import card, card_set, to_bits
from hanafuda_env.engine.bits import (
    FIRST_OF_EACH_MONTH,
    count,
    either,
    first,
    only,
    with_month_mates,
    within_month,
)
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, inlined
from hanafuda_env.engine.simd import Lanes, count_each, flagged, load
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
from hanafuda_env.games.koikoi.afterstates.lanes import write_columns
from hanafuda_env.games.koikoi.state import MAX_YAKU, PLAINS, opponent

RAIN_MAN = card("rain man")
LIGHTS_BUT_RAIN_MAN = to_bits(card_set("lights")) & ~only(RAIN_MAN)
ANIMALS, RIBBONS = to_bits(card_set("animals")), to_bits(card_set("ribbons"))
CARDS_OF_YAKU = tuple(map(card_set, THREE_CARD_YAKU.values()))

# [place, some of a month's four cards]: the number in base BASIC_PLACES that has that digit for each of them.
AS_DIGITS = np.outer(
    range(BASIC_PLACES), [int(f"{cards:b}", BASIC_PLACES) for cards in range(2**MONTH_SIZE)]
).astype(np.uint16)

Cards = namedtuple("Cards", "hand field won lost unseen")  # the set of the cards in each basic place
# `by_month` has each month's sign in the four bits of its cards. One of the `discards` outweighs it while
# that card lies on the field.
Signs = namedtuple("Signs", "by_month discards")


@inlined
def after_capture(cards: Any, played: int, taken: int) -> Any:
    """The cards once `played` has captured `taken`, or has stayed on the field if that is nothing."""
    field = either(taken != 0, cards.field & ~taken, cards.field | only(played))
    won = cards.won | either(taken != 0, only(played) | taken, 0)
    return Cards(cards.hand & ~only(played), field, won, cards.lost, cards.unseen)


@inlined
def signs_of(state: State) -> Any:
    other = opponent(state.player)
    passed_over = with_month_mates(state.passed_over[other] & state.ignored[other])
    spurned = with_month_mates(state.spurned[other]) & ~passed_over
    ignored = with_month_mates(state.ignored[other]) & ~passed_over & ~spurned
    by_month = passed_over & PASSED_OVER * FIRST_OF_EACH_MONTH | spurned & SPURNED * FIRST_OF_EACH_MONTH
    return Signs(
        by_month | ignored & IGNORED * FIRST_OF_EACH_MONTH, state.played[other] & ~passed_over & ~spurned
    )


@inlined
def write_month(cards: Any, signs: Any, month: int, row: Array) -> None:
    arrangement = (
        AS_DIGITS[HAND, within_month(cards.hand, month)]
        + AS_DIGITS[FIELD, within_month(cards.field, month)]
        + AS_DIGITS[WON, within_month(cards.won, month)]
        + AS_DIGITS[LOST, within_month(cards.lost, month)]
    )
    is_discarded = within_month(signs.discards & cards.field, month) != 0
    sign = either(is_discarded, DISCARDED, within_month(signs.by_month, month))
    write_code(row, COLUMN.january + month, MONTH_PATTERNS[month, np.uint64(arrangement), np.uint64(sign)])


@compiled
def counted_as_plains(rules: CompiledRules) -> int:
    """The cards of the yaku of plains, which may include the sake cup."""
    with_all_plains = flagged(load(rules.cards, 0, MAX_YAKU) & PLAINS == PLAINS)
    return rules.cards[0, first(with_all_plains)] if with_all_plains else PLAINS


@inlined
def three_cards(places: Any, cards: tuple[int, ...]) -> Lanes:
    return THREE_CARD_DIGITS.pack(
        place_of(places, cards[0]), place_of(places, cards[1]), place_of(places, cards[2])
    )


@inlined
def write_yaku_progress(cards: Any, plains: int, rows: Array) -> None:
    """The mover's hand, the field and its captures are lanes."""
    won, lost = cards.won, cards.lost
    in_reach = cards.hand & with_month_mates(cards.field) | cards.field & with_month_mates(cards.hand)
    places = moved(moved(all_unseen(), cards.hand, HAND), cards.field, FIELD)
    places = moved(moved(places, won, WON), lost, LOST)
    places = moved(places, in_reach, IN_REACH)
    places = moved(places, in_reach & ~with_month_mates(cards.unseen), SAFE)
    places = moved(places, cards.unseen & with_month_mates(cards.field), UNSEEN_MATCH)

    write_columns(
        rows,
        COLUMN.viewing,
        three_cards(places, CARDS_OF_YAKU[0]),
        three_cards(places, CARDS_OF_YAKU[1]),
        three_cards(places, CARDS_OF_YAKU[2]),
        three_cards(places, CARDS_OF_YAKU[3]),
    )
    lights = LIGHTS_DIGITS.pack(
        won=count_each(won & LIGHTS_BUT_RAIN_MAN),
        lost=count(lost & LIGHTS_BUT_RAIN_MAN),
        in_reach=count_each(in_reach & LIGHTS_BUT_RAIN_MAN),
        rain_man=place_of(places, RAIN_MAN),
    )
    write_columns(
        rows,
        COLUMN.lights,
        lights,
        ANIMALS_DIGITS.pack(won=count_each(won & ANIMALS), lost=count(lost & ANIMALS)),
        RIBBONS_DIGITS.pack(won=count_each(won & RIBBONS), lost=count(lost & RIBBONS)),
        PLAINS_DIGITS.pack(won=count_each(won & plains), lost=count(lost & plains)),
    )
