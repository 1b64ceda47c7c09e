"""Where the cards would lie after an action, as the mover sees them.

The bots rate their moves by this too. Observation version 1 shows the choice that MONTH_WORTHS picks for an
effect, so a change here changes that version.
"""

from typing import Any

import numpy as np

from hanafuda_env.engine.bits import CARDS, first, has, month_of, only, rest
from hanafuda_env.engine.jit import State, compiled, inlined
from hanafuda_env.engine.state import seat_count
from hanafuda_env.games.common.card_locations import (
    PLACES,
    PLACES_IN,
    all_unseen,
    arrangement_of,
    cards_in,
    moved,
    place_of,
)
from hanafuda_env.games.gardening.effects import choices_for, fetched_by, fullest_shelves
from hanafuda_env.games.gardening.knowledge import buried_cards, mind_of
from hanafuda_env.games.gardening.planting import scared_off
from hanafuda_env.games.gardening.state import (
    BOAR,
    BRIDGE,
    CURTAIN,
    DEER,
    EFFECT_OF,
    GIVING,
    NO_EFFECT,
    RAIN_MAN,
    RED_RIBBON,
)

# THEIR_HAND has only the cards that the mover knows. The curtain has put the BURIED ones under the stock.
UNSEEN, HAND, GARDEN, SHELF, THEIR_HAND, THEIR_GARDEN, THEIR_SHELF, BURIED = range(PLACES)

# [place]: about how often a card gets from there into the mover's garden, and into an opponent's.
_TO_OWN_GARDEN = np.array([0.3, 0.9, 1.0, 0.2, 0.06, 0.02, 0.15, 0.1])
_TO_THEIR_GARDEN = np.array([0.3, 0.03, 0.02, 0.2, 0.9, 1.0, 0.25, 0.1])
# [a month's arrangement]: the chance that the mover completes the month, and that an opponent does.
OWN_CHANCES, THEIR_CHANCES = _TO_OWN_GARDEN[PLACES_IN].prod(axis=1), _TO_THEIR_GARDEN[PLACES_IN].prod(axis=1)
# What the month is worth to the mover. One that it is likely to complete outweighs all others.
MONTH_WORTHS = (OWN_CHANCES - THEIR_CHANCES + 10 * OWN_CHANCES * (OWN_CHANCES > 0.5)).astype(np.float32)


@compiled
def places_before_move(state: State) -> Any:
    places, mind = moved(all_unseen(), buried_cards(state), BURIED), mind_of(state, state.player)
    for seat in range(seat_count(state)):
        is_mover = seat == state.player
        hand = state.hands[seat] if is_mover else state.known[mind, seat]
        places = moved(places, hand, HAND if is_mover else THEIR_HAND)
        places = moved(places, state.gardens[seat], GARDEN if is_mover else THEIR_GARDEN)
        places = moved(places, state.shelves[seat], SHELF if is_mover else THEIR_SHELF)
    return places


@inlined
def month_worth(places: Any, card: int) -> float:
    """What the month of `card` is worth to the mover."""
    return MONTH_WORTHS[arrangement_of(places, month_of(card))]


@compiled
def after_planting(places: Any, cards: int) -> Any:
    return moved(moved(places, scared_off(cards_in(places, GARDEN), cards), SHELF), cards, GARDEN)


@inlined
def after_choice(state: State, places: Any, effect: int, acting: int, action: int) -> Any:
    """The places once `action` has named an effect's target. `acting` is the effect's own card, as a set."""
    if action >= CARDS:  # it names an opponent, and only the bridge then moves a known card
        return moved(places, acting * (effect == BRIDGE), THEIR_SHELF)
    place = BURIED if effect == CURTAIN else THEIR_HAND if effect == GIVING else HAND
    if effect == BOAR:
        place = SHELF if place_of(places, action) == GARDEN else THEIR_SHELF
    return moved(places, fetched_by(state, effect, acting, action), place)


@compiled
def after_shelving(state: State, places: Any, card: int) -> Any:
    """The places once a hand card is shelved and its effect has worked, on the target that looks best."""
    effect, acting = NO_EFFECT if has(state.spent, card) else EFFECT_OF[card], only(card)
    place = GARDEN if effect == RAIN_MAN else THEIR_SHELF if effect == BRIDGE else SHELF
    shelved = moved(places, acting, place)
    if effect == DEER and fullest_shelves(state):
        return moved(shelved, fullest_shelves(state) | cards_in(shelved, BURIED), UNSEEN)
    targets_a_card = RED_RIBBON <= effect <= CURTAIN
    targets = choices_for(state, effect, acting) if targets_a_card else 0
    best, best_gain = shelved, -np.inf
    while targets:
        target = first(targets)
        targets = rest(targets)
        after = after_choice(state, shelved, effect, acting, target)
        gain = month_worth(after, target) - month_worth(shelved, target)
        if gain > best_gain:
            best, best_gain = after, gain
    return best
