"""Sakura's afterstates, which are part of observation version 1. A released layout never changes."""

from typing import Any

from hanafuda_env.cards import card
from hanafuda_env.core.layouts import Code, Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import MONTHS, count, first, has, month_mates, month_of, only, rest
from hanafuda_env.engine.jit import Array, Rules, State, compiled
from hanafuda_env.engine.memory import blank
from hanafuda_env.engine.state import side_count, side_of
from hanafuda_env.games.common.card_locations import cards_in, place_of
from hanafuda_env.games.common.standing import standing_in, write_standing
from hanafuda_env.games.fishing import afterstates as r
from hanafuda_env.games.fishing import turns as t
from hanafuda_env.games.fishing.matching import pile_of
from hanafuda_env.games.fishing.sets import sets_total
from hanafuda_env.games.sakura import state as s
from hanafuda_env.games.sakura.play import makes_hiki
from hanafuda_env.games.sakura.state import GAJI, STATE

_TRIOS = {
    "drinking": ["curtain", "moon", "sake cup"],
    "spring": ["crane", "warbler", "curtain"],
    "poetry_ribbons": "poetry ribbons",
    "blue_ribbons": "blue ribbons",
    "grass_ribbons": ["April ribbon", "May ribbon", "July ribbon"],
    "blue_month_animals": ["butterflies", "sake cup", "deer"],
    "grass_month_animals": ["cuckoo", "bridge", "boar"],
    "boar_geese_deer": ["boar", "geese", "deer"],
}
_SHARED, MONTH_CODES, TRIOS = r.shared_codes(
    _TRIOS, lambda places: (places != r.KNOWN).all(axis=1), [card("coloured plain")]
)
CODEBOOK = Codebook(
    r.MOST_MOVES,
    *_SHARED,
    Code("gaji", 8 * 9, "its place, and the seat's turns left"),
    Code("claim", 1 + 2 * MONTHS * 3, "whose it is, its month, and how many of that lie on the field"),
    Code("claim_points", 1 + 2 * 8 * 8, "whose it is, and its month's points on the field and still to come"),
    Code("over_rival", r.MARGINS, "this round's card points and yaku less the rival's, in fives"),
    Code("over_others", r.MARGINS, "the same for the best other side, plus what it trailed the rival by"),
)
COLUMN, FIRST_CODES = CODEBOOK.columns(), CODEBOOK.first_codes()


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: Rules, seat: int) -> tuple[int, int, int]:
    return standing_in(state, seat, s.LEAD_UNIT)


@compiled
def add_aims(state: State, moves: Any) -> None:
    """A move for each target, as if nobody blocked it."""
    targets, stage = state.field, r.AFTER_STOCK if state.phase == s.WILD_STOCK else r.BEFORE_STOCK
    while targets:
        target, willows = first(targets), state.field & month_mates(GAJI)
        targets = rest(targets)
        taken = willows if has(willows, target) and count(willows) == 3 else only(target)
        r.add_move(moves, GAJI if state.phase == t.PLAY else target, only(GAJI) | taken, 0, stage)


@compiled
def list_moves(state: State, rules: Rules, moves: Any) -> None:
    actions = interface.legal(state, rules)
    if state.phase == s.WILD_HAND or state.phase == s.WILD_STOCK:
        add_aims(state, moves)
        return
    while actions:
        action = first(actions)
        actions = rest(actions)
        if action >= s.HIKI:
            r.add_move(moves, action, t.month_cards(action, s.HIKI), 0, r.BEFORE_STOCK)
        elif state.phase == t.PLAY and action == GAJI and state.field:
            add_aims(state, moves)
        elif state.phase == t.PLAY and makes_hiki(state, rules, action):
            r.add_move(moves, action, month_mates(action), 0, r.BEFORE_STOCK)
        else:
            r.add_card_moves(state, only(action), moves)


@compiled
def write_claim(state: State, places: Any, won: int, row: Array) -> None:
    claim, is_own = (
        state.claim,
        state.claim != 0 and side_of(state, state.claimant) == side_of(state, state.player),
    )
    if has(won, GAJI) and won & ~month_mates(GAJI):
        claim, is_own = month_mates(first(won & ~only(GAJI))), True
    row[COLUMN.claim] = row[COLUMN.claim_points] = 0
    if claim:
        lying, coming = (
            claim & r.lying_cards(places),
            claim & (cards_in(places, r.UNSEEN) | cards_in(places, r.HAND)),
        )
        row[COLUMN.claim] = 1 + (is_own * MONTHS + month_of(first(claim))) * 3 + min(count(lying), 2)
        row[COLUMN.claim_points] = (
            1 + (is_own * 8 + s.card_points(lying) // 5) * 8 + s.card_points(coming) // 5
        )


@compiled
def write_own(
    state: State, rules: Rules, places: Any, rival: int, moves: Any, index: int, row: Array
) -> None:
    left = (s.turns_of(rules, state.players) - state.turn - 1) // state.players
    row[COLUMN.gaji] = place_of(places, GAJI) * 9 + min(left, 8)
    write_claim(state, places, moves.won[index], row)
    own = cards_in(places, r.OWN)
    points, over_others = s.card_points(own) + sets_total(rules.sets, own), s.LEAD_UNIT * r.MOST_MARGIN
    for side in range(side_count(state)):
        if side == side_of(state, state.player):
            continue
        over = points - state.points[side] - sets_total(rules.sets, pile_of(state, side))
        if side == side_of(state, rival):
            row[COLUMN.over_rival] = r.margin(over, s.LEAD_UNIT)
        else:
            over_others = min(over_others, over + state.scores[rival] - state.scores[side])
    row[COLUMN.over_others] = r.margin(over_others, s.LEAD_UNIT)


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
        r.write_tempo(state, places, rival, s.turns_of(rules, state.players), moves.stage[index], row)
        write_own(state, rules, places, rival, moves, index, row)
        r.finish_row(state, rules, moves, index, s.LEAD_UNIT, FIRST_CODES, row)
    return moves.listed
