"""Blumenkönig judgement for the bots. games/fishing/strategy.py has the method."""

import numpy as np

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import CARDS, count, first, rest, with_month_mates
from hanafuda_env.engine.jit import Array, CompiledRules, State
from hanafuda_env.engine.memory import scratch
from hanafuda_env.engine.state import unseen
from hanafuda_env.games.blumenkoenig.state import PICK, STATE
from hanafuda_env.games.common.standing import prospects
from hanafuda_env.games.fishing.scoring import CARD_POINTS
from hanafuda_env.games.fishing.strategy import (
    Odds,
    add_shares,
    deciding_odds,
    keeping,
    rate_picks,
    rate_plays,
    uncaptured,
)

SPREAD = 34.0  # see `prospects`
DECIDING = deciding_odds(1.2)


@interface.supplies(interface.rate, STATE)
def rate(state: State, rules: CompiledRules, out: Array) -> None:
    actions, worths = interface.legal(state, rules), scratch()
    cards = wanted = with_month_mates(actions) & uncaptured(state)
    while cards:
        worths[first(cards)] = CARD_POINTS[first(cards)] * (1 + 1 / (state.players - 1))
        cards = rest(cards)
    add_shares(state, rules.sets, rules.sets.points, 1.0, DECIDING, wanted, worths)
    if state.phase == PICK:
        rate_picks(actions, worths, out)
        return
    hidden, stock = unseen(state, state.player), CARDS - state.top
    unknown = max(count(hidden), 4)
    odds = Odds(hidden, keeping(stock, unknown), stock / unknown / state.players, np.int64(0), 0.0)
    rate_plays(state, odds, state.hands[state.player], actions, worths, out)


@interface.supplies(interface.evaluate, STATE)
def evaluate(state: State, rules: CompiledRules, seat: int) -> float:
    return prospects(state, seat, SPREAD)
