"""Gardening judgement for the bots: a move is rated by the odds that each month is completed, and by whom."""

from typing import Any

import numpy as np

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import CARDS, count, first, month_mates, only, rest, with_month_mates
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, inlined
from hanafuda_env.games.common.card_locations import cards_in
from hanafuda_env.games.common.standing import prospects
from hanafuda_env.games.gardening import state as g
from hanafuda_env.games.gardening.afterstates.places import (
    HAND,
    after_choice,
    after_planting,
    after_shelving,
    month_worth,
    places_before_move,
)
from hanafuda_env.games.gardening.effects import named_by
from hanafuda_env.games.gardening.planting import plantable
from hanafuda_env.games.gardening.state import STATE

SPREAD = 0.5  # see `prospects`
CROWDING = 0.015  # what each card above the hand's limit will cost to shelve
UNKNOWN_CARD = 0.02  # what the sake cup's draw and the butterflies' exchange are worth

_KEPT = {g.RED_RIBBON: 0.04, g.BLUE_RIBBON: 0.04, g.POETRY_RIBBON: 0.05, g.BOAR: 0.04, g.CURTAIN: 0.01}
KEPT_FOR_LATER = np.array([_KEPT.get(effect, 0.0) for effect in g.EFFECT_OF])  # by card, for its effect


@inlined
def gain(before: Any, after: Any) -> float:
    changed = (before.low ^ after.low) | (before.middle ^ after.middle) | (before.high ^ after.high)
    hand, new_hand = cards_in(before, HAND), cards_in(after, HAND)
    total = CROWDING * (max(count(hand), g.HAND_LIMIT) - max(count(new_hand), g.HAND_LIMIT))
    cards = hand ^ new_hand
    while cards:
        total += KEPT_FOR_LATER[first(cards)] * (1 if new_hand & only(first(cards)) else -1)
        cards = rest(cards)
    while changed:
        total += month_worth(after, first(changed)) - month_worth(before, first(changed))
        changed &= ~month_mates(first(changed))
    return total


@compiled
def best_planting(now: Any, cards: int) -> float:
    """The gain from planting all of one month among the plantable `cards`."""
    best = -np.inf
    while cards:
        best = max(best, gain(now, after_planting(now, cards & month_mates(first(cards)))))
        cards &= ~month_mates(first(cards))
    return best


@compiled
def rate_action(state: State, now: Any, action: int) -> float:
    seat = state.player
    if action == g.END_TURN:
        return 0.0
    if action == g.PLANT or state.phase == g.PLANTING:
        cards = plantable(state.hands[seat], state.gardens[seat])
        if action != g.PLANT:
            return best_planting(now, cards & month_mates(action))
        return best_planting(now, state.chosen or cards)
    if action >= CARDS:  # the bridge goes where May is least wanted, and the others to the fullest garden
        garden = state.gardens[named_by(state, action)]
        return float(
            -count(garden & with_month_mates(state.acting)) if state.phase == g.BRIDGE else count(garden)
        )
    if state.phase != g.PLAY:
        return gain(now, after_choice(state, now, state.phase, state.acting, action))
    lucky = only(action) & (g.CARDS_OF[g.SAKE_CUP] | g.CARDS_OF[g.BUTTERFLIES]) & ~state.spent != 0
    return gain(now, after_shelving(state, now, action)) + UNKNOWN_CARD * lucky


@interface.supplies(interface.rate, STATE)
def rate(state: State, rules: CompiledRules, out: Array) -> None:
    now, actions = places_before_move(state), interface.legal(state, rules)
    while actions:
        out[first(actions)] = rate_action(state, now, first(actions))
        actions = rest(actions)


@interface.supplies(interface.evaluate, STATE)
def evaluate(state: State, rules: CompiledRules, seat: int) -> float:
    return prospects(state, seat, SPREAD)
