"""What these games share for worlds that fit a seat's view: weighing one, hashing it, and replaying it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import from_bits
from hanafuda_env.engine import single
from hanafuda_env.engine.bits import count, has, with_month_mates
from hanafuda_env.engine.jit import State, compiled
from hanafuda_env.engine.log import LOG
from hanafuda_env.engine.rng import mix
from hanafuda_env.engine.state import seat_count, unseen

if TYPE_CHECKING:
    from hanafuda_env.core.events import Event
    from hanafuda_env.core.game import Game


# A world's weight for each match that a hand passed over, in a game whose hands draw no cards.
HOLDS_A_MATCH = 0.25


@compiled
def fits_misses(state: State, seat: int, holds_a_match: float) -> float:
    """A player who throws a card away seldom holds a match for the field, unless nobody else can take it."""
    weight = 1.0
    for other in range(seat_count(state)):
        if other != seat and has(state.missed, other):
            contested = state.hands[other] & with_month_mates(unseen(state, other))
            for _ in range(count(contested & with_month_mates(state.left[other] & state.field))):
                weight *= holds_a_match
    return weight


@compiled
def dealt_hand(state: State, seat: int) -> int:
    return state.hands[seat] | state.played[seat]


@compiled
def key_of(state: State, hands: int, own: int) -> Any:
    """For `interface.position_key`. `own` is what else of the position matters in this game."""
    progress = state.player | (state.pending + 1) << 3 | state.turn << 9 | state.phase << 14
    key = mix(mix(np.uint64(state.field)) + np.uint64(progress) + mix(np.uint64(own) + np.uint64(1)))
    for seat in range(seat_count(state)):
        key = mix(key + np.uint64(state.captures[seat]))
        if has(hands, seat):
            key = mix(key + np.uint64(state.hands[seat]))
    return key


def retrace(
    calls: Mapping[str, int], by_month: Mapping[str, int], world: "Game", history: Sequence["Event"]
) -> tuple[NDArray[np.void], list[int]]:
    """The opening state of a round still in play, and the actions that led from it to `world`.

    `calls` gives the action behind a kind of event, and `by_month` January's where there is one a month. A
    round that was set up from its cards has no deal to go back to, and gives no actions.
    """
    states = world.states.copy()
    if not history or history[0].kind != "deal":
        return states, []
    actions = []
    for event in history:
        if event.kind in ("play", "pick"):
            actions.append(event.cards[0])
        elif event.kind in calls:
            actions.append(calls[event.kind])
        elif event.kind in by_month:
            actions.append(by_month[event.kind] + event.cards[0] // 4)
    hands = [card for dealt in (states["hands"] | states["played"])[0].tolist() for card in from_bits(dealt)]
    turned = [event.cards[0] for event in history if event.kind == "turn"]
    deck = bytes([*hands, *history[0].cards, *turned, *world.stock])
    states["round"] -= 1
    states["next_dealer"], states["scores"] = world.dealer, states["opening_scores"]
    single.deal(states, world.setup.compiled_rules, np.frombuffer(deck, np.uint8), np.zeros(1, LOG))
    return states, actions
