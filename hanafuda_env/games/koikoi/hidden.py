"""What a Koi-Koi seat cannot see: hiding it, and making up worlds that fit."""

from typing import Any

import numpy as np

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import has
from hanafuda_env.engine.jit import Rules, State
from hanafuda_env.engine.rng import mix
from hanafuda_env.engine.state import deal_unseen, hide_cards
from hanafuda_env.games.koikoi.scoring import lucky_points
from hanafuda_env.games.koikoi.state import LUCKY, STATE, opponent


@interface.supplies(interface.conceal, STATE)
def conceal(state: State, seat: int) -> None:
    hide_cards(state, seat)


@interface.supplies(interface.resample, STATE)
def resample(state: State, rules: Rules, seat: int) -> None:
    """The opponent was dealt a lucky hand exactly if it has declared one.

    Drawing until that holds is uniform among the fitting worlds, and ends because the true one fits.
    """
    other = opponent(seat)
    declared = (state.phase == LUCKY and state.player == other) or state.hands[other] & state.shown != 0
    while True:
        deal_unseen(state, seat)
        luck = lucky_points(rules, state.hands[other] | state.played[other])
        if luck > 0 if declared else luck == 0:
            return


@interface.supplies(interface.position_key, STATE)
def position_key(state: State, hands: int) -> Any:
    progress = state.turn | state.phase << 5 | state.calls[0] << 8 | state.calls[1] << 12
    key = mix(state.field ^ (progress << 48))
    key = mix(key + np.uint64(state.captures[0] ^ ((state.pending + 1) << 48)))
    key = mix(key + np.uint64(state.captures[1] ^ (state.totals[state.player] << 48)))
    for seat in range(2):
        if has(hands, seat):
            key = mix(key + np.uint64(state.hands[seat]))
    return key
