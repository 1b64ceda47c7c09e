"""An agent that searches with a network: master, or any checkpoint with `search=true`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.agent import Agent
from hanafuda_agents.players.policy import PolicyAgent
from hanafuda_agents.search.lookahead import SearchResult, search
from hanafuda_agents.search.plans import DEFAULT_SIMULATIONS, NEWEST_GENERATION, plan_for
from hanafuda_env import Game, View
from hanafuda_env.core.setup import Setup
from hanafuda_env.support.errors import whole

MAX_SIMULATIONS = 100_000


class SearchAgent(Agent):
    others: PolicyAgent | None = None  # how the other seats are taken to play, if not as the guide does
    generation = 1  # of one that was pickled before there were more

    def __init__(
        self, guide: PolicyAgent, simulations: int | None = None, generation: int = NEWEST_GENERATION
    ) -> None:
        self.guide, self.name = guide, guide.name
        self.generation = whole("generation", generation, 1, NEWEST_GENERATION)
        if simulations is not None:
            self.simulations = whole("simulations", simulations, 1, MAX_SIMULATIONS)

    @property
    def simulations(self) -> int:
        """Its generation's default, until it is set."""
        budget: int = vars(self).get("simulations", DEFAULT_SIMULATIONS[self.generation])
        return budget

    @simulations.setter
    def simulations(self, budget: int) -> None:
        vars(self)["simulations"] = budget  # where older pickles have it

    def generation_of_play(self) -> int:
        return self.generation

    def go_back_to_first_generation(self) -> None:
        self.generation = 1
        self.guide.go_back_to_first_generation()

    def reported_options(self) -> Mapping[str, Any]:
        own = {name: value for name, value in self.guide.reported_options().items() if name != "greedy"}
        return own | {"generation": self.generation, "simulations": self.simulations}

    def weights_fingerprint(self) -> str:
        return self.guide.weights_fingerprint()

    def read_only_parts(self) -> tuple[object, ...]:
        return self.guide.read_only_parts() + (self.others.read_only_parts() if self.others else ())

    def prepare_for_setup(self, setup: Setup) -> None:
        self.guide.prepare_for_setup(setup)
        if self.others:
            self.others.prepare_for_setup(setup)

    def _search(self, position: View | Game, every_action: bool) -> SearchResult:
        view = self.visible_position(position)
        self.prepare_for_setup(view.setup)
        plan = plan_for(whole("simulations", self.simulations, 1, MAX_SIMULATIONS), self.generation)
        return search(self.guide, self.others or self.guide, view, plan, self._own_rng, every_action)

    def choose(self, view: View | Game) -> int:
        return self._search(view, False).action

    def values(self, positions: Any) -> NDArray[np.float64]:
        """Its network's, without search."""
        return self.guide.values(positions)

    def chances(self, view: View | Game) -> NDArray[np.float64]:
        """The mover's estimated chance of winning the match after each action; NaN where illegal."""
        return self._search(view, True).chances


def without_search(agent: object) -> object:
    """The guide of an agent that searches with a network; any other agent as it is."""
    return agent.guide if isinstance(agent, SearchAgent) else agent
