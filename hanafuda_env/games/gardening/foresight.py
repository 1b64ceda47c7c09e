"""Where the cards would lie after an action, as the mover sees them, with all its opponents taken as one.

The bots' ratings and the afterstates both stand on this. Version 1 of the observation shows the follow-up
that MONTH_ODDS picks for an effect, so a change here changes that version.
"""

from typing import Any

import numpy as np

from hanafuda_env.engine.bits import CARDS, first, month_of, only, rest
from hanafuda_env.engine.jit import State, compiled, inlined
from hanafuda_env.engine.state import seat_count
from hanafuda_env.games.common.card_locations import (
    PLACES_IN,
    cards_in,
    month_pattern,
    moved,
    nowhere,
    place_of,
)
from hanafuda_env.games.gardening import state as g
from hanafuda_env.games.gardening.effects import choices_for, fetched_by, fullest_shelves
from hanafuda_env.games.gardening.knowledge import buried_cards, mind_of
from hanafuda_env.games.gardening.planting import scared_off

UNSEEN, HAND, GARDEN, SHELF, THEIR_HAND, THEIR_GARDEN, THEIR_SHELF, BURIED = range(8)

# By place: about how often a card gets from there into the mover's garden, and into an opponent's.
_TO_OWN = np.array([0.3, 0.9, 1.0, 0.2, 0.06, 0.02, 0.15, 0.1])
_TO_THEIRS = np.array([0.3, 0.03, 0.02, 0.2, 0.9, 1.0, 0.25, 0.1])
# By a month's pattern: the chance that either side completes it, and what the two are worth to the mover.
OWN_ODDS, THEIR_ODDS = _TO_OWN[PLACES_IN].prod(axis=1), _TO_THEIRS[PLACES_IN].prod(axis=1)
MONTH_ODDS = (OWN_ODDS - THEIR_ODDS + 10 * OWN_ODDS * (OWN_ODDS > 0.5)).astype(np.float32)


@compiled
def present(state: State) -> Any:
    places, mind = moved(nowhere(), buried_cards(state), BURIED), mind_of(state, state.player)
    for seat in range(seat_count(state)):
        own = seat == state.player
        places = moved(
            places, state.hands[seat] if own else state.known[mind, seat], HAND if own else THEIR_HAND
        )
        places = moved(places, state.gardens[seat], GARDEN if own else THEIR_GARDEN)
        places = moved(places, state.shelves[seat], SHELF if own else THEIR_SHELF)
    return places


@inlined
def odds_of(places: Any, card: int) -> float:
    return MONTH_ODDS[month_pattern(places, month_of(card))]


@compiled
def after_planting(places: Any, cards: int) -> Any:
    return moved(moved(places, scared_off(cards_in(places, GARDEN), cards), SHELF), cards, GARDEN)


@inlined
def after_choice(state: State, places: Any, effect: int, acting: int, action: int) -> Any:
    if action >= CARDS:
        return moved(places, acting * (effect == g.BRIDGE), THEIR_SHELF)
    place = BURIED if effect == g.CURTAIN else THEIR_HAND if effect == g.GIVING else HAND
    if effect == g.BOAR:
        place = SHELF if place_of(places, action) == GARDEN else THEIR_SHELF
    return moved(places, fetched_by(state, effect, acting, action), place)


@compiled
def after_shelving(state: State, places: Any, card: int) -> Any:
    """With its effect as far as that can be foreseen, and the best-looking choice of a card for it."""
    effect, acting = g.EFFECT_OF[card] if not state.spent & only(card) else g.NO_EFFECT, only(card)
    best = places = moved(
        places, acting, GARDEN if effect == g.RAIN_MAN else THEIR_SHELF if effect == g.BRIDGE else SHELF
    )
    if effect == g.DEER and fullest_shelves(state):
        return moved(places, fullest_shelves(state) | cards_in(places, BURIED), UNSEEN)
    actions, most = choices_for(state, effect, acting) if g.RED_RIBBON <= effect <= g.CURTAIN else 0, -np.inf
    while actions:
        after = after_choice(state, places, effect, acting, first(actions))
        gain = odds_of(after, first(actions)) - odds_of(places, first(actions))
        if gain > most:
            best, most = after, gain
        actions = rest(actions)
    return best
