"""The codes that several fishing games have: their digits, and how a position fills them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from hanafuda_env.cards import card, card_set, to_bits
from hanafuda_env.core.layouts import Code
from hanafuda_env.engine.afterstates import FIRST_CODE
from hanafuda_env.engine.bits import MONTHS, count, only, with_month_mates
from hanafuda_env.engine.jit import Array, State, compiled, inlined
from hanafuda_env.engine.state import seat_after
from hanafuda_env.games.common.card_locations import (
    PLACE,
    PLACES,
    THREE_CARD_DIGITS,
    cards_in,
    month_codes,
    month_patterns,
    place_of,
)
from hanafuda_env.games.common.digits import FLAG, Digit, Digits, between, up_to
from hanafuda_env.games.fishing.afterstates.moves import NEXT_STEPS
from hanafuda_env.games.fishing.afterstates.places import (
    CAPTURES,
    FIELD,
    HAND,
    PASSED_OVER,
    SHOWN,
    UNSEEN,
    WON,
    WON_BY_OTHERS,
    WON_BY_RIVAL,
    field_cards,
)

# The columns of `shared_codes` that follow the twelve months.
TEMPO, TURN, FIRST_YAKU = range(FIRST_CODE + MONTHS, FIRST_CODE + MONTHS + 3)

# The *tempo* is how long the hand can keep capturing. A hand card is safe if no other seat can hold its
# month. Any other is either matching a field card, or waiting for one.
TEMPO_DIGITS = Digits(safe=up_to(3), matching=up_to(3), waiting=up_to(3), time=up_to(5))

MAX_TURNS = 24
RIVAL_NEXT, RIVAL_LAST, RIVAL_BETWEEN = range(_ORDERS := 3)
RIVAL_ORDER = Digit(_ORDERS)
TURN_DIGITS = Digits(turns_left=Digit(MAX_TURNS), next_step=Digit(NEXT_STEPS), rival_order=RIVAL_ORDER)

# The counts leave out the rain man, who is worth less than the other four lights.
RAIN_MAN = card("rain man")
LIGHTS_BUT_RAIN_MAN = to_bits(card_set("lights")) & ~only(RAIN_MAN)
LIGHTS_DIGITS = Digits(won=up_to(4), by_rival=up_to(4), by_others=FLAG, in_hand=up_to(3), rain_man=PLACE)
LIGHTS_CODE = LIGHTS_DIGITS.code(
    "lights",
    "how many are won, the rival's and in the hand; the others; the rain man",
)

# For a kind of card, such as the ribbons. `by_opponents` is the larger of the rival's and the others' count.
KIND_DIGITS = Digits(won=up_to(7), by_opponents=up_to(7), in_hand=up_to(3), on_field=up_to(2))

# A *margin* is a difference of points, rounded to a unit that suits the game.
MAX_MARGIN = 50
MARGIN_DIGITS = Digits(units=between(-MAX_MARGIN, MAX_MARGIN))


class SharedCodes(NamedTuple):
    codes: list[Code]  # a codebook begins with these
    month_patterns: Array  # [month, arrangement]
    cards_of_yaku: tuple[tuple[int, ...], ...]


def shared_codes(
    three_card_yaku: Mapping[str, object],
    is_possible: Callable[[Array], Array],
    special_plains: Sequence[int] = (),
) -> SharedCodes:
    """The codes of the months, the tempo, the turn and each of the yaku, whose cards are given by name.

    The other two arguments are those of `month_patterns`.
    """

    def can_occur(places: Array) -> Array:
        partly_passed_over = (places == FIELD).any(axis=1) & (places == PASSED_OVER).any(axis=1)
        return is_possible(places) & ~partly_passed_over

    whoever_captured = [WON if place in CAPTURES else place for place in range(PLACES)]
    patterns = month_patterns(whoever_captured, can_occur, special_plains)
    codes = [
        *month_codes(patterns, "each card's place, whoever captured it"),
        TEMPO_DIGITS.code(
            "tempo",
            "hand cards that are safe, that match, and that must wait; turns left",
        ),
        TURN_DIGITS.code("turn", "turns left, what comes next, and when the rival moves"),
        *(THREE_CARD_DIGITS.code(name, "each of the three cards' places") for name in three_card_yaku),
    ]
    return SharedCodes(codes, patterns, tuple(map(card_set, three_card_yaku.values())))


def kind_code(name: str) -> Code:
    meaning = "how many are won, with the best other side, in the hand and on the field"
    return KIND_DIGITS.code(name, meaning)


@inlined
def tempo_pattern(places: Any, time: int) -> int:
    """`time` is the mover's turns left, or the game's own measure of how far the round has gone."""
    hand = cards_in(places, HAND)
    contested = hand & with_month_mates(cards_in(places, UNSEEN) | cards_in(places, SHOWN))
    matching = contested & with_month_mates(field_cards(places))
    return TEMPO_DIGITS.pack(
        safe=count(hand & ~contested),
        matching=count(matching),
        waiting=count(contested & ~matching),
        time=time,
    )


@inlined
def rival_order(state: State, rival: int) -> int:
    """When the rival moves, among the turns before the mover's next."""
    if rival == seat_after(state, state.player, 1):
        return RIVAL_NEXT
    return RIVAL_LAST if state.player == seat_after(state, rival, 1) else RIVAL_BETWEEN


@inlined
def write_tempo_and_turn(
    state: State, places: Any, move: Any, rival: int, turns_left: int, row: Array
) -> None:
    """`turns_left` are all seats' turns after this one."""
    row[TEMPO] = tempo_pattern(places, turns_left // state.players)
    row[TURN] = TURN_DIGITS.pack(
        turns_left=turns_left, next_step=move.next_step, rival_order=rival_order(state, rival)
    )


@compiled
def lights_pattern(places: Any) -> int:
    return LIGHTS_DIGITS.pack(
        won=count(cards_in(places, WON) & LIGHTS_BUT_RAIN_MAN),
        by_rival=count(cards_in(places, WON_BY_RIVAL) & LIGHTS_BUT_RAIN_MAN),
        by_others=cards_in(places, WON_BY_OTHERS) & LIGHTS_BUT_RAIN_MAN != 0,
        in_hand=count(cards_in(places, HAND) & LIGHTS_BUT_RAIN_MAN),
        rain_man=place_of(places, RAIN_MAN),
    )


@compiled
def kind_pattern(places: Any, kind: int) -> int:
    """`kind` is the set of all the cards of that kind."""
    by_rival, by_others = cards_in(places, WON_BY_RIVAL) & kind, cards_in(places, WON_BY_OTHERS) & kind
    return KIND_DIGITS.pack(
        won=count(cards_in(places, WON) & kind),
        by_opponents=max(count(by_rival), count(by_others)),
        in_hand=count(cards_in(places, HAND) & kind),
        on_field=count(field_cards(places) & kind),
    )


@inlined
def margin_pattern(points: int, unit: int) -> int:
    return MARGIN_DIGITS.pack(units=(points + unit // 2) // unit)
