"""Blumenkönig's afterstates, which are part of observation version 1 and so never change.

An afterstate is the position once a play or a pick has made its capture, before the mover draws. Its codes
tell where the cards lie, how far the round has gone, and how the mover's points compare with the others'.
The places, the rival, the tempo and the margins are those of fishing/afterstates.
"""

from typing import Any

import numpy as np

from hanafuda_env.cards import card_set, to_bits
from hanafuda_env.core.layouts import Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import code_writer
from hanafuda_env.engine.bits import MONTHS, count, first, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled
from hanafuda_env.engine.state import seat_count
from hanafuda_env.games.blumenkoenig.scoring import round_points
from hanafuda_env.games.blumenkoenig.state import LARGEST_HAND, LEAD_UNIT, PLAY, PLAYS, STATE
from hanafuda_env.games.common.card_locations import (
    all_unseen,
    arrangement_of,
    cards_in,
    month_codes,
    month_patterns,
    moved,
    place_of,
)
from hanafuda_env.games.common.digits import FLAG, Digit, Digits, up_to
from hanafuda_env.games.common.standing import standing_in_units, write_standing
from hanafuda_env.games.fishing.afterstates.codes import (
    LIGHTS_BUT_RAIN_MAN,
    MARGIN_DIGITS,
    MAX_MARGIN,
    RAIN_MAN,
    RIVAL_ORDER,
    TEMPO_DIGITS,
    margin_pattern,
    rival_order,
    tempo_pattern,
)
from hanafuda_env.games.fishing.afterstates.places import (
    CAPTURES,
    FIELD,
    HAND,
    PASSED_OVER,
    SHOWN,
    WON,
    WON_BY_OTHERS,
    WON_BY_RIVAL,
    rival_of,
)
from hanafuda_env.games.fishing.matching import matches, needs_pick

PLACE = Digit(SHOWN)  # every place but that last one, since no hand card is ever shown
THREE_CARD_DIGITS = Digits(first=PLACE, second=PLACE, third=PLACE)
LIGHTS_DIGITS = Digits(won=up_to(4), by_rival=up_to(4), by_others=FLAG, in_hand=up_to(3), rain_man=PLACE)
RIBBONS_DIGITS = Digits(won=up_to(7), by_best_opponent=up_to(7), in_hand=up_to(3))
TURN_DIGITS = Digits(turn=Digit(PLAYS), rival_order=RIVAL_ORDER)
TURNS_PER_STAGE = 7  # a round has six stages

RIBBONS = to_bits(card_set("ribbons"))
_THREE_CARD_BONUSES = {
    "blue_ribbons": "blue ribbons",
    "poetry_ribbons": "poetry ribbons",
    "butterflies_boar_deer": ["butterflies", "boar", "deer"],
    "crane_warbler_curtain": ["crane", "warbler", "curtain"],
}
CARDS_OF_BONUS = tuple(map(card_set, _THREE_CARD_BONUSES.values()))


def _is_possible(places: Array) -> Array:
    in_pairs = [(places == captures).sum(axis=1) % 2 == 0 for captures in CAPTURES]
    return np.all([*in_pairs, (places != SHOWN).all(axis=1)], axis=0)


MONTH_PATTERNS = month_patterns(is_possible=_is_possible)

CODEBOOK = Codebook(
    2 * LARGEST_HAND,  # each card in the hand may have two to pick from
    *month_codes(MONTH_PATTERNS, "each card's place"),
    *(THREE_CARD_DIGITS.code(name, "each of the three cards' places") for name in _THREE_CARD_BONUSES),
    LIGHTS_DIGITS.code(
        "lights",
        "how many are won, the rival's and in the hand; the others; the rain man",
    ),
    RIBBONS_DIGITS.code("ribbons", "how many are won, with the best other seat, and in the hand"),
    TEMPO_DIGITS.code("tempo", "hand cards that are safe, that match, and that must wait; the stage"),
    TURN_DIGITS.code("turn", "the turn, and whether the rival moves next, last or between"),
    MARGIN_DIGITS.code("over_rival", "this round's points less the rival's, in fours"),
    MARGIN_DIGITS.code(
        "over_others",
        "the same for the best other seat, plus what it trailed the rival by",
    ),
)
COLUMN = CODEBOOK.columns()
write_code = code_writer(CODEBOOK.first_codes())


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: CompiledRules, seat: int) -> tuple[int, int, int]:
    return standing_in_units(state, seat, LEAD_UNIT)


