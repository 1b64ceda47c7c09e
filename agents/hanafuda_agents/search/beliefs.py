"""Which hidden hands explain the others' play: worlds weighted by how likely a network finds their moves."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.search import worlds as kernels
from hanafuda_agents.search.evaluator import Evaluator, policies
from hanafuda_env import Game, View
from hanafuda_env.core.setup import Histories
from hanafuda_env.core.spec import Retrace
from hanafuda_env.engine import single
from hanafuda_env.envs.matches import Rows, States

CANDIDATES = 3  # drawn for each world kept; the game's own cheap plausibility picks among them


class OpponentModel(NamedTuple):
    """How closely the others are taken to follow the network."""

    temperature: float  # they misjudge moves by about this share of a round's stakes
    random_moves: float  # they play at random this often, so that no world is ruled out
    plausibility_power: float  # how much the game's own plausibility weighs besides; at 0 it only steers


def systematic_sample(weights: NDArray[np.float64], how_many: int, rng: np.random.Generator) -> Rows:
    """Indices in proportion to their weights. Evenly spaced draws have less noise than independent ones."""
    edges = weights.cumsum()
    places = (np.arange(how_many) + rng.random()) * (edges[-1] / how_many)
    return np.searchsorted(edges[:-1], places, side="right")


@dataclass(frozen=True)
class Beliefs:
    worlds: States
    weights: NDArray[np.float64]

    @property
    def effective_size(self) -> float:
        return float(self.weights.sum() ** 2 / np.square(self.weights).sum())


class _Decision(NamedTuple):
    state: States
    action: int
    options: int  # how many actions were legal
    since: list[int]  # the actions from this one to the present


def _decisions_of_others(view: View, world: Game, retrace: Retrace) -> Iterator[_Decision]:
    """This round's unforced ones, as they were in `world`."""
    compiled_rules, only_row = view.setup.compiled_rules, np.zeros(1, np.int64)
    state, actions = retrace(world, view.history)
    for number, action in enumerate(actions):
        options = single.legal(state, compiled_rules).bit_count()
        if state["player"][0] != view.seat and options > 1:
            yield _Decision(state, action, options, actions[number:])
        kernels.play(state, compiled_rules, only_row, np.array([action]), view.seat, 1, np.zeros(1, np.int64))


def _histories_at(view: View, decision: _Decision, copies: int) -> Histories:
    """The view's events, less those since the decision. In a game that can be retraced all are public."""
    replayed = Game.from_states(view.setup, decision.state.copy(), b"")
    for action in decision.since:
        replayed.step(action)
    return view.setup.history_of(view.round_event_rows[: -len(replayed.round_event_rows)]).repeat(
        copies, axis=0
    )


def infer_hands(
    evaluator: Evaluator, model: OpponentModel, view: View, how_many: int, rng: np.random.Generator
) -> Beliefs:
    """Of about `how_many` worlds, those that survive the others' decisions, with their weights.

    Where hands draw hidden cards, those decisions cannot be retraced, and the plausibility alone weighs.
    """
    setup = view.setup
    worlds, plausible = setup.new_states(CANDIDATES * how_many), np.empty(CANDIDATES * how_many)
    kernels.draw(view.states, setup.compiled_rules, rng.bit_generator.random_raw(1)[0], worlds, plausible)
    if setup.spec.retrace is None:
        return Beliefs(worlds, plausible)
    rows, copies = np.unique(systematic_sample(plausible, how_many, rng), return_counts=True)
    weights = copies.astype(np.float64)
    present, earlier = view.sample(0), setup.new_states(len(rows))
    for decision in _decisions_of_others(view, present, setup.spec.retrace):
        hands = worlds["hands"][rows, decision.state["player"][0]]  # late in a round few of them differ
        _, distinct, alike = np.unique(hands, return_index=True, return_inverse=True)
        kernels.transplant(decision.state, present.states, worlds, rows[distinct], earlier)
        histories = functools.partial(_histories_at, view, decision, len(distinct))
        policy = policies(evaluator, setup, earlier, np.arange(len(distinct)), model.temperature, histories)
        slips = model.random_moves
        weights *= (1 - slips) * policy[alike, decision.action] + slips / decision.options
        # Russian roulette: few of the light worlds are kept, at a greater weight, to save work.
        threshold = np.square(weights).sum() / weights.sum() / 3
        kept = weights > threshold * rng.random(len(rows))
        rows, weights = rows[kept], np.maximum(weights[kept], threshold)
    final = np.zeros(len(worlds))
    final[rows] = weights / plausible[rows] ** (1 - model.plausibility_power)
    return Beliefs(worlds, final)
