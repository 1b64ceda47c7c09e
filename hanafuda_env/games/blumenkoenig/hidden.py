"""What a Blumenkönig seat cannot see: making up worlds that fit, weighing them, and hashing them."""

from typing import Any

import numpy as np

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import ALL_CARDS, has
from hanafuda_env.engine.jit import CompiledRules, State
from hanafuda_env.engine.rng import mix
from hanafuda_env.engine.state import deal_unseen, seat_count, unseen
from hanafuda_env.games.blumenkoenig.state import STATE
from hanafuda_env.games.common.hand_constraints import deal_by_slots
from hanafuda_env.games.fishing.hidden import fits_misses

HOLDS_A_MATCH = 0.4  # for each card that matches what a seat left when it took nothing; it may be newly drawn


@interface.supplies(interface.resample, STATE)
def resample(state: State, rules: CompiledRules, seat: int) -> None:
    if not rules.must_capture:
        deal_unseen(state, seat)
        return
    for other in range(seat_count(state)):
        state.hands[other] *= other == seat
    deal_by_slots(state, unseen(state, seat), state.slots, ALL_CARDS)


@interface.supplies(interface.plausibility, STATE)
def plausibility(state: State, seat: int) -> float:
    return fits_misses(state, seat, HOLDS_A_MATCH)


@interface.supplies(interface.position_key, STATE)
def position_key(state: State, hands: int) -> Any:
    key = mix(state.field ^ ((state.player | (state.pending + 1) << 3 | state.turn << 9) << 48))
    for seat in range(seat_count(state)):
        key = mix(key + np.uint64(state.captures[seat]))
        if has(hands, seat):
            key = mix(key + np.uint64(state.hands[seat]))
    return key
