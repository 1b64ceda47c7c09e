"""A match's luck: over its deals and turned cards, the change of a value function less its expected change.

The value is the reference policy's expected result, so the expected change at a chance event is none. The
luck of a round is then all of the value's change in it that the players' actions did not make:

    equity at the round's end - value before the deal - the sum of the actions' advantages

Its mean is zero for any reference and any players, and stays so when playouts estimate the terms.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.luck import playouts
from hanafuda_agents.luck.value_function import ValueFunction, fit
from hanafuda_env import Game
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine.state import NOBODY, ROUND_OVER
from hanafuda_env.envs.matches import States
from hanafuda_env.support.seeds import derive_seed

BySide = NDArray[np.float64]

FEWEST_PLAYOUTS = 8
LONG_ROUND = 48  # decisions; a longer one, as Gardening has, shares out the playouts of so many


class RoundLuck(NamedTuple):
    """Each side's gain in its chance of winning the match."""

    deal: BySide  # with the draw for the first dealer
    draws: BySide  # all later chance


class _Round(NamedTuple):
    undealt: States
    decisions: States
    actions: NDArray[np.int64]
    end: States


def _finished_rounds(game: Game) -> Iterator[_Round]:
    record, setup = game.record(), game.setup
    replayed = next(record.replay_in_place())
    undealt = setup.new_states(1)
    undealt["round"], undealt["status"] = -1, ROUND_OVER
    undealt["next_dealer"] = NOBODY if game.dealer_was_drawn else replayed.dealer
    decisions, actions = [], []
    for action in record.actions:
        decisions.append(replayed.states.tobytes())
        actions.append(action)
        if ended := replayed.step_to_round_end(action):
            yield _Round(
                undealt, setup.states_from_bytes(b"".join(decisions)), np.array(actions), ended.states
            )
            undealt, decisions, actions = ended.states.copy(), [], []
            undealt["next_dealer"] = replayed.dealer  # a set deal may name another than the rules do


class _Estimates:
    """The values in one round. The playouts' seeds tell nothing of its cards."""

    def __init__(self, setup: Setup, value_function: ValueFunction, one: _Round, seed: int) -> None:
        self._fitted, self._round, self._seed = fit(setup, value_function), one, seed
        number = one.end["round"].item()
        chances = self._fitted.equities(one.undealt) if number else 1 / setup.sides
        stakes = np.sqrt(np.mean(chances * (1 - chances)) / (setup.rounds - number))
        share = min(1, LONG_ROUND / len(one.actions))
        self._playouts = max(FEWEST_PLAYOUTS, round(value_function.playouts * stakes * share))
        self._before_deal = self._value(one.undealt, "deals")

    def _value(self, states: States, purpose: str) -> BySide:
        return self._fitted.results(states, derive_seed(self._seed, purpose), self._playouts).mean(axis=0)

    def deal_luck(self) -> BySide:
        return self._value(self._round.decisions, "dealt") - self._before_deal

    def all_luck(self) -> BySide:
        one, advantages = self._round, np.zeros_like(self._before_deal)
        seed = np.uint64(derive_seed(self._seed, "decisions"))
        playouts.add_advantages(one.decisions, *self._fitted, one.actions, seed, self._playouts, advantages)
        return self._fitted.equities(one.end) - self._before_deal - advantages


def _estimates(game: Game, value_function: ValueFunction) -> Iterator[_Estimates]:
    """The matches of one seat rotation get the same seeds, so that some of the playouts' noise cancels."""
    for number, one in enumerate(_finished_rounds(game)):
        yield _Estimates(
            game.setup, value_function, one, derive_seed(game.read_field("seed"), "luck", number)
        )


def _centred(luck: BySide) -> BySide:
    """The sides' equities do not quite add up to one, but one side's luck is the others' loss."""
    return luck - luck.mean()


def luck_by_round(game: Game, stock_is_seen: bool, value_function: ValueFunction) -> list[RoundLuck]:
    """The parts of `luck_by_side`."""
    rounds = []
    for one in _estimates(game, value_function):
        deal = _centred(one.deal_luck())
        draws = np.zeros_like(deal) if stock_is_seen else _centred(one.all_luck()) - deal
        rounds.append(RoundLuck(deal, draws))
    return rounds


def luck_by_side(
    game: Game, stock_is_seen: bool = False, value_function: ValueFunction | None = None
) -> BySide:
    """What chance added to each side's share of the win, in a match's finished rounds.

    If any player sees the stock, its order is no luck to that player, and only hands and field count.
    """
    luck = np.zeros(game.setup.sides)
    for one in _estimates(game, value_function or ValueFunction()):
        luck += one.deal_luck() if stock_is_seen else one.all_luck()
    return _centred(luck)
