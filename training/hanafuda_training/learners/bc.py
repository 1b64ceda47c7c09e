"""Behaviour cloning: a network learns to make the moves of recorded matches."""

import math
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hanafuda_agents.analysis.agreement import Agreement, agreement
from hanafuda_agents.networks.base import BuiltInNetwork
from hanafuda_agents.players.network import from_network
from hanafuda_env import HanafudaError
from hanafuda_env.core.setup import HISTORY_VERSION
from hanafuda_env.envs.matches import observe
from hanafuda_training.config.learners import BC
from hanafuda_training.config.schema import Config
from hanafuda_training.devices import run_network
from hanafuda_training.learners.base import Learner
from hanafuda_training.learners.bc_dataset import Dataset, cloned_seats, read_datasets
from hanafuda_training.learners.optimiser import Adam, LossLog
from hanafuda_training.learners.state_dicts import StateDict

MINIBATCHES_PER_UPDATE = 32
MAX_CHARTED_DECISIONS = 2048  # of the held-out set, whose losses each update charts


class BCLearner(Learner):
    """`steps` counts the decisions shown to the network, which are drawn with replacement."""

    learns_win_value = True

    def __init__(self, config: Config, resuming: bool = False) -> None:
        super().__init__(config, resuming)
        self.settings = settings = config.section(BC)
        self._training_set, self._held_out_set, self._held_out_matches = read_datasets(
            self.setup, settings, config.observation_version == HISTORY_VERSION
        )
        self.steps_per_update = MINIBATCHES_PER_UPDATE * settings.minibatch
        if isinstance(self.network, BuiltInNetwork):
            self.network.prepare_for_cloning()
        self.adam = Adam(dict(self.network.named_parameters()), settings)

    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        decisions = len(self._training_set.actions)
        learning_rate, log = self.adam.anneal(progress), LossLog()
        self.network.train()
        for rows in rng.integers(decisions, size=(MINIBATCHES_PER_UPDATE, self.settings.minibatch)):
            policy_loss, value_loss = self._losses(self._training_set, rows)
            self.adam.minimise(policy_loss + self.settings.value_weight * value_loss)
            log.add(policy_loss=policy_loss, value_loss=value_loss)
        return log.means() | {"charts/learning_rate": learning_rate} | self._held_out_losses()

    def _losses(self, dataset: Dataset, rows: NDArray[np.int64]) -> tuple[Tensor, Tensor]:
        """The cross-entropy of the recorded moves, and the squared error on the matches' results."""
        inputs = observe(
            self.setup, dataset.states, rows, None, self.config.observation_version, lambda: dataset.histories
        )
        observation, mask, action, result = (
            torch.from_numpy(one).to(self.device)
            for one in (*inputs, dataset.actions[rows], dataset.results[rows])
        )
        logits, value = run_network(self.network, observation.to(self.precision), mask)
        policy_loss = nn.functional.cross_entropy(logits, action)
        return policy_loss, ((value - result.nan_to_num()).square() * result.isfinite()).mean()

    @torch.no_grad()
    def _held_out_losses(self) -> dict[str, float]:
        if not (decisions := len(self._held_out_set.actions)):
            return {}
        self.network.eval()
        rows = np.arange(0, decisions, math.ceil(decisions / MAX_CHARTED_DECISIONS))
        policy_loss, value_loss = self._losses(self._held_out_set, rows)
        return {"held_out/policy_loss": policy_loss.item(), "held_out/value_loss": value_loss.item()}

    def held_out(self) -> dict[str, Agreement]:
        if not self._held_out_matches:
            return {}
        agent = from_network(self.network, True, self.config.observation_version)
        return agreement(
            agent, self._held_out_matches, seats=lambda record: cloned_seats(record, self.settings)
        )

    def state_dict(self) -> StateDict:
        return {"records": self._training_set.fingerprint()} | self.adam.state_dict()

    def load_state_dict(self, state: StateDict, source: Path) -> None:
        if state["records"] != self._training_set.fingerprint():
            raise HanafudaError("the matches in bc.records have changed.")
        self.adam.load_state_dict(state)
