"""The way back from a position to its round's deal, for a state from `turns.state_dtype`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import from_bits
from hanafuda_env.engine import single
from hanafuda_env.engine.log import LOG

if TYPE_CHECKING:
    from hanafuda_env.core.events import Event
    from hanafuda_env.core.game import Game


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
