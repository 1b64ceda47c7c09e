"""The way back from a Koi-Koi position to its round's deal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.engine import single
from hanafuda_env.engine.log import LOG
from hanafuda_env.games.koikoi.state import KOIKOI

if TYPE_CHECKING:
    from hanafuda_env.core.events import Event
    from hanafuda_env.core.game import Game


def retrace(world: "Game", history: Sequence["Event"]) -> tuple[NDArray[np.void], list[int]]:
    """The opening state of a round still in play, and the actions that led from it to `world`.

    A round that was set up from its cards has no deal to go back to, and gives no actions.
    """
    opening = next((event.cards for event in history if event.kind == "deal"), None)
    if opening is None:
        return world.states.copy(), []
    hands = [list(hand) for hand in world.hands]
    field, turned, actions, moved = set(opening), [], [], -1
    for event in history:
        if event.kind == "play":
            (moved,) = event.cards
            hands[event.seat].append(moved)
            actions.append(moved)
        elif event.kind == "turn":
            (moved,) = event.cards
            turned.append(moved)
        elif event.kind == "lay":
            field.add(moved)
        elif event.kind == "capture":
            if sum(card // 4 == moved // 4 for card in field) == 2:
                actions.extend(field.intersection(event.cards))
            field.difference_update(event.cards)
        elif event.kind == "koikoi":
            actions.append(KOIKOI)
    states = world.states.copy()
    states["round"] -= 1
    states["next_dealer"] = world.dealer
    deck = np.array([*hands[0], *hands[1], *opening, *turned, *world.stock], np.uint8)
    single.deal(states, world.setup.compiled_rules, np.frombuffer(deck.tobytes(), np.uint8), np.zeros(1, LOG))
    return states, actions
