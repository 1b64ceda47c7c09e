"""The bots: random, easy, hard and nightmare. They decide in compiled code, for any game."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.agent import Agent
from hanafuda_agents.search import alphabeta, greedy, ismcts
from hanafuda_env import Game, View
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine import many, single
from hanafuda_env.envs.matches import Matches, Rows, States
from hanafuda_env.support.errors import whole

MAX_SIMULATIONS, MAX_NODES = 2_000_000, 1_000_000_000
NODES_PER_SIMULATION = 200  # so that nightmare's default budget is hard's where it plays out

_FIRST_ROW = np.zeros(1, np.int64)
_ready: set[tuple[type, object]] = set()


class Bot(Agent):
    """A fair bot's kernel conceals its copy of a state before it looks at it."""

    def choose(self, view: View | Game) -> int:
        position = self.visible_position(view)
        return int(self._decide(position.setup, position.states, _FIRST_ROW)[0])

    def act_in_matches(self, matches: Matches, rows: Rows) -> Rows:
        return self._decide(matches.setup, matches.states, rows)

    def act_in_states(self, setup: Setup, states: States) -> Rows:
        """An action for the mover of each of the engine's states."""
        return self._decide(setup, states, np.arange(len(states)))

    def _decide(self, setup: Setup, states: States, rows: Rows) -> Rows:
        raise NotImplementedError

    def prepare_for_setup(self, setup: Setup) -> None:
        """Compile or load the kernels by a throwaway decision, so that no real move waits for that."""
        if (type(self), setup.spec) not in _ready:
            matches = Matches(setup, range(4))
            copy.deepcopy(self).act_in_matches(matches, matches.rows)
            _ready.add((type(self), setup.spec))


class Random(Bot):
    name = "random"

    def _decide(self, setup: Setup, states: States, rows: Rows) -> Rows:
        actions = np.empty(len(rows), np.int64)
        many.sample(states, setup.compiled_rules, rows, np.uint64(self.draw_internal_seed()), 0, actions)
        return actions

    def policy(self, view: View | Game) -> NDArray[np.float64]:
        given = self.visible_position(view)
        legal = given.legal_actions()
        return np.bincount(legal, minlength=given.setup.spec.num_actions) / len(legal)


class Easy(Bot):
    name = "easy"

    def _decide(self, setup: Setup, states: States, rows: Rows) -> Rows:
        setup.spec.require_strategy()
        actions = np.empty(len(rows), np.int64)
        greedy.choose(states, setup.compiled_rules, rows, actions)
        return actions


class Searcher(Bot):
    def _decide(self, setup: Setup, states: States, rows: Rows) -> Rows:
        setup.spec.require_strategy()
        # One call of a kernel a move, so that Ctrl-C is heard between them.
        actions = []
        for row in rows:
            state = states[row : row + 1]
            legal = single.legal(state, setup.compiled_rules)
            forced = legal.bit_count() == 1
            actions.append(legal.bit_length() - 1 if forced else self._search(setup, state))
        return np.array(actions, np.int64)

    def _search(self, setup: Setup, state: States) -> int:
        raise NotImplementedError

    def _grow_tree(self, setup: Setup, state: States, simulations: int) -> int:
        tree, path = ismcts.new_tree(simulations), np.empty((ismcts.MAX_DEPTH, 3), np.int64)
        seed = np.uint64(self.draw_internal_seed())
        return int(ismcts.choose(state, setup.compiled_rules, seed, simulations, self.sees_all, tree, path))


class Hard(Searcher):
    name = "hard"

    def __init__(self, simulations: int = 5000) -> None:
        self.simulations = whole("simulations", simulations, 1, MAX_SIMULATIONS)

    def reported_options(self) -> Mapping[str, Any]:
        return {"simulations": self.simulations}

    def _search(self, setup: Setup, state: States) -> int:
        simulations = whole("simulations", self.simulations, 1, MAX_SIMULATIONS)
        return self._grow_tree(setup, state, simulations)


class Nightmare(Searcher):
    name = "nightmare"
    sees_all = True

    def __init__(self, nodes: int = 1_000_000) -> None:
        self.nodes = whole("nodes", nodes, 100, MAX_NODES)

    def reported_options(self) -> Mapping[str, Any]:
        return {"nodes": self.nodes}

    def _search(self, setup: Setup, state: States) -> int:
        if setup.spec.solvable:
            return self._solve(setup, state)[0]
        nodes = whole("nodes", self.nodes, 100, MAX_NODES)
        return self._grow_tree(setup, state, min(-(-nodes // NODES_PER_SIMULATION), MAX_SIMULATIONS))

    def _solve(self, setup: Setup, state: States) -> tuple[int, float, bool]:
        nodes = whole("nodes", self.nodes, 100, MAX_NODES)
        stack, frames = setup.new_states(alphabeta.MAX_PLIES), np.zeros(alphabeta.MAX_PLIES, alphabeta.FRAME)
        seed = np.uint64(self.draw_internal_seed())
        return alphabeta.choose(
            state, setup.compiled_rules, seed, nodes, stack, frames, alphabeta.new_table(nodes)
        )


BOTS: dict[str, type[Bot]] = {bot.name: bot for bot in (Random, Easy, Hard, Nightmare)}
