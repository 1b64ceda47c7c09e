"""The bots' estimate of the chance of winning a Koi-Koi match, from the lead and the rounds left."""

import math

from hanafuda_env.engine.jit import CompiledRules, State, compiled
from hanafuda_env.engine.state import NOBODY
from hanafuda_env.games.common.standing import MARGIN_WEIGHT
from hanafuda_env.games.koikoi.scoring import field_multiplier, stop_points, winner_by_yaku
from hanafuda_env.games.koikoi.state import opponent

LOGISTIC_AS_NORMAL = 1.7
DEALER_EDGE = 0.12  # what dealing the next round is worth, in a round's spread


@compiled
def round_spread(rules: CompiledRules) -> float:
    """About how far one round moves the lead: the mean of a small, a usual and a big stop."""
    usual = rules.usual_yaku
    small = stop_points(rules, 1 + usual // 8, 0, 0, 1, 0, None)
    big = stop_points(rules, 2 * usual, 1, 0, 1, 0, None)
    mean = max(
        1.0, (small + stop_points(rules, usual, 0, 0, 1, 0, None) + big) / 3
    )  # min_points may void all
    return 2 * mean if rules.loser_pays else mean


@compiled
def prospects(rules: CompiledRules, lead: float, rounds_left: int, deals_next: float) -> float:
    """The chance of winning the match, and a trace of the margin. `deals_next` runs from -1 to 1."""
    spread = round_spread(rules)
    margin = MARGIN_WEIGHT * lead / (abs(lead) + 2 * spread)
    if rounds_left == 0:
        return margin + (0.5 if lead == 0 else 1.0 if lead > 0 else 0.0)
    deviations = (lead / spread + DEALER_EDGE * deals_next) / math.sqrt(rounds_left)
    return margin + 1 / (1 + math.exp(-LOGISTIC_AS_NORMAL * deviations))


@compiled
def if_round_goes_to(state: State, rules: CompiledRules, seat: int, winner: int, points: float) -> float:
    """A seat's prospects if `winner` scores `points` for this round."""
    loser = opponent(winner)
    left = state.scores[loser] - (points if rules.loser_pays else 0.0)
    lead = state.scores[winner] + points - left
    rounds_left = 0 if rules.end_at_zero and left <= 0 else state.rounds - state.round - 1
    value = prospects(rules, lead, rounds_left, 1.0)
    return value if winner == seat else 1 - value


@compiled
def if_yaku_score(
    state: State, rules: CompiledRules, seat: int, winner: int, rise: int, caller: int
) -> float:
    """A seat's prospects if `winner` scores a total higher by `rise`, after one more call by `caller`."""
    loser = opponent(winner)
    calls, other_calls = state.calls[winner] + (winner == caller), state.calls[loser] + (loser == caller)
    total = state.totals[winner] + rise
    points = stop_points(rules, total, calls, other_calls, field_multiplier(state), winner, None)
    return if_round_goes_to(state, rules, seat, winner, float(points))


@compiled
def if_exhausted(state: State, rules: CompiledRules, seat: int, caller: int) -> float:
    """A seat's prospects if no total rises again, after one more call by `caller`, which may be NOBODY."""
    winner = winner_by_yaku(state, rules)
    if winner == NOBODY:
        return if_round_goes_to(state, rules, seat, state.dealer, float(rules.exhausted_points))
    return if_yaku_score(state, rules, seat, winner, 0, caller)
