"""Sakura's afterstates, which are part of observation version 1 and so never change.

An afterstate is the position once a play, a pick or a hiki has made its capture, before the next stock card
shows. The wild gaji has one for each field card that it could go for, as if nobody blocked it.
fishing/afterstates has the codes for where the cards lie. Sakura adds the gaji, its claim, and the points.
"""

from typing import Any

from hanafuda_env.cards import card
from hanafuda_env.core.layouts import Code, Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import MONTHS, count, first, has, month_mates, month_of, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled
from hanafuda_env.engine.state import side_count, side_of
from hanafuda_env.games.common.card_locations import PLACE, cards_in, place_of
from hanafuda_env.games.common.digits import FLAG, Digit, Digits, up_to
from hanafuda_env.games.common.standing import standing_in_units
from hanafuda_env.games.fishing.afterstates.codes import (
    MARGIN_DIGITS,
    MAX_MARGIN,
    margin_pattern,
    shared_codes,
    write_tempo_and_turn,
)
from hanafuda_env.games.fishing.afterstates.moves import (
    END_OF_TURN,
    MAX_MOVES,
    STOCK_CARD,
    add_card_moves,
    add_move,
)
from hanafuda_env.games.fishing.afterstates.places import HAND, SHOWN, UNSEEN, WON, field_cards
from hanafuda_env.games.fishing.afterstates.rows import supply_afterstates
from hanafuda_env.games.fishing.matching import pile_of
from hanafuda_env.games.fishing.play import month_cards
from hanafuda_env.games.fishing.scoring import sets_total
from hanafuda_env.games.fishing.state import PLAY
from hanafuda_env.games.sakura.play import makes_hiki
from hanafuda_env.games.sakura.state import (
    GAJI,
    HIKI,
    LEAD_UNIT,
    STATE,
    WILD_HAND,
    WILD_STOCK,
    card_points,
    turns_of,
)

GAJI_DIGITS = Digits(place=PLACE, own_turns_left=up_to(8))

# The two codes of a claim have NO_CLAIM first, and then the patterns of their digits.
NO_CLAIM, FIRST_CLAIM = range(2)
CLAIM_DIGITS = Digits(is_own=FLAG, month=Digit(MONTHS), on_field=up_to(2))
CLAIM_POINTS_DIGITS = Digits(is_own=FLAG, on_field=up_to(7), to_come=up_to(7))  # in LEAD_UNITs

_SHARED = shared_codes(
    three_card_yaku={
        "drinking": ["curtain", "moon", "sake cup"],
        "spring": ["crane", "warbler", "curtain"],
        "poetry_ribbons": "poetry ribbons",
        "blue_ribbons": "blue ribbons",
        "grass_ribbons": ["April ribbon", "May ribbon", "July ribbon"],
        "blue_month_animals": ["butterflies", "sake cup", "deer"],
        "grass_month_animals": ["cuckoo", "bridge", "boar"],
        "boar_geese_deer": ["boar", "geese", "deer"],
    },
    is_possible=lambda places: (places != SHOWN).all(axis=1),
    special_plains=[card("coloured plain")],
)
CODEBOOK = Codebook(
    MAX_MOVES,
    *_SHARED.codes,
    GAJI_DIGITS.code("gaji", "its place, and the seat's turns left"),
    Code(
        "claim",
        FIRST_CLAIM + CLAIM_DIGITS.patterns,
        "whose it is, its month, and how many of that lie on the field",
    ),
    Code(
        "claim_points",
        FIRST_CLAIM + CLAIM_POINTS_DIGITS.patterns,
        "whose it is, and its month's points on the field and still to come",
    ),
    MARGIN_DIGITS.code("over_rival", "this round's card points and yaku less the rival's, in fives"),
    MARGIN_DIGITS.code(
        "over_others",
        "the same for the best other side, plus what it trailed the rival by",
    ),
)
COLUMN = CODEBOOK.columns()


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: CompiledRules, seat: int) -> tuple[int, int, int]:
    return standing_in_units(state, seat, LEAD_UNIT)


