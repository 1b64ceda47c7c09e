"""Where the cards of a fishing game lie, as the mover sees them."""

from typing import Any

import numpy as np

from hanafuda_env.engine.bits import with_month_mates
from hanafuda_env.engine.jit import Array, State, compiled, inlined
from hanafuda_env.engine.state import seat_after, seat_count, side_count, side_of
from hanafuda_env.games.common.card_locations import PLACES, all_unseen, cards_in, moved

# A field card is PASSED_OVER if every other side left its month there at its last play, which hints that they
# cannot take it. WON are the captures of the mover's side. A SHOWN card is known to be in another hand.
UNSEEN, HAND, FIELD, PASSED_OVER, WON, WON_BY_RIVAL, WON_BY_OTHERS, SHOWN = range(PLACES)
CAPTURES = WON, WON_BY_RIVAL, WON_BY_OTHERS


def captured_in_pairs(places: Array) -> Array:
    """For `month_patterns`: whether an even number of a month's cards are captured."""
    return np.isin(places, CAPTURES).sum(axis=1) % 2 == 0


@compiled
def rival_of(state: State) -> int:
    """The seat of the rival's side that moves soonest."""
    rival = seat_after(state, state.player, 1)
    for steps in range(2, side_count(state)):
        if state.opening_scores[seat_after(state, state.player, steps)] > state.opening_scores[rival]:
            rival = seat_after(state, state.player, steps)
    return rival


@compiled
def places_before_move(state: State, rival: int) -> Any:
    places, left_by_all = moved(all_unseen(), state.field, FIELD), state.field
    for seat in range(seat_count(state)):
        if side_of(state, seat) == side_of(state, state.player):
            place = WON
        else:
            place = WON_BY_RIVAL if side_of(state, seat) == side_of(state, rival) else WON_BY_OTHERS
            left_by_all &= state.left[seat]
        places = moved(places, state.captures[seat], place)
        if seat == state.player:
            places = moved(places, state.hands[seat], HAND)
        else:
            places = moved(places, state.hands[seat] & state.shown, SHOWN)
    return moved(places, with_month_mates(left_by_all) & state.field, PASSED_OVER)


@inlined
def field_cards(places: Any) -> int:
    return cards_in(places, FIELD) | cards_in(places, PASSED_OVER)
