"""Koi-Koi judgement for the bots: rating moves by their odds, and evaluating positions."""

from hanafuda_env.engine import interface
from hanafuda_env.engine.jit import Array, CompiledRules, State
from hanafuda_env.engine.memory import blank
from hanafuda_env.engine.state import NOBODY, PLAYING, ROUND_OVER
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.scoring import seat_stop_points
from hanafuda_env.games.koikoi.state import STATE, opponent
from hanafuda_env.games.koikoi.strategy.call_ratings import rate_calls
from hanafuda_env.games.koikoi.strategy.card_ratings import rate_cards
from hanafuda_env.games.koikoi.strategy.match_prospects import if_exhausted, if_round_goes_to, prospects
from hanafuda_env.games.koikoi.strategy.yaku_odds import RISES, find_rises, rise_odds


@interface.supplies(interface.rate, STATE)
def rate(state: State, rules: CompiledRules, out: Array) -> None:
    if state.phase == k.DECIDE:
        rate_calls(state, rules, out)
    elif state.phase == k.LUCKY:
        out[k.STOP] = 0.0
    else:
        rate_cards(state, rules, out)


@interface.supplies(interface.evaluate, STATE)
def evaluate(state: State, rules: CompiledRules, seat: int) -> float:
    other = opponent(seat)
    if state.status != PLAYING:
        rounds_left = state.rounds - state.round - 1 if state.status == ROUND_OVER else 0
        lead = float(state.scores[seat] - state.scores[other])
        return prospects(rules, lead, rounds_left, 1.0 if state.next_dealer == seat else -1.0)
    # Mid-round: each side wins the round in proportion to its chance of a rise.
    rises = blank(RISES)
    find_rises(state, rules, rises)
    weight = value = 0.0
    nobody = 1.0
    for side in range(2):
        chance, rise = rise_odds(rules, rises, side, state.hand_sizes[side])
        total = state.totals[side] + int(rise + 0.5)
        points = seat_stop_points(state, rules, side, total, None)
        value += chance * if_round_goes_to(state, rules, seat, side, float(points))
        weight += chance
        nobody *= 1 - chance
    exhausted = if_exhausted(state, rules, seat, NOBODY)
    return nobody * exhausted + (1 - nobody) * value / (weight + 1e-9)
