"""Sakura judgement for the bots. games/fishing/strategy.py has the method."""

from typing import Any

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import ALL_CARDS, count, first, has, month_mates, only, rest, with_month_mates
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled
from hanafuda_env.engine.memory import scratch
from hanafuda_env.games.common.standing import prospects
from hanafuda_env.games.fishing import strategy as fishing
from hanafuda_env.games.fishing.play import month_cards
from hanafuda_env.games.fishing.state import PICK_HAND, PICK_STOCK, PLAY
from hanafuda_env.games.sakura import state as s
from hanafuda_env.games.sakura.state import GAJI, STATE

SPREAD, SPREAD_IN_WINS = 55.0, 1.2  # see `prospects`
DECIDING = fishing.deciding_odds(0.9)
HASTE = 0.05
CLAIM_BRINGS = 0.3  # the share of a claimed month's other cards that the claim takes
GAJI_KEEPS = 14.0  # the worth of the gaji in the hand, for each of up to three turns that it can still wait


@compiled
def aim_worth(odds: Any, hand: int, field: int, target: int, worths: Array) -> float:
    month = month_mates(target)
    hand, lying, hidden = hand & month, field & month, odds.hidden & month
    before = fishing.month_outlook(odds, hand, lying, hidden, worths)
    after = fishing.month_outlook(odds, hand, lying & ~only(target), hidden, worths)
    claimed = CLAIM_BRINGS * max(
        0.0, fishing.worth_of((hand | lying | hidden) & ~only(target), worths) - after
    )
    return worths[target] + after - before + claimed * (not has(month, GAJI))


@compiled
def rate_aims(state: State, odds: Any, worths: Array, out: Array) -> float:
    """Returns the best rating."""
    targets, best = state.field, 0.0
    while targets:
        out[first(targets)] = aim_worth(
            odds, state.hands[state.player] & ~only(GAJI), state.field, first(targets), worths
        )
        best = max(best, out[first(targets)])
        targets = rest(targets)
    return best


@interface.supplies(interface.rate, STATE)
def rate(state: State, rules: CompiledRules, out: Array) -> None:
    actions, worths = interface.legal(state, rules), scratch()
    holds_gaji = state.phase == PLAY and has(actions, GAJI)
    cards = wanted = with_month_mates(actions & ALL_CARDS | state.field * holds_gaji) & fishing.uncaptured(
        state
    )
    while cards:
        worths[first(cards)] = s.CARD_POINTS[first(cards)] * (1 + 1 / (state.sides - 1))
        cards = rest(cards)
    fishing.add_shares(state, rules.sets, rules.sets.points, 1.0, DECIDING, wanted, worths)
    if state.phase == PICK_HAND or state.phase == PICK_STOCK:
        fishing.rate_picks(actions, worths, out)
        return
    odds, hand = (
        fishing.turning_odds(state, s.turns_of(rules, state.players), HASTE),
        state.hands[state.player],
    )
    if state.phase != PLAY:
        rate_aims(state, odds, worths, out)
        return
    if holds_gaji:
        out[GAJI] = rate_aims(state, odds, worths, scratch()) - GAJI_KEEPS * min(count(hand) - 1, 3)
    fishing.rate_plays(state, odds, hand & ~only(GAJI), hand & ~only(GAJI), worths, out)
    hikis = actions & ~ALL_CARDS
    while hikis:
        month = month_cards(first(hikis), s.HIKI)
        out[first(hikis)] = (
            1 + HASTE * fishing.worth_of(month, worths) - 2 * GAJI_KEEPS * has(month & hand, GAJI)
        )
        hikis = rest(hikis)


@interface.supplies(interface.evaluate, STATE)
def evaluate(state: State, rules: CompiledRules, seat: int) -> float:
    return prospects(state, seat, SPREAD_IN_WINS if rules.count_wins else SPREAD)
