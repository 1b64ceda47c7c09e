"""Blumenkönig's afterstates, which are part of observation version 1. A released layout never changes.

The rival is the other seat with the highest score as the round began; of equals, the one that moves next.
"""

from typing import Any

import numpy as np

from hanafuda_env.cards import DECK, card, card_set, to_bits
from hanafuda_env.core.layouts import Code, Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import ACTION
from hanafuda_env.engine.bits import MONTHS, count, first, only, rest, with_month_mates
from hanafuda_env.engine.jit import Array, Rules, State, compiled, inlined
from hanafuda_env.engine.state import seat_after, seat_count
from hanafuda_env.games.blumenkoenig import state as b
from hanafuda_env.games.blumenkoenig.scoring import round_points
from hanafuda_env.games.blumenkoenig.state import STATE
from hanafuda_env.games.common import card_locations as p
from hanafuda_env.games.common.card_locations import cards_in, moved, place_of
from hanafuda_env.games.common.standing import standing_in, write_standing
from hanafuda_env.games.fishing.matching import matches, needs_pick

# A field card is PASSED if every other seat left it there at its last play.
UNSEEN, HAND, FIELD, PASSED, OWN, RIVALS, OTHERS = range(7)
MOST_RIBBONS, MOST_HELD, MOST_MARGIN = 7, 3, 50  # higher numbers share the last code

RIBBONS, DRY_LIGHTS = to_bits(card_set("ribbons")), to_bits(card_set(["crane", "curtain", "moon", "phoenix"]))
RAIN_MAN = card("rain man")
_TRIOS = {
    "blue_ribbons": "blue ribbons",
    "poetry_ribbons": "poetry ribbons",
    "butterflies_boar_deer": ["butterflies", "boar", "deer"],
    "crane_warbler_curtain": ["crane", "warbler", "curtain"],
}
TRIOS = tuple(map(card_set, _TRIOS.values()))


def _is_possible(places: Array) -> Array:
    in_pairs = [(places == taker).sum(axis=1) % 2 == 0 for taker in (OWN, RIVALS, OTHERS)]
    return np.all([*in_pairs, places.max(axis=1) <= OTHERS], axis=0)


MONTH_CODES, _MONTH_SIZES = p.month_codes(possible=_is_possible)

CODEBOOK = Codebook(
    2 * b.LARGEST_HAND,
    *(
        Code(DECK[4 * month].month.lower(), size, "each card's place")
        for month, size in enumerate(_MONTH_SIZES)
    ),
    *(Code(name, 7**3, "each of the three cards' places") for name in _TRIOS),
    Code(
        "lights", 5 * 5 * 2 * 4 * 7, "how many are won, the rival's and in the hand; the others; the rain man"
    ),
    Code("ribbons", 8 * 8 * 4, "how many are won, with the best other seat, and in the hand"),
    Code("tempo", 4 * 4 * 4 * 6, "hand cards that are safe, that match, and that must wait; the stage"),
    Code("turn", b.PLAYS * 3, "the turn, and whether the rival moves next, last or between"),
    Code("over_rival", 2 * MOST_MARGIN + 1, "this round's points less the rival's, in fours"),
    Code(
        "over_others",
        2 * MOST_MARGIN + 1,
        "the same for the best other seat, plus what it trailed the rival by",
    ),
)
COLUMN, FIRST_CODES = CODEBOOK.columns(), CODEBOOK.first_codes()


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: Rules, seat: int) -> tuple[int, int, int]:
    return standing_in(state, seat, b.LEAD_UNIT)


@inlined
def put(row: Array, column: int, pattern: Any) -> None:
    row[column] = FIRST_CODES[column] + pattern