@compiled
def places_before_move(state: State, rival: int) -> Any:
    """Here a card is PASSED_OVER only if every other seat left that very card on the field."""
    places = moved(moved(all_unseen(), state.hands[state.player], HAND), state.field, FIELD)
    left_by_all = state.field
    for seat in range(seat_count(state)):
        if seat == state.player:
            places = moved(places, state.captures[seat], WON)
        else:
            places = moved(places, state.captures[seat], WON_BY_RIVAL if seat == rival else WON_BY_OTHERS)
            left_by_all &= state.left[seat]
    return moved(places, left_by_all, PASSED_OVER)


@compiled
def write_card_codes(places: Any, row: Array) -> None:
    for month in range(MONTHS):
        write_code(row, COLUMN.january + month, MONTH_PATTERNS[month, arrangement_of(places, month)])
    for bonus in range(len(CARDS_OF_BONUS)):
        one, two, three = CARDS_OF_BONUS[bonus]
        pattern = THREE_CARD_DIGITS.pack(
            place_of(places, one), place_of(places, two), place_of(places, three)
        )
        write_code(row, COLUMN.blue_ribbons + bonus, pattern)
    lights = LIGHTS_DIGITS.pack(
        won=count(cards_in(places, WON) & LIGHTS_BUT_RAIN_MAN),
        by_rival=count(cards_in(places, WON_BY_RIVAL) & LIGHTS_BUT_RAIN_MAN),
        by_others=cards_in(places, WON_BY_OTHERS) & LIGHTS_BUT_RAIN_MAN != 0,
        in_hand=count(cards_in(places, HAND) & LIGHTS_BUT_RAIN_MAN),
        rain_man=place_of(places, RAIN_MAN),
    )
    write_code(row, COLUMN.lights, lights)


@compiled
def write_seat_codes(state: State, rules: CompiledRules, places: Any, rival: int, row: Array) -> None:
    """The codes that compare the seats, and those of the turn."""
    won = cards_in(places, WON)
    points, over_others, their_ribbons = round_points(rules, won), LEAD_UNIT * MAX_MARGIN, 0
    for seat in range(seat_count(state)):
        if seat != state.player:
            their_ribbons = max(their_ribbons, count(state.captures[seat] & RIBBONS))
            if seat != rival:
                trails_rival = state.scores[rival] - state.scores[seat]
                over_others = min(over_others, points - state.points[seat] + trails_rival)
    write_code(row, COLUMN.over_rival, margin_pattern(points - state.points[rival], LEAD_UNIT))
    write_code(row, COLUMN.over_others, margin_pattern(over_others, LEAD_UNIT))
    ribbons = RIBBONS_DIGITS.pack(
        won=count(won & RIBBONS),
        by_best_opponent=their_ribbons,
        in_hand=count(cards_in(places, HAND) & RIBBONS),
    )
    write_code(row, COLUMN.ribbons, ribbons)
    write_code(row, COLUMN.tempo, tempo_pattern(places, state.turn // TURNS_PER_STAGE))
    write_code(row, COLUMN.turn, TURN_DIGITS.pack(turn=state.turn, rival_order=rival_order(state, rival)))


@interface.supplies(interface.afterstates, STATE)
def afterstates(state: State, rules: CompiledRules, out: Array) -> int:
    """A play that leads to a pick has a row for each card that it could take."""
    rival, own_standing = rival_of(state), interface.standing(state, rules, state.player)
    before, rows, actions = places_before_move(state, rival), 0, interface.legal(state, rules)
    while actions:
        action = first(actions)
        actions = rest(actions)
        played = action if state.phase == PLAY else state.pending
        matching = matches(state.field, action) if state.phase == PLAY else only(action)
        must_pick = needs_pick(matching)
        for _ in range(1 + must_pick):
            taken = only(first(matching)) if must_pick else matching
            matching &= ~taken
            after = moved(before, only(played) | taken, WON if taken else FIELD)
            out[rows, COLUMN.action] = action
            write_standing(own_standing, out[rows])
            write_card_codes(after, out[rows])
            write_seat_codes(state, rules, after, rival, out[rows])
            rows += 1
    return rows
