"""Which hidden hands explain the others' play: worlds weighted by how likely a network finds their moves."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.players.network import NetworkAgent
from hanafuda_agents.search import worlds as kernels
from hanafuda_env import Game, View
from hanafuda_env.core.spec import Retrace
from hanafuda_env.engine import single
from hanafuda_env.envs.matches import Rows, States

SOFTNESS = 0.002  # the others are taken to misjudge moves by about this share of a round's stakes
SLIPS = 0.04  # and to play at random this often, so that no world is ruled out
CANDIDATES = 3  # drawn for each world kept; the game's own cheap plausibility picks among them


def spread_over(weights: NDArray[np.float64], how_many: int, rng: np.random.Generator) -> Rows:
    """Indices in proportion to their weights, with less noise than independent draws have."""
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
    table, only_row = view.setup.compiled_rules, np.zeros(1, np.int64)
    state, actions = retrace(world, view.history)
    for action in actions:
        options = single.legal(state, table).bit_count()
        if state["player"][0] != view.seat and options > 1:
            yield state, action, options
        kernels.play(state, table, only_row, np.array([action]), view.seat, 1, np.zeros(1, np.int64))


def infer(agent: NetworkAgent, view: View, how_many: int, rng: np.random.Generator) -> Beliefs:
    """Of about `how_many` worlds, those that survive the others' decisions, with their weights.

    Where hands draw hidden cards, those decisions cannot be retraced, and the plausibility alone weighs.
    """
    setup = view.setup
    worlds, plausible = setup.new_states(CANDIDATES * how_many), np.empty(CANDIDATES * how_many)
    kernels.draw(view.states, setup.compiled_rules, rng.bit_generator.random_raw(1)[0], worlds, plausible)
    if setup.spec.retrace is None:
        return Beliefs(worlds, plausible)
    rows, copies = np.unique(spread_over(plausible, how_many, rng), return_counts=True)
    weights = copies.astype(np.float64)
    present, earlier = view.sample(0), setup.new_states(len(rows))
    for state, action, options in _decisions_of_others(view, present, setup.spec.retrace):
        kernels.transplant(state, present.states, worlds, rows, earlier)
        policies = agent.policies(setup, earlier, np.arange(len(rows)), SOFTNESS)
        weights *= (1 - SLIPS) * policies[:, action] + SLIPS / options
        # Few of the light worlds are kept, at a greater weight, so the later decisions cost less.
        least = np.square(weights).sum() / weights.sum() / 3
        kept = weights > least * rng.random(len(rows))
        rows, weights = rows[kept], np.maximum(weights[kept], least)
    final = np.zeros(len(worlds))
    final[rows] = weights / plausible[rows]  # the plausibility only steered the draw
    return Beliefs(worlds, final)
