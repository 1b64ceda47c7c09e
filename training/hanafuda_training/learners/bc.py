"""Behaviour cloning: a network learns to make the moves of recorded matches."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hanafuda_agents.analysis.agreement import Agreement, agreement
from hanafuda_agents.networks.afterstates.network import AfterstateNetwork
from hanafuda_agents.players.network import from_network
from hanafuda_env import HanafudaError
from hanafuda_env.envs.matches import observe
from hanafuda_training.config.schema import Config
from hanafuda_training.devices import choose_precision, device_for, run_network
from hanafuda_training.learners.base import Groups, Learner
from hanafuda_training.learners.bc_dataset import Lessons, read_lessons, teachers_of
from hanafuda_training.learners.optimiser import Adam

STEPS_AN_UPDATE = 32  # of Adam
CHECKED = 2048  # held-out decisions, for the curves


class BCLearner(Learner):
    """`steps` counts the decisions shown to the network, which are drawn with replacement."""

    def __init__(self, config: Config, resuming: bool = False) -> None:
        super().__init__(config, resuming)
        self.lessons, self._unseen, self._unseen_matches = read_lessons(self.setup, config.bc)
        self.steps_an_update = STEPS_AN_UPDATE * config.bc.minibatch
        self.device = device_for(config)
        self.precision = choose_precision(config, self.device)
        if isinstance(self.network, AfterstateNetwork):
            self.network.temperature.fill_(1)  # the learnt preferences decide, and the forecasts hardly
        self.adam = Adam(dict(self.network.to(self.device).named_parameters()), config.bc)

    def _loss(self, lessons: Lessons, rows: NDArray[np.int64]) -> tuple[Tensor, dict[str, Tensor]]:
        seen = observe(self.setup, lessons.states, rows, version=self.config.observation_version)
        observation, mask, action, result = (
            torch.from_numpy(one).to(self.device)
            for one in (*seen, lessons.actions[rows], lessons.results[rows])
        )
        logits, value = run_network(self.network, observation.to(self.precision), mask)
        policy_loss = nn.functional.cross_entropy(logits, action)
        value_loss = ((value - result.nan_to_num()).square() * result.isfinite()).mean()
        charted = {"policy_loss": policy_loss, "value_loss": value_loss}
        return policy_loss + self.config.bc.value_weight * value_loss, charted

    def _improve(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        parts = rng.integers(len(self.lessons.actions), size=(STEPS_AN_UPDATE, self.config.bc.minibatch))
        self.network.train()
        scalars = self.adam.descend(
            lambda rows: self._loss(self.lessons, rows.cpu().numpy()), parts, progress
        )
        if unseen := len(self._unseen.actions):
            self.network.eval()
            with torch.no_grad():
                charted = self._loss(self._unseen, np.arange(0, unseen, -(-unseen // CHECKED)))[1]
            scalars |= {f"held_out/{name}": value.item() for name, value in charted.items()}
        return scalars

    def held_out(self) -> dict[str, Agreement]:
        if not self._unseen_matches:
            return {}
        agent = from_network(self.network, True, self.config.observation_version)
        return agreement(
            agent, self._unseen_matches, seats=lambda record: teachers_of(record, self.config.bc)
        )

    def _memory(self) -> tuple[dict[str, Any], Groups]:
        return {"records": self.lessons.fingerprint()}, self.adam.memory()

    def _recall(self, header: Mapping[str, Any], tensors: Mapping[str, Tensor], path: Path) -> None:
        if header["records"] != self.lessons.fingerprint():
            raise HanafudaError("the matches in bc.records have changed.")
        self.adam.recall(tensors)
