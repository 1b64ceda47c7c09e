"""What a search needs of the network that guides it."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.networks.afterstates.forecasts import Weights
from hanafuda_env.core.setup import Setup
from hanafuda_env.envs.matches import GetHistories, Rows, States

Floats = NDArray[np.floating[Any]]


class Evaluator(Protocol):
    @property
    def forecasts_rounds(self) -> bool:
        """Whether its values are those of the match, from -1 for a loss to 1 for a win."""

    @property
    def observation_version(self) -> int: ...

    def equity_table(self, setup: Setup) -> NDArray[np.float32]:
        """What each lead is worth between rounds; see networks/afterstates/equity.py."""

    def logits_and_values(
        self,
        setup: Setup,
        states: States,
        rows: Rows,
        min_temperature: float = 0,
        histories: GetHistories | None = None,
    ) -> tuple[Floats, Any]:
        """[rows, actions] and [rows], for each state's mover and from what it knows.

        A network that has a temperature uses at least `min_temperature`. One with memory needs `histories`.
        """

    def compiled_form(self) -> tuple[Weights, float] | None:
        """The weights and the temperature of an `afterstates` network that the kernels can run."""


def policies(
    evaluator: Evaluator,
    setup: Setup,
    states: States,
    rows: Rows,
    min_temperature: float = 0,
    histories: GetHistories | None = None,
) -> Floats:
    """[rows, actions]: the softmax of the movers' logits."""
    logits = evaluator.logits_and_values(setup, states, rows, min_temperature, histories)[0]
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
