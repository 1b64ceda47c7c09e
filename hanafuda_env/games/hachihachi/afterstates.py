"""Hachi-hachi's afterstates, which are part of observation version 1 and so never change.

An afterstate is the position once a play or a pick has made its capture, before the next stock card shows, or
once sage is called. Shoubu and a cancel end the round, so their rows also state what they gain.
fishing/afterstates has the codes for where the cards lie. Hachi-hachi adds each thing that a round pays for:
chaff, card points, teyaku and dekiyaku. The *third* seat is the one that is neither the mover nor its rival.
"""

from typing import Any

from hanafuda_env.core.layouts import Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import ALL_CARDS, count, first, months_with, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, inlined
from hanafuda_env.games.common.card_locations import MONTH_SIZE, cards_in
from hanafuda_env.games.common.digits import FLAG, Digit, Digits, above, up_to
from hanafuda_env.games.common.standing import standing_in_units
from hanafuda_env.games.fishing.afterstates.codes import (
    LIGHTS_CODE,
    MARGIN_DIGITS,
    kind_code,
    kind_pattern,
    lights_pattern,
    margin_pattern,
    shared_codes,
    write_tempo_and_turn,
)
from hanafuda_env.games.fishing.afterstates.moves import END_OF_ROUND, NEXT_TURN, add_card_moves, add_move
from hanafuda_env.games.fishing.afterstates.places import WON, captured_in_pairs
from hanafuda_env.games.fishing.afterstates.rows import supply_afterstates
from hanafuda_env.games.fishing.scoring import card_points, sets_total
from hanafuda_env.games.hachihachi.state import (
    CHAFF,
    HAND_SIZE,
    LEAD_UNIT,
    RIBBONS,
    SAGE,
    SEATS,
    STATE,
    TURNS,
)
from hanafuda_env.games.hachihachi.teyaku import can_escape, teyaku_kan

POINTS_UNIT = 4  # card points are counted in fours
MULTIPLIER = above(1, 2)  # a small field, a large one, or a grand one and beyond

CHAFF_DIGITS = Digits(won=up_to(17), by_best_opponent=up_to(17))
POINTS_DIGITS = Digits(fours=up_to(49), multiplier=MULTIPLIER, can_escape=FLAG)
OVER_DIGITS = Digits(margin=Digit(MARGIN_DIGITS.patterns), multiplier=MULTIPLIER)
DEKIYAKU_DIGITS = Digits(
    kan=above(0, 7, 12, 17),
    just_rose=FLAG,
    own_sage=FLAG,
    rival_sage=FLAG,
    third_sage=FLAG,
    multiplier=MULTIPLIER,
)

_SHARED = shared_codes(
    three_card_yaku={"poetry_ribbons": "poetry ribbons", "blue_ribbons": "blue ribbons"},
    is_possible=captured_in_pairs,
)
CODEBOOK = Codebook(
    2 * HAND_SIZE + 1,  # two picks for each card in the hand, and a cancel
    *_SHARED.codes,
    LIGHTS_CODE,
    kind_code("ribbons"),
    CHAFF_DIGITS.code("chaff", "how many are won, and with the best other seat"),
    POINTS_DIGITS.code(
        "points",
        "the seat's card points in fours, the multiplier, and whether it can escape",
    ),
    OVER_DIGITS.code("over_rival", "card points less the rival's, in fours; the multiplier"),
    OVER_DIGITS.code("over_third", "the same for the third seat"),
    MARGIN_DIGITS.code("owed_by_rival", "what teyaku and diving add to the lead over the rival"),
    MARGIN_DIGITS.code(
        "owed_by_third",
        "the same for the third seat, plus what it trailed the rival by",
    ),
    DEKIYAKU_DIGITS.code(
        "dekiyaku",
        "the seat's, whether they have just risen, everybody's sage; the multiplier",
    ),
)
COLUMN = CODEBOOK.columns()


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: CompiledRules, seat: int) -> tuple[int, int, int]:
    return standing_in_units(state, seat, LEAD_UNIT)


@compiled
def list_moves(state: State, rules: CompiledRules, moves: Any) -> None:
    actions = interface.legal(state, rules)
    add_card_moves(state, actions & ALL_CARDS, moves)
    calls = actions & ~ALL_CARDS
    while calls:
        add_move(moves, first(calls), 0, 0, NEXT_TURN if first(calls) == SAGE else END_OF_ROUND)
        calls = rest(calls)


@inlined
def owed_to(state: State, rules: CompiledRules, seat: int, captures: int) -> int:
    """What a seat's teyaku and diving add to its lead over another, who pays once while it collects twice."""
    dives = rules.diving_and_escape * count(months_with(captures, 4) & state.triplets[seat]) // MONTH_SIZE
    return SEATS * (teyaku_kan(rules, state.teyaku[seat]) + dives) * rules.kan * state.multiplier


@compiled
def write_patterns(
    state: State, rules: CompiledRules, places: Any, move: Any, rival: int, row: Array
) -> None:
    seat, won, multiplier = state.player, cards_in(places, WON), state.multiplier
    third = SEATS - seat - rival  # the seats 0, 1 and 2 add up to 3
    write_tempo_and_turn(state, places, move, rival, TURNS - state.turn - 1, row)
    row[COLUMN.lights] = lights_pattern(places)
    row[COLUMN.ribbons] = kind_pattern(places, RIBBONS)
    row[COLUMN.chaff] = CHAFF_DIGITS.pack(
        won=count(won & CHAFF),
        by_best_opponent=max(count(state.captures[rival] & CHAFF), count(state.captures[third] & CHAFF)),
    )

    points = card_points(won)
    row[COLUMN.points] = POINTS_DIGITS.pack(
        fours=(points + POINTS_UNIT - 1) // POINTS_UNIT,
        multiplier=multiplier,
        can_escape=can_escape(state.teyaku[seat]),
    )
    over_rival = margin_pattern(points - state.points[rival], POINTS_UNIT)
    over_third = margin_pattern(points - state.points[third], POINTS_UNIT)
    row[COLUMN.over_rival] = OVER_DIGITS.pack(margin=over_rival, multiplier=multiplier)
    row[COLUMN.over_third] = OVER_DIGITS.pack(margin=over_third, multiplier=multiplier)

    owed = owed_to(state, rules, seat, won)
    by_rival = owed - owed_to(state, rules, rival, state.captures[rival])
    by_third = owed - owed_to(state, rules, third, state.captures[third])
    third_trails = state.scores[rival] - state.scores[third]
    row[COLUMN.owed_by_rival] = margin_pattern(by_rival, LEAD_UNIT)
    row[COLUMN.owed_by_third] = margin_pattern(by_third + third_trails, 2 * LEAD_UNIT)

    kan = sets_total(rules.sets, won)
    row[COLUMN.dekiyaku] = DEKIYAKU_DIGITS.pack(
        kan=kan,
        just_rose=kan > state.dekiyaku[seat],
        own_sage=state.sages[seat] > 0 or move.action == SAGE,
        rival_sage=state.sages[rival] > 0,
        third_sage=state.sages[third] > 0,
        multiplier=multiplier,
    )


supply_afterstates(STATE, CODEBOOK, _SHARED, LEAD_UNIT, list_moves, write_patterns)