@inlined
def margin(points: int) -> int:
    return MOST_MARGIN + min(max((points + b.LEAD_UNIT // 2) // b.LEAD_UNIT, -MOST_MARGIN), MOST_MARGIN)


@compiled
def rival_of(state: State) -> int:
    rival = seat_after(state, state.player, 1)
    for steps in range(2, seat_count(state)):
        if state.scores[seat_after(state, state.player, steps)] > state.scores[rival]:
            rival = seat_after(state, state.player, steps)
    return rival


@compiled
def present_places(state: State, rival: int) -> Any:
    places, passed = (
        moved(moved(p.nowhere(), state.hands[state.player], HAND), state.field, FIELD),
        state.field,
    )
    for seat in range(seat_count(state)):
        places = moved(
            places, state.captures[seat], OWN if seat == state.player else RIVALS + (seat != rival)
        )
        passed &= -1 if seat == state.player else state.left[seat]
    return moved(places, passed, PASSED)


@compiled
def write_cards(places: Any, row: Array) -> None:
    for month in range(MONTHS):
        put(row, COLUMN.january + month, MONTH_CODES[month, p.month_pattern(places, month)])
    for index in range(len(TRIOS)):
        one, two, three = TRIOS[index]
        pattern = (place_of(places, one) * 7 + place_of(places, two)) * 7 + place_of(places, three)
        put(row, COLUMN.blue_ribbons + index, pattern)
    lights = count(cards_in(places, OWN) & DRY_LIGHTS) * 5 + count(cards_in(places, RIVALS) & DRY_LIGHTS)
    lights = lights * 2 + (cards_in(places, OTHERS) & DRY_LIGHTS != 0)
    lights = lights * 4 + min(count(cards_in(places, HAND) & DRY_LIGHTS), MOST_HELD)
    put(row, COLUMN.lights, lights * 7 + place_of(places, RAIN_MAN))


@compiled
def write_race(state: State, rules: Rules, places: Any, rival: int, row: Array) -> None:
    own, hand = cards_in(places, OWN), cards_in(places, HAND)
    points, over_others, ribbons = round_points(rules, own), b.LEAD_UNIT * MOST_MARGIN, 0
    for seat in range(seat_count(state)):
        if seat != state.player:
            ribbons = max(ribbons, count(state.captures[seat] & RIBBONS))
            if seat != rival:
                trails = state.scores[rival] - state.scores[seat]
                over_others = min(over_others, points - state.points[seat] + trails)
    put(row, COLUMN.over_rival, margin(points - state.points[rival]))
    put(row, COLUMN.over_others, margin(over_others))
    pattern = min(count(own & RIBBONS), MOST_RIBBONS) * 8 + min(ribbons, MOST_RIBBONS)
    put(row, COLUMN.ribbons, pattern * 4 + min(count(hand & RIBBONS), MOST_HELD))

    contested = hand & with_month_mates(cards_in(places, UNSEEN))
    matching = contested & with_month_mates(cards_in(places, FIELD) | cards_in(places, PASSED))
    tempo = min(count(hand & ~contested), MOST_HELD) * 4 + min(count(matching), MOST_HELD)
    tempo = tempo * 4 + min(count(contested & ~matching), MOST_HELD)
    put(row, COLUMN.tempo, tempo * 6 + state.turn // 7)
    follows, precedes = (
        rival == seat_after(state, state.player, 1),
        state.player == seat_after(state, rival, 1),
    )
    put(row, COLUMN.turn, state.turn * 3 + (0 if follows else 1 if precedes else 2))


@interface.supplies(interface.afterstates, STATE)
def afterstates(state: State, rules: Rules, out: Array) -> int:
    """A play that leads to a pick has a row for each card that it could take."""
    rival, match = rival_of(state), interface.standing(state, rules, state.player)
    now, rows, actions = present_places(state, rival), 0, interface.legal(state, rules)
    while actions:
        action = first(actions)
        actions = rest(actions)
        played = only(action if state.phase == b.PLAY else state.pending)
        left = matches(state.field, action) if state.phase == b.PLAY else only(action)
        picks = needs_pick(left)
        for _ in range(1 + picks):
            taken = only(first(left)) if picks else left
            left &= ~taken
            after = moved(now, played | taken, OWN if taken else FIELD)
            out[rows, ACTION] = action
            write_standing(match, out[rows])
            write_cards(after, out[rows])
            write_race(state, rules, after, rival, out[rows])
            rows += 1
    return rows
