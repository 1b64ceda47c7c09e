"""How a match of any number of seats stands.

A seat's *standing* is its lead, the rounds to play and whether it dealt, as afterstates state them. Its
*prospects* are the bots' estimate of its chance of winning the match.
"""

import math

from hanafuda_env.engine.afterstates import DEALS, GAIN, LEAD, LEAD_CAP, ROUNDS, ROUNDS_CAP, lead_in_units
from hanafuda_env.engine.bits import count, has
from hanafuda_env.engine.jit import Array, State, compiled
from hanafuda_env.engine.match import leaders
from hanafuda_env.engine.memory import copy_of
from hanafuda_env.engine.state import MATCH_OVER, PLAYING, ROUND_OVER, seat_count, side_count, side_of

MARGIN_WEIGHT = 0.02  # keeps a bot playing for points once the match is as good as decided


@compiled
def standing_in_units(state: State, seat: int, unit: int) -> tuple[int, int, int]:
    """For `interface.standing`, with `unit` points of the lead counted as one.

    Map a match of more than 12 rounds to 12, scaling the lead by sqrt(12 / rounds).
    """
    rounds = state.rounds - state.round
    scale = math.sqrt(min(1, ROUNDS_CAP / rounds))
    lead = round(lead_in_units(state.opening_scores, state.sides, seat, unit) * scale)
    return min(max(lead, -LEAD_CAP), LEAD_CAP), min(rounds, ROUNDS_CAP), int(state.dealer == seat)


@compiled
def write_standing(standing: tuple[int, int, int], row: Array) -> None:
    """Begin an afterstate's row, with the gain of an action that does not end the round."""
    row[LEAD], row[ROUNDS], row[DEALS] = standing
    row[GAIN] = 0


@compiled
def prospects(state: State, seat: int, spread: float) -> float:
    """The chance of winning the match, from the scores alone, plus a small term for the size of the lead.

    `spread` is the lead that makes a seat e times as likely as another to win, with one round to play.
    """
    lead = lead_in_units(state.scores, state.sides, seat, 1)
    margin = MARGIN_WEIGHT * lead / (abs(lead) + 2 * spread)
    rounds_left = state.rounds - state.round - (state.status != PLAYING)
    if rounds_left == 0 or state.status == MATCH_OVER:
        return margin + has(leaders(state), side_of(state, seat)) / count(leaders(state))
    odds = 0.0
    for other in range(side_count(state)):
        odds += math.exp((state.scores[other] - state.scores[seat]) / (spread * math.sqrt(rounds_left)))
    return margin + 1 / odds


@compiled
def prospects_after(state: State, winner: int, each: float, spread: float) -> float:
    """The mover's prospects if the round ends with every other seat paying `each` to the winner."""
    after = copy_of(state)
    after.status = ROUND_OVER
    for seat in range(seat_count(state)):
        after.scores[seat] += round(each) * (state.players - 1 if seat == winner else -1)
    return prospects(after, state.player, spread)
