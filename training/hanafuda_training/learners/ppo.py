"""Masked PPO, with a pool of past selves to play against."""

import copy
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from hanafuda_agents.networks.checkpoints import load_weights
from hanafuda_training.config.schema import Config
from hanafuda_training.learners import policy_gradients
from hanafuda_training.learners.base import Groups, between, seeded_torch, under
from hanafuda_training.learners.hidden_critic import HiddenCritic
from hanafuda_training.learners.optimiser import Adam
from hanafuda_training.learners.selfplay import Rollout, SelfPlayLearner


class PPOLearner(SelfPlayLearner):
    def __init__(self, config: Config, resuming: bool = False) -> None:
        super().__init__(config, resuming, config.ppo, config.pool.share)
        parameters = dict(self.network.named_parameters())
        if config.ppo.critic == "state":
            with seeded_torch(config.seed, "critic"):
                self.players.critic = HiddenCritic(self.batch.state_size).to(self.device)
            self.states = self.states.new_empty(*self.states.shape[:2], self.batch.state_size)
            parameters |= dict(self.players.critic.named_parameters("critic"))
        self.adam = Adam(parameters, config.ppo)
        if not self.opponent:
            self.players.past_self = copy.deepcopy(self.network).eval()
        self.pool: deque[dict[str, Tensor]] = deque(maxlen=config.pool.size)
        self._remember()

    def _remember(self) -> None:
        self.pool.append(copy.deepcopy(self.network.state_dict()))

    def collect(self, rng: np.random.Generator) -> Rollout:
        weights = self.pool[rng.integers(len(self.pool))]
        if self.players.past_self:
            self.players.past_self.load_state_dict(weights)
        return super().collect(rng)

    def _learn(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        ppo = self.config.ppo
        weight = between(ppo.entropy, ppo.final_entropy, progress)
        if progress > 1 - ppo.sharpening:
            weight = -ppo.entropy
        scalars = policy_gradients.update(
            self, self.adam, ppo, lambda rows, log_policy, entropy: -weight * entropy, progress, rng
        )
        if self.passed(self.config.pool.every):
            self._remember()
        return scalars | {"charts/entropy_weight": weight, "charts/pool_size": float(len(self.pool))}

    def _memory(self) -> tuple[dict[str, Any], Groups]:
        return {"pool": len(self.pool)}, {
            "critic": self.players.critic.state_dict() if self.players.critic else {},
            **{f"pool/{index}": weights for index, weights in enumerate(self.pool)},
            **self.adam.memory(),
        }

    def _recall(self, header: Mapping[str, Any], tensors: Mapping[str, Tensor], path: Path) -> None:
        self.pool.clear()
        for index in range(header["pool"]):
            load_weights(self.network, under(f"pool/{index}/", tensors), path)
            self._remember()
        if self.players.critic:
            load_weights(self.players.critic, under("critic/", tensors), path)
        self.adam.recall(tensors)
