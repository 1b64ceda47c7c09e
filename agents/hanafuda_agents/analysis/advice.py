"""An agent's judgement of one decision: the chance of winning after each legal action."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hanafuda_agents import loading
from hanafuda_agents.agent import AgentError, blaming
from hanafuda_agents.search.equivalent_actions import choices
from hanafuda_env import HanafudaError, View

DEFAULT_ADVISER = "master"


@dataclass(frozen=True)
class Advice:
    chances: dict[int, float]  # by legal action: the mover's chance of winning the match after it, 0 to 1
    best: int
    is_forced: bool

    def cost(self, action: int) -> float:
        """The chance of winning that this action gives up."""
        return self.chances[self.best] - self.chances[action]


class Adviser:
    """It is handed only a view, and gives the same advice for it whatever it was asked before."""

    def __init__(self, agent: Any = DEFAULT_ADVISER, seed: int = 0) -> None:
        self.agent: Any = loading.load(agent, seed=seed)
        self.name = str(self.agent.name)
        if not callable(getattr(self.agent, "chances", None)):
            raise HanafudaError(
                f"{self.name} does not estimate its chances of winning, so it cannot judge moves. "
                'Use master, or a checkpoint with search: "PATH,search=true".'
            )
        self._seed = self.agent.draw_internal_seed()

    def _estimates(self, view: View) -> dict[int, float]:
        self.agent.prepare_for_setup(view.setup)
        self.agent.reseed(self._seed)
        with blaming(self.agent):
            given = np.asarray(self.agent.chances(view), np.float64)
        legal, size = view.legal_actions(), view.setup.spec.num_actions
        if given.shape != (size,) or not np.allclose(given[legal], given[legal].clip(0, 1), atol=1e-6):
            raise AgentError(
                f"The chances of {self.name} must be {size} numbers, 0 to 1 for each legal action."
            )
        return dict(zip(legal, given[legal].clip(0, 1).tolist(), strict=True))

    def advise(self, view: View) -> Advice:
        """For the mover's view."""
        estimates, options = self._estimates(view), choices(view)
        # Estimates for cards that play alike differ by noise, which must not show as a cost.
        level = {action: max(estimates[one] for one in choice) for choice in options for action in choice}
        best = max(estimates, key=estimates.__getitem__)
        return Advice(dict(sorted(level.items())), best, len(options) == 1)
