"""The functions that a game supplies. Compiled code calls these, and reaches the game of its state.

Every game supplies the first group. The second has defaults, and the last two are optional parts.
Actions are numbered below 63, so a set of them is one integer. A move of several parts, such as a
planting or a shake, is several actions by the same seat.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from hanafuda_env.engine.bits import CARDS
from hanafuda_env.engine.jit import Array, CompiledRules, Function, Log, State, overload
from hanafuda_env.engine.log import chance
from hanafuda_env.engine.state import NOBODY, deal_unseen, hide_cards, seat_count

_supplied: dict[tuple[Callable[..., Any], Any], Callable[..., Any]] = {}  # by declaration and record type


def _per_game(declaration: Function) -> Function:
    overload(declaration, lambda state, *others: _supplied.get((declaration, state)))
    return declaration


def _with_default(declaration: Function) -> Function:
    """The declaration's own body serves a game that supplies none."""
    overload(declaration, lambda state, *others: _supplied.get((declaration, state), declaration))
    return declaration


def supplies(declaration: Function, dtype: np.dtype[np.void]) -> Callable[[Function], Function]:
    """Make the decorated function the `declaration` of the game whose states have `dtype`."""

    def register(function: Function) -> Function:
        _supplied[declaration, numba.from_dtype(dtype)] = function
        return declaration

    return register


def is_supplied(declaration: Callable[..., Any], dtype: np.dtype[np.void]) -> bool:
    return (declaration, numba.from_dtype(dtype)) in _supplied


# The rules and the observation.


@_per_game
def deal(state: State, rules: CompiledRules, log: Log) -> bool:
    """Start a round from `state.deck`. False, with nothing reported, if the rules deal again."""
    raise NotImplementedError


@_per_game
def legal(state: State, rules: CompiledRules) -> int:
    """The set of the mover's actions."""
    raise NotImplementedError


@_per_game
def step(state: State, rules: CompiledRules, action: int, log: Log) -> None:
    """Carry out a legal action. At a round's end, score it and set `status` and `next_dealer`."""
    raise NotImplementedError


@_per_game
def observe(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    """Write a seat's observation, from what it may know."""
    raise NotImplementedError


@_per_game
def observe_hidden(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    """Write what a seat cannot see after the observation in `out`, for a critic."""
    raise NotImplementedError


# With defaults. They suit a game that hides only the hands and the stock's order.


@_with_default
def begin(state: State, rules: CompiledRules, log: Log) -> None:
    """Set up a match: the scores and, if it is NOBODY, `next_dealer`."""
    for seat in range(seat_count(state)):
        state.scores[seat] = 0
    if state.next_dealer == NOBODY:
        state.next_dealer = chance(state, state.players, log)


@_with_default
def sort_deck(state: State, rules: CompiledRules) -> int:
    """Put `state.deck` in order, with any cards that are out of play last. Returns how many are in play."""
    for card in range(CARDS):
        state.deck[card] = card
    return CARDS


@_with_default
def conceal(state: State, seat: int) -> None:
    """Wipe all that a seat may not know. The default leaves the game's own fields in plain sight."""
    hide_cards(state, seat)


@_with_default
def resample(state: State, rules: CompiledRules, seat: int) -> None:
    """Fill in all that `conceal` wipes, with a world that fits what the seat saw, using `state.rng`.

    The state may be concealed, or be a world that this has filled in before.
    """
    deal_unseen(state, seat)


@_with_default
def plausibility(state: State, seat: int) -> float:
    """How well the others' play so far fits the hands that this world gives them, above 0 and up to 1."""
    return 1.0


# The strategy, for the bots easy, hard and nightmare.


@_per_game
def rate(state: State, rules: CompiledRules, out: Array) -> None:
    """Write how good each legal action looks, from what the mover knows. Higher is better."""
    raise NotImplementedError


@_per_game
def evaluate(state: State, rules: CompiledRules, seat: int) -> float:
    """A seat's prospects in the match, from about 0 to 1. An estimate unless the match is over.

    Only the alpha-beta search of a `solvable` game asks for it within a round.
    """
    raise NotImplementedError


@_per_game
def position_key(state: State, hands: int) -> Any:
    """A hash of the public position and the hands of a set of seats; good within one round."""
    raise NotImplementedError


STRATEGY: tuple[Callable[..., Any], ...] = rate, evaluate, position_key


# The afterstates, for observation version 1, champion and master.


@_per_game
def afterstates(state: State, rules: CompiledRules, out: Array) -> int:
    """Write where each legal action leads, from what the mover knows, as rows in the order of the actions.

    engine/afterstates.py has the columns. An action with several rows is worth its best. Returns their count.
    """
    raise NotImplementedError


@_per_game
def standing(state: State, rules: CompiledRules, seat: int) -> tuple[int, int, int]:
    """A seat's `lead`, `rounds` and `deals`, as its afterstates state them."""
    raise NotImplementedError
