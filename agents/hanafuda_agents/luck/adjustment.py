"""A match's luck: over its deals and turned cards, the change of a value function less its expected change.

The value is the reference policy's expected result, so the expected change at a chance event is none. The
luck of a round is then all of the value's change in it that the players' actions did not make:

    equity at the round's end - value before the deal - the sum of the actions' advantages

Its mean is zero for any reference and any players, and stays so when playouts estimate the terms.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.luck import playouts
from hanafuda_agents.luck.reference import MAX_PHASES, REFERENCE, sample_gaps
from hanafuda_env import Game
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine.state import NOBODY, ROUND_OVER
from hanafuda_env.envs.matches import States
from hanafuda_env.support.seeds import derive_seed

BySide = NDArray[np.float64]

PILOT_PLAYOUTS = 24  # they tell how much is at stake in a round, and are the fewest for an estimate
SAMPLED_DECISIONS = 10_000


@dataclass(frozen=True)
class ValueFunction:
    """Any settings give a luck with a mean of zero. Good ones make it explain more of the result."""

    slip: float = 0.4
    gap_scale: float = 1.0  # times the game's median gap between its two best-rated actions
    playouts: int = 900  # for a deal or a decision, times the standard deviation of the round's equity


class RoundLuck(NamedTuple):
    """Each side's gain in its chance of winning the match."""

    deal: BySide  # with the draw for the first dealer
    draws: BySide  # all later chance


class _Round(NamedTuple):
    undealt: States
    decisions: States
    actions: NDArray[np.int64]
    end: States


@functools.lru_cache(maxsize=64)
def _reference(setup: Setup, value_function: ValueFunction) -> NDArray[np.void]:
    """Each game and each phase rates actions on a scale of its own, which easy's self-play shows."""
    if not setup.spec.has_strategy:
        setup.spec.require(None, "strategy for the bots, which measuring luck needs")
    phases, gaps = np.empty(SAMPLED_DECISIONS, np.int64), np.empty(SAMPLED_DECISIONS)
    sample_gaps(setup.new_states(1), setup.compiled_rules, np.uint64(0), phases, gaps)
    by_phase = [gaps[(phases == phase) & (gaps > 0)] for phase in range(MAX_PHASES)]
    usual = [value_function.gap_scale * (np.median(one) if len(one) else 1) for one in by_phase]
    return np.array([(value_function.slip, usual)], REFERENCE)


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
        self._setup, self._round, self._seed = setup, one, seed
        self._rules = setup.compiled_rules, _reference(setup, value_function)
        stakes = self._results(one.undealt, "pilot", PILOT_PLAYOUTS).std(axis=0).mean()
        self._playouts = max(PILOT_PLAYOUTS, round(value_function.playouts * stakes))
        self._before_deal = self._results(one.undealt, "deals", self._playouts).mean(axis=0)

    def _seed_for(self, purpose: str) -> np.uint64:
        return np.uint64(derive_seed(self._seed, purpose))

    def _results(self, states: States, purpose: str, how_many: int) -> NDArray[np.float64]:
        results = np.empty((how_many, self._setup.sides))
        playouts.write_results(states, *self._rules, self._seed_for(purpose), results)
        return results

    def deal_luck(self) -> BySide:
        return self._results(self._round.decisions, "dealt", self._playouts).mean(axis=0) - self._before_deal

    def all_luck(self) -> BySide:
        one, (equities, advantages) = self._round, np.zeros((2, self._setup.sides))
        playouts.write_equities(one.end, self._setup.compiled_rules, equities)
        seed = self._seed_for("decisions")
        playouts.add_advantages(one.decisions, *self._rules, one.actions, seed, self._playouts, advantages)
        return equities - self._before_deal - advantages


def _estimates(game: Game, value_function: ValueFunction) -> Iterator[_Estimates]:
    """The matches of one seat rotation get the same seeds, so that some of the playouts' noise cancels."""
    seed = derive_seed(game.read_field("seed"), "luck", game.dealt[0].deck.hex())
    for number, one in enumerate(_finished_rounds(game)):
        yield _Estimates(game.setup, value_function, one, derive_seed(seed, number))


def _centred(luck: BySide) -> BySide:
    """The bots' equities do not quite add up to one, but one side's luck is the others' loss."""
    return luck - luck.mean()


def luck_by_round(game: Game, stock_is_seen: bool = False) -> list[RoundLuck]:
    """For each finished round. Its sum is `luck_by_side`."""
    rounds = []
    for one in _estimates(game, ValueFunction()):
        deal = _centred(one.deal_luck())
        rounds.append(RoundLuck(deal, 0 * deal if stock_is_seen else _centred(one.all_luck()) - deal))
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
