"""What a Gardening seat cannot see: hiding it, and making up worlds that fit."""

from typing import Any

import numpy as np

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import has
from hanafuda_env.engine.jit import CompiledRules, State, compiled
from hanafuda_env.engine.rng import mix
from hanafuda_env.engine.state import hide_cards, seat_count
from hanafuda_env.games.common.hand_constraints import deal_by_slots
from hanafuda_env.games.gardening import state as g
from hanafuda_env.games.gardening.knowledge import COMMON, mind_of, minds, out_of_sight
from hanafuda_env.games.gardening.planting import plantable
from hanafuda_env.games.gardening.state import STATE

HOLDS_BACK = 0.3  # how often a player ends its turn with cards that it could have planted


@compiled
def phase_for(state: State, seat: int) -> int:
    """That a planting takes several actions would tell the others of the mover's hand."""
    return g.PLAY if state.phase == g.PLANTING and seat != state.player else state.phase


@compiled
def keep_known_cards(state: State, seat: int) -> None:
    for other in range(seat_count(state)):
        if other != seat:
            state.hands[other] = state.known[mind_of(state, seat), other]


@interface.supplies(interface.conceal, STATE)
def conceal(state: State, seat: int) -> None:
    """The other seats are left with what everybody knows."""
    hide_cards(state, seat)
    keep_known_cards(state, seat)
    state.phase = phase_for(state, seat)
    state.chosen *= seat == state.player
    state.shown = 0
    for holder in range(seat_count(state)):
        state.shown |= state.known[COMMON, holder]
    for mind in range(COMMON + 1, minds(state)):
        if mind != mind_of(state, seat):
            state.in_stock[mind] = state.in_stock[COMMON]
            for holder in range(seat_count(state)):
                state.known[mind, holder] = state.known[COMMON, holder]
                for slot in range(g.LARGEST_HAND):
                    state.slots[mind, holder, slot] = state.slots[COMMON, holder, slot]


@interface.supplies(interface.resample, STATE)
def resample(state: State, rules: CompiledRules, seat: int) -> None:
    mind = mind_of(state, seat)
    keep_known_cards(state, seat)
    deal_by_slots(state, out_of_sight(state, seat), state.slots[mind], state.in_stock[mind])


@interface.supplies(interface.plausibility, STATE)
def plausibility(state: State, seat: int) -> float:
    weight = 1.0
    for other in range(seat_count(state)):
        has_moved = (other - state.dealer) % state.players < state.turn
        if other != seat and has_moved and plantable(state.hands[other], state.gardens[other]):
            weight *= HOLDS_BACK
    return weight


@interface.supplies(interface.position_key, STATE)
def position_key(state: State, hands: int) -> Any:
    key = mix(state.spent ^ ((state.phase | state.turn << 4) << 48))
    key = mix(key + np.uint64((state.chosen | state.acting) ^ ((state.top | state.opened << 6) << 48)))
    for seat in range(seat_count(state)):
        hand = state.hands[seat] if has(hands, seat) else state.known[COMMON, seat]
        key = mix(key + np.uint64(state.gardens[seat] ^ ((seat == state.visited) << 48)))
        key = mix(mix(key + np.uint64(state.shelves[seat])) + np.uint64(hand))
    return key
