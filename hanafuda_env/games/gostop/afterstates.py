"""Go-Stop's afterstates, which are part of observation version 1. A released layout never changes."""

from typing import Any

from hanafuda_env.cards import from_bits
from hanafuda_env.core.layouts import Code, Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import ALL_CARDS, count, first, only, rest
from hanafuda_env.engine.jit import Array, Rules, State, compiled, inlined
from hanafuda_env.engine.memory import blank
from hanafuda_env.engine.state import seat_count
from hanafuda_env.games.common.card_locations import cards_in, place_of
from hanafuda_env.games.common.standing import standing_in, write_standing
from hanafuda_env.games.fishing import afterstates as r
from hanafuda_env.games.fishing.turns import month_cards
from hanafuda_env.games.gostop import state as g
from hanafuda_env.games.gostop.scoring import card_score, in_role
from hanafuda_env.games.gostop.state import STATE

MOST_JUNK, GAPS = 15, 12

_TRIOS = {
    "godori": ["warbler", "cuckoo", "geese"],
    "poetry_ribbons": "poetry ribbons",
    "grass_ribbons": ["April ribbon", "May ribbon", "July ribbon"],
    "blue_ribbons": "blue ribbons",
}
_SHARED, MONTH_CODES, TRIOS = r.shared_codes(_TRIOS, r.captured_in_pairs, from_bits(g.DOUBLES))
CODEBOOK = Codebook(
    26,
    *_SHARED,
    r.LIGHTS_CODE,
    r.race_code("animals"),
    r.race_code("ribbons"),
    Code("junk", 16 * 16 * 3, "its value for the seat and for the rival; steals that are due"),
    Code("junk_ahead", 16 * 8 * 8, "the seat's junk, that in its hand, and the sake cup's place"),
    Code(
        "gaps",
        GAPS * GAPS * 6,
        "card score beyond the next qualifying one, own and the others' best; turns left",
    ),
    Code("stakes", 20 * 5 * 4, "the seat's card score, goes and doublings"),
    Code("threat", 20 * 3 * 3 * 4, "the others' best card score, most goes and doublings; the carry"),
    Code(
        "extras", 5 * 3 * 3 * 4 * 3, "empty turns; ppeoks, own and others'; whose stacks lie; side payments"
    ),
)
COLUMN, FIRST_CODES = CODEBOOK.columns(), CODEBOOK.first_codes()


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: Rules, seat: int) -> tuple[int, int, int]:
    return standing_in(state, seat, g.LEAD_UNIT)


@compiled
def list_moves(state: State, rules: Rules, moves: Any) -> None:
    """A shake that must be played is a move for each of its cards."""
    actions = interface.legal(state, rules)
    r.add_card_moves(state, actions & ALL_CARDS, moves)
    actions &= ~ALL_CARDS
    while actions:
        action = first(actions)
        actions = rest(actions)
        month = month_cards(action, g.DECLARE) if action >= g.DECLARE else 0
        shaken = 0 if state.field & month or rules.shake_any_time else state.hands[state.player] & month
        if not shaken:
            stage = r.ENDED if action == g.STOP else r.CALLED if action == g.GO else r.BEFORE_STOCK
            r.add_move(moves, action, month * (state.field & month != 0), 0, stage)
        while shaken:
            r.add_move(moves, action, 0, only(first(shaken)), r.BEFORE_STOCK)
            shaken = rest(shaken)


@inlined
def gap(score: int, needs: int) -> int:
    return min(max(score - needs + 8, 0), GAPS - 1)


@inlined
def junk_of(rules: Rules, cards: int) -> int:
    return min(in_role(rules, cards, True)[1], MOST_JUNK)


@compiled
def write_own(
    state: State, rules: Rules, places: Any, rival: int, moves: Any, index: int, row: Array
) -> None:
    seat, action, won = state.player, moves.action[index], moves.won[index]
    own, from_hand = cards_in(places, r.OWN), count(won & state.hands[state.player])
    score, went, junk = card_score(rules, own), action == g.GO, junk_of(rules, own)
    steals = state.steals + (count(won) == 4) + (won & state.stacks[seat] != 0)
    row[COLUMN.lights] = r.lights_pattern(places)
    row[COLUMN.animals], row[COLUMN.ribbons] = (
        r.race_pattern(places, g.ANIMALS),
        r.race_pattern(places, g.RIBBONS),
    )
    row[COLUMN.junk] = (junk * 16 + junk_of(rules, state.captures[rival])) * 3 + min(steals, 2)
    row[COLUMN.junk_ahead] = (junk * 8 + min(junk_of(rules, cards_in(places, r.HAND)), 7)) * 8 + place_of(
        places, g.CUP
    )

    nearest = best = goes = doublings = ppeoks = stacks = 0
    for other in range(seat_count(state)):
        if other != seat:
            nearest, best = (
                max(nearest, gap(state.points[other], state.needs[other])),
                max(best, state.points[other]),
            )
            goes, doublings = max(goes, state.goes[other]), max(doublings, state.doublings[other])
            ppeoks, stacks = max(ppeoks, state.ppeoks[other]), stacks | state.stacks[other]
    left = min((g.turns_of(state.players) - state.turn - 1) // state.players, 5)
    row[COLUMN.gaps] = (gap(score, score + 1 if went else state.needs[seat]) * GAPS + nearest) * 6 + left
    doubles = action >= g.DECLARE and (from_hand != 2 or rules.pair_bombs == g.DOUBLING)
    stakes = min(score, 19) * 5 + min(state.goes[seat] + went, 4)
    row[COLUMN.stakes] = stakes * 4 + min(state.doublings[seat] + doubles, 3)
    threat = (min(best, 19) * 3 + min(goes, 2)) * 3 + min(doublings, 2)
    row[COLUMN.threat] = threat * 4 + (state.carry > 1) + (state.carry > 2) + (state.carry > 4)

    empty_turns = state.empty_turns[seat] + max(from_hand - 1, 0) - (action == g.EMPTY_TURN)
    extras = (min(empty_turns, 4) * 3 + min(state.ppeoks[seat], 2)) * 3 + min(ppeoks, 2)
    extras = extras * 4 + 2 * (state.stacks[seat] & ~won != 0) + (stacks & ~won != 0)
    paid = state.scores[seat] - state.opening_scores[seat]
    row[COLUMN.extras] = extras * 3 + (paid >= 0) + (paid > 0)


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
        r.write_tempo(state, places, rival, g.turns_of(state.players), moves.stage[index], row)
        write_own(state, rules, places, rival, moves, index, row)
        r.finish_row(state, rules, moves, index, g.LEAD_UNIT, FIRST_CODES, row)
    return moves.listed
