"""The codes for the race to stop, and for how the match stands."""

import math
from typing import Any

from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import LEAD_CAP, ROUNDS_CAP
from hanafuda_env.engine.jit import Array, Rules, State, compiled, inlined
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.afterstates.codebook import (
    COLUMN,
    GRADES,
    LEADS,
    MOST_CALLS,
    MOST_TOTAL,
    TOP_GRADE,
    pair,
    put,
)
from hanafuda_env.games.koikoi.scoring import round_month, stop_points, yaku_total
from hanafuda_env.games.koikoi.state import STATE, opponent


@inlined
def grade(lead: float) -> Any:
    size = GRADES[min(int(abs(lead) + 0.5), len(GRADES) - 1)]
    return TOP_GRADE + (size if lead > 0 else -size)


@inlined
def shortened(rules: Rules, lead: float, rounds: int) -> tuple[float, int]:
    """A long match stands as would a shorter one with a smaller lead, unless a lead can end it."""
    if rounds > ROUNDS_CAP and not (rules.end_at_zero and rules.loser_pays):
        lead *= math.sqrt(ROUNDS_CAP / rounds)
    return lead, min(rounds, ROUNDS_CAP)


@inlined
def lead_of(state: State, seat: int) -> int:
    return state.scores[seat] - state.scores[opponent(seat)]


@inlined
def pace(lead: float, rounds: int) -> Any:
    return grade(2 * lead / math.sqrt(rounds)) if rounds else LEADS + (lead >= 0) + (lead > 0)


@compiled
def pace_after_stop(state: State, rules: Rules, winner: int, total: int, calls: int, others: int) -> Any:
    points = stop_points(rules, total, calls, others, winner, None)
    lead = lead_of(state, state.player) / (1 + rules.loser_pays) + (
        points if winner == state.player else -points
    )
    ruined = rules.end_at_zero and state.scores[opponent(winner)] <= points * rules.loser_pays
    return pace(*shortened(rules, lead, 0 if ruined else state.rounds - state.round - 1))


@interface.supplies(interface.standing, STATE)
def standing(state: State, rules: Rules, seat: int) -> tuple[int, int, int]:
    lead, rounds = shortened(rules, float(lead_of(state, seat)), state.rounds - state.round)
    return min(max(round(lead), -LEAD_CAP), LEAD_CAP), rounds, int(state.dealer == seat)


@compiled
def write_standing(state: State, rules: Rules, row: Array) -> None:
    lead, rounds, deals = interface.standing(state, rules, state.player)
    row[COLUMN.lead], row[COLUMN.rounds], row[COLUMN.deals], row[COLUMN.gain] = lead, rounds, deals, 0
    points = lead / (1 + rules.loser_pays)
    put(row, COLUMN.pace, pace(points, rounds))
    put(row, COLUMN.ending, rounds - 1 if rounds > 1 else ROUNDS_CAP + grade(points))


@compiled
def write_race(state: State, rules: Rules, own: int, called: bool, row: Array) -> None:
    """The yaku totals, and what either side's next stop would do to the match."""
    seat, other = state.player, opponent(state.player)
    calls, others = state.calls[seat] + called, state.calls[other]
    total = yaku_total(rules, own, calls, round_month(state))
    rose = not called and total > state.totals[seat]
    put(row, COLUMN.turn, 4 * state.turn + 2 * (state.phase < k.PICK_STOCK) + rose)
    put(row, COLUMN.calls, pair(calls, others, MOST_CALLS))
    put(row, COLUMN.totals, pair(total, state.totals[other], MOST_TOTAL))
    own_stop = pace_after_stop(state, rules, seat, total + (not rose), calls, others)
    put(row, COLUMN.pace_after_stop, 2 * own_stop + rose)
    other_stop = pace_after_stop(state, rules, other, state.totals[other] + 1, others, calls)
    put(row, COLUMN.pace_after_opponent_stop, other_stop)
