"""What the agents have in common that play by a network's policy. It does not import torch."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.agent import Agent, AgentError
from hanafuda_agents.networks.afterstates.forecasts import Weights
from hanafuda_agents.search.evaluator import policies
from hanafuda_agents.search.win_chances import win_chances
from hanafuda_env import Game, View
from hanafuda_env.core.setup import Setup
from hanafuda_env.envs.matches import GetHistories, Matches, Rows, States
from hanafuda_env.envs.worlds import Worlds
from hanafuda_env.support.errors import HanafudaError, flag


def sample_actions(probabilities: NDArray[np.floating[Any]], draws: NDArray[np.float64]) -> Rows:
    """The action that a draw from 0 to 1 picks in each row. It never picks one whose probability is 0."""
    edges = probabilities.cumsum(axis=1, dtype=np.float64)
    drawn: Rows = (edges <= draws[:, None] * edges[:, -1:]).sum(axis=1)
    return drawn


class PolicyAgent(Agent):
    """It samples from its network's policy. It is also the Evaluator of a search that the network guides."""

    network: Any  # a torch module
    learnt_win_value = False  # its value is the mover's expected reward under reward="win"

    def __init__(self, greedy: bool, version: int, trained_for: Setup | None) -> None:
        self.greedy = flag("greedy", greedy)
        self._version = version
        self._trained_for = trained_for
        self._accepted: Setup | None = None

    @property
    def observation_version(self) -> int:
        return self._version

    @property
    def trained_for(self) -> Setup | None:
        """The setup that its checkpoint names; None without a checkpoint."""
        return self._trained_for

    def reported_options(self) -> Mapping[str, Any]:
        return {"greedy": self.greedy}

    @property
    def forecasts_rounds(self) -> bool:
        raise NotImplementedError

    @property
    def has_values(self) -> bool:
        return self.learnt_win_value or self.forecasts_rounds

    def equity_table(self, setup: Setup) -> Any:
        raise NotImplementedError

    def logits_and_values(
        self,
        setup: Setup,
        states: States,
        rows: Rows,
        min_temperature: float = 0,
        histories: GetHistories | None = None,
    ) -> tuple[Any, Any]:
        raise NotImplementedError

    def compiled_form(self) -> tuple[Weights, float] | None:
        return None

    def _judges_otherwise_than(self, base: type["PolicyAgent"]) -> bool:
        """A compiled search reads the weights, and would pass over a subclass's own judgement."""
        return type(self).logits_and_values is not base.logits_and_values

    def _pick(self, probabilities: NDArray[np.floating[Any]]) -> Rows:
        if self.greedy:
            return probabilities.argmax(axis=1)
        return sample_actions(probabilities, self._own_rng.random(len(probabilities)))

    def policy(self, view: View | Game) -> NDArray[np.float64]:
        """The network's probabilities. A greedy agent plays the highest of them."""
        given = self.visible_position(view)
        self.prepare_for_setup(given.setup)
        first_row = policies(self, given.setup, given.states, np.zeros(1, np.int64), 0, given.histories)[0]
        probabilities = np.asarray(first_row, np.float64)
        return np.asarray(probabilities / probabilities.sum())

    def values(self, positions: View | Game | Iterable[View | Game] | Worlds) -> NDArray[np.float64]:
        if not self.has_values:
            return super().values(positions)
        histories: GetHistories
        if isinstance(positions, Worlds):
            matches = positions.matches
            setup, states, histories = matches.setup, matches.states, matches.histories
        elif isinstance(positions, Iterable):
            setup, states, histories = self._joined(list(positions))
        else:
            return np.asarray(self.values([positions])[0])
        self.prepare_for_setup(setup)
        return win_chances(self, setup, states, histories)

    def _joined(self, positions: list[Any]) -> tuple[Setup, States, GetHistories]:
        views = [
            one if isinstance(one, Game | View) and one.is_over else self.visible_position(one)
            for one in positions
        ]
        if not views or any(view.setup != views[0].setup for view in views):
            raise HanafudaError(
                "values() takes one or more views, of the same game, rules, players and rounds."
            )
        states = views[0].setup.states_from_bytes(b"".join(view.states.tobytes() for view in views))
        return views[0].setup, states, lambda: np.concatenate([view.histories() for view in views])

    def choose(self, view: View) -> int:
        return int(self._pick(self.policy(view)[None])[0])

    def act_in_matches(self, matches: Matches, rows: Rows) -> Rows:
        self.prepare_for_setup(matches.setup)
        try:
            return self._pick(
                policies(self, matches.setup, matches.states, rows, 0, lambda: matches.histories(rows))
            )
        except AgentError as error:
            # One match at a time, to raise with the record of the one at fault.
            super().act_in_matches(matches, rows)
            record = matches.game(rows[0]).record() if matches.have_records else None
            raise AgentError(str(error), record) from error
