"""Hachi-hachi's afterstates, which are part of observation version 1. A released layout never changes."""

from typing import Any

from hanafuda_env.core.layouts import Code, Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import ALL_CARDS, count, first, months_with, rest
from hanafuda_env.engine.jit import Array, Rules, State, compiled, inlined
from hanafuda_env.engine.memory import blank
from hanafuda_env.games.common.card_locations import cards_in
from hanafuda_env.games.common.standing import standing_in, write_standing
from hanafuda_env.games.fishing import afterstates as r
from hanafuda_env.games.fishing.points import card_points
from hanafuda_env.games.fishing.sets import sets_total
from hanafuda_env.games.hachihachi import state as h
from hanafuda_env.games.hachihachi.state import STATE
from hanafuda_env.games.hachihachi.teyaku import can_escape, teyaku_kan

MOST_CHAFF, SIZES = 17, 3

_TRIOS = {"poetry_ribbons": "poetry ribbons", "blue_ribbons": "blue ribbons"}
_SHARED, MONTH_CODES, TRIOS = r.shared_codes(_TRIOS, r.captured_in_pairs)
CODEBOOK = Codebook(
    2 * h.HAND_SIZE + 1,
    *_SHARED,
    r.LIGHTS_CODE,
    r.race_code("ribbons"),
    Code("chaff", (MOST_CHAFF + 1) ** 2, "how many are won, and with the best other seat"),
    Code(
        "points", 50 * SIZES * 2, "the seat's card points in fours, the multiplier, and whether it can escape"
    ),
    Code("over_rival", r.MARGINS * SIZES, "card points less the rival's, in fours; the multiplier"),
    Code("over_third", r.MARGINS * SIZES, "the same for the third seat"),
    Code("owed_by_rival", r.MARGINS, "what teyaku and diving add to the lead over the rival"),
    Code("owed_by_third", r.MARGINS, "the same for the third seat, plus what it trailed the rival by"),
    Code(
        "dekiyaku",
        5 * 2 * 2 * 4 * SIZES,
        "the seat's, whether they have just risen, everybody's sage; the multiplier",
    ),
)
COLUMN, FIRST_CODES = CODEBOOK.columns(), CODEBOOK.first_codes()


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: Rules, seat: int) -> tuple[int, int, int]:
    return standing_in(state, seat, h.LEAD_UNIT)


@compiled
def list_moves(state: State, rules: Rules, moves: Any) -> None:
    actions = interface.legal(state, rules)
    r.add_card_moves(state, actions & ALL_CARDS, moves)
    actions &= ~ALL_CARDS
    while actions:
        r.add_move(moves, first(actions), 0, 0, r.CALLED if first(actions) == h.SAGE else r.ENDED)
        actions = rest(actions)


@inlined
def due(state: State, rules: Rules, seat: int, captures: int) -> int:
    """What a seat's teyaku and diving add to its lead over another."""
    dived = rules.diving_and_escape * count(months_with(captures, 4) & state.triplets[seat]) // 4
    return h.SEATS * (teyaku_kan(rules, state.teyaku[seat]) + dived) * rules.kan * state.multiplier


@compiled
def write_own(
    state: State, rules: Rules, places: Any, rival: int, moves: Any, index: int, row: Array
) -> None:
    seat, own, size = state.player, cards_in(places, r.OWN), min(state.multiplier // 2, SIZES - 1)
    third, points, owed = h.SEATS - seat - rival, card_points(own), due(state, rules, state.player, own)
    row[COLUMN.lights], row[COLUMN.ribbons] = r.lights_pattern(places), r.race_pattern(places, h.RIBBONS)
    theirs = max(count(state.captures[rival] & h.CHAFF), count(state.captures[third] & h.CHAFF))
    row[COLUMN.chaff] = min(count(own & h.CHAFF), MOST_CHAFF) * (MOST_CHAFF + 1) + min(theirs, MOST_CHAFF)
    row[COLUMN.points] = (min((points + 3) // 4, 49) * SIZES + size) * 2 + can_escape(state.teyaku[seat])
    row[COLUMN.over_rival] = r.margin(points - state.points[rival], 4) * SIZES + size
    row[COLUMN.over_third] = r.margin(points - state.points[third], 4) * SIZES + size
    row[COLUMN.owed_by_rival] = r.margin(owed - due(state, rules, rival, state.captures[rival]), h.LEAD_UNIT)
    owed += state.scores[rival] - state.scores[third] - due(state, rules, third, state.captures[third])
    row[COLUMN.owed_by_third] = r.margin(owed, 2 * h.LEAD_UNIT)

    kan, has_called = sets_total(rules.sets, own), state.sages[seat] > 0 or moves.action[index] == h.SAGE
    pattern = ((kan > 0) + (kan > 7) + (kan > 12) + (kan > 17)) * 2 + (kan > state.dekiyaku[seat])
    pattern = (pattern * 2 + has_called) * 4 + 2 * (state.sages[rival] > 0) + (state.sages[third] > 0)
    row[COLUMN.dekiyaku] = pattern * SIZES + size


@interface.supplies(interface.afterstates, STATE)
def afterstates(state: State, rules: Rules, out: Array) -> int:
    moves, rival = blank(r.MOVES), r.rival_of(state)
    moves.listed = 0
    list_moves(state, rules, moves)
    now, match = r.present_places(state, rival), interface.standing(state, rules, state.player)
    for index in range(moves.listed):
        places, row = r.places_after(now, moves, index), out[index]
        write_standing(match, row)
        r.write_cards(places, MONTH_CODES, TRIOS, row)
        r.write_tempo(state, places, rival, h.TURNS, moves.stage[index], row)
        write_own(state, rules, places, rival, moves, index, row)
        r.finish_row(state, rules, moves, index, h.LEAD_UNIT, FIRST_CODES, row)
    return moves.listed
