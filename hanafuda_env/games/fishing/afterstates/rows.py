"""A decision's afterstates, row by row, for a game whose state comes from `fishing.state.state_dtype`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hanafuda_env.core.layouts import Codebook
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import ACTION, FIRST_CODE, GAIN, GAIN_CAP, lead_in_units
from hanafuda_env.engine.bits import MONTHS
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled
from hanafuda_env.engine.memory import blank, copy_of
from hanafuda_env.games.common.card_locations import THREE_CARD_DIGITS, arrangement_of, moved, place_of
from hanafuda_env.games.common.standing import write_standing
from hanafuda_env.games.fishing.afterstates.codes import FIRST_YAKU, SharedCodes
from hanafuda_env.games.fishing.afterstates.moves import END_OF_ROUND, MOVES
from hanafuda_env.games.fishing.afterstates.places import FIELD, WON, places_before_move, rival_of


@compiled
def gain_by_ending(state: State, rules: CompiledRules, action: int, lead_unit: int) -> int:
    """What an action that ends the round adds to the lead. Only public cards decide that."""
    after = copy_of(state)
    interface.step(after, rules, action, None)
    gain = lead_in_units(after.scores, state.sides, state.player, lead_unit)
    gain -= lead_in_units(state.opening_scores, state.sides, state.player, lead_unit)
    return min(max(gain, -GAIN_CAP), GAIN_CAP)


def supply_afterstates(
    dtype: np.dtype[np.void],
    codebook: Codebook,
    shared: SharedCodes,
    lead_unit: int,
    list_moves: Callable[[State, CompiledRules, Any], None],
    write_patterns: Callable[[State, CompiledRules, Any, Any, int, Array], None],
) -> None:
    """Supply `interface.afterstates` for the game whose states have `dtype`, from two compiled functions.

    `list_moves(state, rules, moves)` adds the moves in the order of their actions.
    `write_patterns(state, rules, places, move, rival, row)` is given the places after a move. It calls
    `write_tempo_and_turn`, and writes a pattern in each of the game's own columns.
    """
    first_codes, month_patterns, cards_of_yaku = (
        codebook.first_codes(),
        shared.month_patterns,
        shared.cards_of_yaku,
    )

    def afterstates(state: State, rules: CompiledRules, out: Array) -> int:
        moves, rival = blank(MOVES), rival_of(state)
        moves.how_many = 0
        list_moves(state, rules, moves)
        before, standing = places_before_move(state, rival), interface.standing(state, rules, state.player)
        for index in range(moves.how_many):
            move, row = moves.listed[index], out[index]
            row[ACTION] = move.action
            write_standing(standing, row)
            if move.next_step == END_OF_ROUND:
                row[GAIN] = gain_by_ending(state, rules, move.action, lead_unit)

            places = moved(moved(before, move.won, WON), move.laid, FIELD)
            for month in range(MONTHS):
                row[FIRST_CODE + month] = month_patterns[month, arrangement_of(places, month)]
            for yaku in range(len(cards_of_yaku)):
                one, two, three = cards_of_yaku[yaku]
                row[FIRST_YAKU + yaku] = THREE_CARD_DIGITS.pack(
                    place_of(places, one), place_of(places, two), place_of(places, three)
                )
            write_patterns(state, rules, places, move, rival, row)
            for column in range(FIRST_CODE, len(row)):  # from patterns to codes
                row[column] += first_codes[column]
        return moves.how_many

    interface.supplies(interface.afterstates, dtype)(afterstates)