@compiled
def add_gaji_moves(state: State, moves: Any) -> None:
    """A move for each field card. Three cards of the gaji's own month are taken together."""
    targets, own_month = state.field, state.field & month_mates(GAJI)
    next_step = END_OF_TURN if state.phase == WILD_STOCK else STOCK_CARD
    while targets:
        target = first(targets)
        targets = rest(targets)
        taken = own_month if has(own_month, target) and count(own_month) == 3 else only(target)
        add_move(moves, GAJI if state.phase == PLAY else target, only(GAJI) | taken, 0, next_step)


@compiled
def list_moves(state: State, rules: CompiledRules, moves: Any) -> None:
    if state.phase == WILD_HAND or state.phase == WILD_STOCK:
        add_gaji_moves(state, moves)
        return
    actions = interface.legal(state, rules)
    while actions:
        action = first(actions)
        actions = rest(actions)
        if action >= HIKI:
            add_move(moves, action, month_cards(action, HIKI), 0, STOCK_CARD)
        elif state.phase == PLAY and action == GAJI and state.field:
            add_gaji_moves(state, moves)
        elif state.phase == PLAY and makes_hiki(state, rules, action):
            add_move(moves, action, month_mates(action), 0, STOCK_CARD)
        else:
            add_card_moves(state, only(action), moves)


@compiled
def write_claim(state: State, places: Any, move: Any, row: Array) -> None:
    """The claim that stands, or the one that this move makes by taking another month with the gaji."""
    if has(move.won, GAJI) and move.won & ~month_mates(GAJI):
        claim, is_own = month_mates(first(move.won & ~only(GAJI))), True
    elif state.claim:
        claim, is_own = state.claim, side_of(state, state.claimant) == side_of(state, state.player)
    else:
        row[COLUMN.claim] = row[COLUMN.claim_points] = NO_CLAIM
        return
    on_field = claim & field_cards(places)
    to_come = claim & (cards_in(places, UNSEEN) | cards_in(places, HAND))
    row[COLUMN.claim] = FIRST_CLAIM + CLAIM_DIGITS.pack(
        is_own=is_own, month=month_of(first(claim)), on_field=count(on_field)
    )
    row[COLUMN.claim_points] = FIRST_CLAIM + CLAIM_POINTS_DIGITS.pack(
        is_own=is_own, on_field=card_points(on_field) // LEAD_UNIT, to_come=card_points(to_come) // LEAD_UNIT
    )


@compiled
def write_patterns(
    state: State, rules: CompiledRules, places: Any, move: Any, rival: int, row: Array
) -> None:
    turns_left = turns_of(rules, state.players) - state.turn - 1
    write_tempo_and_turn(state, places, move, rival, turns_left, row)
    row[COLUMN.gaji] = GAJI_DIGITS.pack(
        place=place_of(places, GAJI), own_turns_left=turns_left // state.players
    )
    write_claim(state, places, move, row)

    won = cards_in(places, WON)
    points = card_points(won) + sets_total(rules.sets, won)
    over_others = LEAD_UNIT * MAX_MARGIN  # it stays so where the rival is the only other side
    for side in range(side_count(state)):
        if side == side_of(state, state.player):
            continue
        over_side = points - state.points[side] - sets_total(rules.sets, pile_of(state, side))
        if side == side_of(state, rival):
            row[COLUMN.over_rival] = margin_pattern(over_side, LEAD_UNIT)
        else:
            over_others = min(over_others, over_side + state.scores[rival] - state.scores[side])
    row[COLUMN.over_others] = margin_pattern(over_others, LEAD_UNIT)


supply_afterstates(STATE, CODEBOOK, _SHARED, LEAD_UNIT, list_moves, write_patterns)
