"""What these games' afterstates share. They are part of observation version 1, so they never change.

A game lists its moves, and writes each one's patterns into a row. `finish_row` turns patterns into codes.
The rival is the other side with the highest score as the round began; of equals, the one that moves next.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from hanafuda_env.cards import DECK, card, card_set, to_bits
from hanafuda_env.core.layouts import Code
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import ACTION, FIRST_CODE, GAIN, GAIN_CAP, lead_in_units
from hanafuda_env.engine.bits import MONTHS, count, first, only, rest, with_month_mates
from hanafuda_env.engine.jit import Array, Rules, State, compiled, inlined
from hanafuda_env.engine.memory import copy_of
from hanafuda_env.engine.state import NO_CARD, seat_after, seat_count, side_count, side_of
from hanafuda_env.games.common import card_locations as p
from hanafuda_env.games.common.card_locations import cards_in, moved, place_of
from hanafuda_env.games.fishing.matching import matches, needs_pick
from hanafuda_env.games.fishing.turns import PICK_STOCK

# A field card is PASSED if every other side left its month there at its last play. KNOWN is in another hand.
UNSEEN, HAND, FIELD, PASSED, OWN, RIVALS, OTHERS, KNOWN = range(p.PLACES)
# What follows a move: the stock card, the turn's end, the next seat's turn, the round's end.
STAGES = 4
BEFORE_STOCK, AFTER_STOCK, CALLED, ENDED = range(STAGES)
MOST_MOVES, MOST_TURNS = 36, 24
MOST_WON, MOST_HELD, MOST_LYING, MOST_MARGIN = 7, 3, 2, 50  # higher numbers share the last code
MARGINS = 2 * MOST_MARGIN + 1
TEMPO, TURN, FIRST_TRIO = range(FIRST_CODE + MONTHS, FIRST_CODE + MONTHS + 3)

DRY_LIGHTS, RAIN_MAN = to_bits(card_set(["crane", "curtain", "moon", "phoenix"])), card("rain man")
LIGHTS_CODE = Code(
    "lights", 5 * 5 * 2 * 4 * 8, "how many are won, the rival's and in the hand; the others; the rain man"
)

# `won` goes to the mover's captures, and `laid` to the field.
MOVES = np.dtype(
    [("listed", np.int64), *((name, np.int64, (MOST_MOVES,)) for name in ("action", "won", "laid", "stage"))],
    align=True,
)


def shared_codes(
    trios: Mapping[str, object], possible: Callable[[Array], Array], apart: Sequence[int] = ()
) -> tuple[list[Code], Array, tuple[tuple[int, ...], ...]]:
    """The first codes, the table of the months' patterns, and the trios' cards. See `places.month_codes`."""

    def fits(places: Array) -> Array:
        return possible(places) & ~((places == FIELD).any(axis=1) & (places == PASSED).any(axis=1))

    table, sizes = p.month_codes((UNSEEN, HAND, FIELD, PASSED, OWN, OWN, OWN, KNOWN), fits, apart)
    codes = [
        *(
            Code(DECK[4 * month].month.lower(), size, "each card's place, whoever captured it")
            for month, size in enumerate(sizes)
        ),
        Code("tempo", 4 * 4 * 4 * 6, "hand cards that are safe, that match, and that must wait; turns left"),
        Code("turn", MOST_TURNS * STAGES * 3, "turns left, what comes next, and when the rival moves"),
        *(Code(name, p.PLACES**3, "each of the three cards' places") for name in trios),
    ]
    return codes, table, tuple(map(card_set, trios.values()))


def captured_in_pairs(places: Array) -> Array:
    return np.isin(places, (OWN, RIVALS, OTHERS)).sum(axis=1) % 2 == 0


def race_code(name: str) -> Code:
    patterns = (MOST_WON + 1) ** 2 * (MOST_HELD + 1) * (MOST_LYING + 1)
    return Code(name, patterns, "how many are won, with the best other side, in the hand and on the field")


@inlined
def add_move(moves: Any, action: int, won: int, laid: int, stage: int) -> None:
    at = moves.listed
    moves.action[at], moves.won[at], moves.laid[at], moves.stage[at] = action, won, laid, stage
    moves.listed += 1


@compiled
def add_plays(state: State, cards: int, moves: Any) -> None:
    """A play that leads to a pick is a move for each card that it could take."""
    while cards:
        played, lying = first(cards), matches(state.field, first(cards))
        cards = rest(cards)
        if needs_pick(lying):
            add_move(moves, played, only(played) | only(first(lying)), 0, BEFORE_STOCK)
            lying = rest(lying)
        add_move(
            moves, played, (only(played) | lying) * (lying != 0), only(played) * (lying == 0), BEFORE_STOCK
        )


@compiled
def add_card_moves(state: State, cards: int, moves: Any) -> None:
    """The plays or the picks, as the phase has it."""
    if state.pending == NO_CARD:
        add_plays(state, cards, moves)
        return
    while cards:
        stage = AFTER_STOCK if state.phase == PICK_STOCK else BEFORE_STOCK
        add_move(moves, first(cards), only(first(cards)) | only(state.pending), 0, stage)
        cards = rest(cards)


@compiled
def rival_of(state: State) -> int:
    """The rival's next seat."""
    rival = seat_after(state, state.player, 1)
    for steps in range(2, side_count(state)):
        if state.opening_scores[seat_after(state, state.player, steps)] > state.opening_scores[rival]:
            rival = seat_after(state, state.player, steps)
    return rival


