"""Which hidden hands explain the others' play: worlds weighted by how likely a network finds their moves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.search import worlds as kernels
from hanafuda_agents.search.evaluator import Evaluator, policies
from hanafuda_env import Game, View
from hanafuda_env.core.spec import Retrace
from hanafuda_env.engine import single
from hanafuda_env.envs.matches import Rows, States

TEMPERATURE = 0.002  # the others are taken to misjudge moves by about this share of a round's stakes
RANDOM_MOVES = 0.04  # and to play at random this often, so that no world is ruled out
CANDIDATES = 3  # drawn for each world kept; the game's own cheap plausibility picks among them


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


def _decisions_of_others(view: View, world: Game, retrace: Retrace) -> Iterator[tuple[States, int, int]]:
    """This round's unforced ones as they were in `world`: the state, the action, and how many were legal."""
    compiled_rules, only_row = view.setup.compiled_rules, np.zeros(1, np.int64)
    state, actions = retrace(world, view.history)
    for action in actions:
        options = single.legal(state, compiled_rules).bit_count()
        if state["player"][0] != view.seat and options > 1:
            yield state, action, options
        kernels.play(state, compiled_rules, only_row, np.array([action]), view.seat, 1, np.zeros(1, np.int64))


def infer_hands(evaluator: Evaluator, view: View, how_many: int, rng: np.random.Generator) -> Beliefs:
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
    for state, action, options in _decisions_of_others(view, present, setup.spec.retrace):
        kernels.transplant(state, present.states, worlds, rows, earlier)
        likelihoods = policies(evaluator, setup, earlier, np.arange(len(rows)), TEMPERATURE)
        weights *= (1 - RANDOM_MOVES) * likelihoods[:, action] + RANDOM_MOVES / options
        # Russian roulette: few of the light worlds are kept, at a greater weight, to save work.
        threshold = np.square(weights).sum() / weights.sum() / 3
        kept = weights > threshold * rng.random(len(rows))
        rows, weights = rows[kept], np.maximum(weights[kept], threshold)
    final = np.zeros(len(worlds))
    final[rows] = weights / plausible[rows]  # the plausibility only steered the draw
    return Beliefs(worlds, final)
