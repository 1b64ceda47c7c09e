"""The codes for how the match stands, and for what a stop by either seat would do to it."""

import math
from typing import Any

from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import LEAD_CAP, ROUNDS_CAP
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, inlined
from hanafuda_env.games.koikoi.afterstates.codebook import (
    BAND_OF_SIZE,
    CALLS_DIGITS,
    COLUMN,
    LEVEL,
    MATCH_DRAWN,
    MATCH_LOST,
    MATCH_WON,
    OWN_STOP_DIGITS,
    TOTALS_DIGITS,
    TURN_DIGITS,
    write_code,
)
from hanafuda_env.games.koikoi.scoring import field_multiplier, stop_points
from hanafuda_env.games.koikoi.state import PICK_STOCK, STATE, opponent


@inlined
def lead_of(state: State, seat: int) -> int:
    return state.scores[seat] - state.scores[opponent(seat)]


@inlined
def band_of(lead: float) -> Any:
    from_level = BAND_OF_SIZE[min(int(abs(lead) + 0.5), len(BAND_OF_SIZE) - 1)]
    return LEVEL + (from_level if lead > 0 else -from_level)


@inlined
def pace_of(lead: float, rounds: int) -> Any:
    if rounds == 0:
        return MATCH_WON if lead > 0 else MATCH_LOST if lead < 0 else MATCH_DRAWN
    return band_of(2 * lead / math.sqrt(rounds))


@inlined
def with_rounds_capped(rules: CompiledRules, lead: float, rounds: int) -> tuple[float, int]:
    """Map a match of more than 12 rounds to 12, scaling the lead by sqrt(12 / rounds).

    The lead stays as it is where a certain lead ends the match.
    """
    if rounds > ROUNDS_CAP and not (rules.end_at_zero and rules.loser_pays):
        lead *= math.sqrt(ROUNDS_CAP / rounds)
    return lead, min(rounds, ROUNDS_CAP)


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: CompiledRules, seat: int) -> tuple[int, int, int]:
    lead, rounds = with_rounds_capped(rules, float(lead_of(state, seat)), state.rounds - state.round)
    return min(max(round(lead), -LEAD_CAP), LEAD_CAP), rounds, int(state.dealer == seat)


@compiled
def write_standing(state: State, rules: CompiledRules, row: Array) -> None:
    lead, rounds, deals = interface.standing(state, rules, state.player)
    row[COLUMN.lead], row[COLUMN.rounds], row[COLUMN.deals], row[COLUMN.gain] = lead, rounds, deals, 0
    points_ahead = lead / (1 + rules.loser_pays)  # a point that the loser pays moves the lead by two
    write_code(row, COLUMN.pace, pace_of(points_ahead, rounds))
    write_code(row, COLUMN.ending, rounds - 1 if rounds > 1 else ROUNDS_CAP + band_of(points_ahead))


@compiled
def pace_after_stop(
    state: State, rules: CompiledRules, winner: int, total: int, calls: int, loser_calls: int
) -> Any:
    """The mover's pace if `winner` stops with this yaku total."""
    points = stop_points(rules, total, calls, loser_calls, field_multiplier(state), winner, None)
    points_ahead = lead_of(state, state.player) / (1 + rules.loser_pays)
    points_ahead += points if winner == state.player else -points
    ends_match = rules.end_at_zero and state.scores[opponent(winner)] <= points * rules.loser_pays
    rounds_left = 0 if ends_match else state.rounds - state.round - 1
    return pace_of(*with_rounds_capped(rules, points_ahead, rounds_left))


@compiled
def write_stakes(state: State, rules: CompiledRules, total: int, calls_koikoi: bool, row: Array) -> None:
    """The turn, the calls, the yaku totals, and the pace after each seat's smallest possible stop."""
    seat, other = state.player, opponent(state.player)
    calls, other_calls = state.calls[seat] + calls_koikoi, state.calls[other]
    other_total = state.totals[other]
    total_rose = not calls_koikoi and total > state.totals[seat]
    turn = TURN_DIGITS.pack(turn=state.turn, before_stock=state.phase < PICK_STOCK, total_rose=total_rose)
    write_code(row, COLUMN.turn, turn)
    write_code(row, COLUMN.calls, CALLS_DIGITS.pack(own=calls, opponent=other_calls))
    write_code(row, COLUMN.totals, TOTALS_DIGITS.pack(own=total, opponent=other_total))

    # A seat may stop only once its total has risen, which is by a point at least.
    pace = pace_after_stop(state, rules, seat, total + (not total_rose), calls, other_calls)
    write_code(row, COLUMN.pace_after_stop, OWN_STOP_DIGITS.pack(pace=pace, can_stop=total_rose))
    pace = pace_after_stop(state, rules, other, other_total + 1, other_calls, calls)
    write_code(row, COLUMN.pace_after_opponent_stop, pace)