@compiled
def present_places(state: State, rival: int) -> Any:
    places, passed = moved(p.nowhere(), state.field, FIELD), state.field
    for seat in range(seat_count(state)):
        is_own = side_of(state, seat) == side_of(state, state.player)
        taker = OWN if is_own else RIVALS + (side_of(state, seat) != side_of(state, rival))
        places = moved(places, state.captures[seat], taker)
        if seat == state.player:
            places = moved(places, state.hands[seat], HAND)
        else:
            places = moved(places, state.hands[seat] & state.shown, KNOWN)
        passed &= -1 if is_own else state.left[seat]
    return moved(places, with_month_mates(passed) & state.field, PASSED)


@inlined
def places_after(now: Any, moves: Any, index: int) -> Any:
    return moved(moved(now, moves.won[index], OWN), moves.laid[index], FIELD)


@inlined
def lying_cards(places: Any) -> int:
    return cards_in(places, FIELD) | cards_in(places, PASSED)


@inlined
def write_cards(places: Any, months: Array, trios: Any, row: Array) -> None:
    for month in range(MONTHS):
        row[FIRST_CODE + month] = months[month, p.month_pattern(places, month)]
    for index in range(len(trios)):
        one, two, three = trios[index]
        pattern = place_of(places, one) * p.PLACES + place_of(places, two)
        row[FIRST_TRIO + index] = pattern * p.PLACES + place_of(places, three)


@compiled
def write_tempo(state: State, places: Any, rival: int, turns: int, stage: int, row: Array) -> None:
    hand, left = cards_in(places, HAND), turns - state.turn - 1
    contested = hand & with_month_mates(cards_in(places, UNSEEN) | cards_in(places, KNOWN))
    matching = contested & with_month_mates(lying_cards(places))
    tempo = min(count(hand & ~contested), MOST_HELD) * 4 + min(count(matching), MOST_HELD)
    tempo = tempo * 4 + min(count(contested & ~matching), MOST_HELD)
    row[TEMPO] = tempo * 6 + min(left // state.players, 5)
    follows, precedes = (
        rival == seat_after(state, state.player, 1),
        state.player == seat_after(state, rival, 1),
    )
    row[TURN] = (left * STAGES + stage) * 3 + (0 if follows else 1 if precedes else 2)


@compiled
def lights_pattern(places: Any) -> int:
    lights = count(cards_in(places, OWN) & DRY_LIGHTS) * 5 + count(cards_in(places, RIVALS) & DRY_LIGHTS)
    lights = lights * 2 + (cards_in(places, OTHERS) & DRY_LIGHTS != 0)
    lights = lights * 4 + min(count(cards_in(places, HAND) & DRY_LIGHTS), MOST_HELD)
    return lights * p.PLACES + place_of(places, RAIN_MAN)


@compiled
def race_pattern(places: Any, cards: int) -> int:
    theirs = max(count(cards_in(places, RIVALS) & cards), count(cards_in(places, OTHERS) & cards))
    pattern = min(count(cards_in(places, OWN) & cards), MOST_WON) * (MOST_WON + 1) + min(theirs, MOST_WON)
    pattern = pattern * (MOST_HELD + 1) + min(count(cards_in(places, HAND) & cards), MOST_HELD)
    return pattern * (MOST_LYING + 1) + min(count(lying_cards(places) & cards), MOST_LYING)


@inlined
def margin(points: int, unit: int) -> int:
    return MOST_MARGIN + min(max((points + unit // 2) // unit, -MOST_MARGIN), MOST_MARGIN)


@compiled
def gain_by(state: State, rules: Rules, action: int, unit: int) -> int:
    """For an action that ends the round, which it settles from public cards alone."""
    after = copy_of(state)
    interface.step(after, rules, action, None)
    before = lead_in_units(state.opening_scores, state.sides, state.player, unit)
    return min(
        max(lead_in_units(after.scores, state.sides, state.player, unit) - before, -GAIN_CAP), GAIN_CAP
    )


@inlined
def finish_row(
    state: State, rules: Rules, moves: Any, index: int, unit: int, first_codes: Array, row: Array
) -> None:
    row[ACTION] = moves.action[index]
    if moves.stage[index] == ENDED:
        row[GAIN] = gain_by(state, rules, moves.action[index], unit)
    for column in range(FIRST_CODE, len(row)):
        row[column] += first_codes[column]
