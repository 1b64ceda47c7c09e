"""What a Koi-Koi seat cannot see: making up worlds that fit, weighing and hashing them, and replaying one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.engine import interface, single
from hanafuda_env.engine.bits import first, has, month_mates
from hanafuda_env.engine.jit import CompiledRules, State
from hanafuda_env.engine.log import LOG
from hanafuda_env.engine.rng import mix
from hanafuda_env.engine.state import MAX_WORLDS, deal_unseen
from hanafuda_env.games.koikoi.scoring import lucky_points
from hanafuda_env.games.koikoi.state import KOIKOI, LUCKY, STATE, opponent

if TYPE_CHECKING:
    from hanafuda_env.core.events import Event
    from hanafuda_env.core.game import Game

PASSES_A_CAPTURE = 0.1  # how often a player with a contested capture throws another card away instead


@interface.supplies(interface.resample, STATE)
def resample(state: State, rules: CompiledRules, seat: int) -> None:
    """The opponent was dealt a lucky hand exactly if it has declared one.

    Drawing until that holds is uniform among the fitting worlds.
    """
    other = opponent(seat)
    declared = (state.phase == LUCKY and state.player == other) or state.hands[other] & state.shown != 0
    for _ in range(MAX_WORLDS):
        deal_unseen(state, seat)
        luck = lucky_points(rules, state.hands[other] | state.played[other])
        if luck > 0 if declared else luck == 0:
            return


@interface.supplies(interface.plausibility, STATE)
def plausibility(state: State, seat: int) -> float:
    """A player who throws a card away seldom holds a match for the field, unless nobody else can take it."""
    other = opponent(seat)
    hand = state.hands[other]
    elsewhere = ~(hand | state.field | state.captures[0] | state.captures[1])
    weight = 1.0
    passed = state.passed_over[other]
    while passed:
        month = month_mates(first(passed))
        passed &= ~month
        weight *= PASSES_A_CAPTURE if hand & month and elsewhere & month else 1.0
    return weight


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
