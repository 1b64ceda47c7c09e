"""Magnetic mirror descent (Sokota and others, arXiv 2206.05825).

PPO's policy gradient is held near the policy that played, and pulled toward a magnet. With hidden cards plain
self-play can circle for ever; the pull makes it settle, at an equilibrium of the regularised game.
"""

import copy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hanafuda_agents.networks.checkpoints import load_weights
from hanafuda_training.config.learners import MMD
from hanafuda_training.config.schema import Config
from hanafuda_training.devices import run_network
from hanafuda_training.learners.base import linear_schedule
from hanafuda_training.learners.ppo import PPOLearner
from hanafuda_training.learners.state_dicts import StateDict, add_prefix, strip_prefix
from hanafuda_training.ranks import Ranks

MIN_PROBABILITY = 1e-8  # so that no divergence is infinite


def kl_divergence(log_policy: Tensor, other: Tensor) -> Tensor:
    """The mean of KL(policy, other), where `other` holds probabilities. Both are [B, A]."""
    return (log_policy.exp() * (log_policy - other.clamp(min=MIN_PROBABILITY).log())).sum(dim=1).mean()


class MMDLearner(PPOLearner):
    settings: MMD
    has_pool = False
    regulariser_tag = "charts/magnet_weight"

    def __init__(self, config: Config, resuming: bool = False, ranks: Ranks | None = None) -> None:
        super().__init__(config, resuming, ranks)
        # None stands for the uniform policy.
        self.magnet = copy.deepcopy(self.network).eval() if self.settings.magnet_every else None

    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        scalars = super().learn(progress, rng)
        if self.magnet and self.just_passed(self.settings.magnet_every):
            self.magnet.load_state_dict(self.network.state_dict())
        return scalars

    def regulariser(self, weight: float, entropy: Tensor, log_policy: Tensor, rows: Tensor) -> Tensor:
        old_policy = self.collector.rollout.policy.flatten(0, 1)[rows]
        from_magnet = kl_divergence(log_policy, self._magnet_policy(rows))
        return weight * from_magnet + self.settings.proximity * kl_divergence(log_policy, old_policy)

    def regulariser_weight(self, progress: float) -> float:
        return linear_schedule(self.settings.magnet, self.settings.final_magnet, progress)

    @torch.no_grad()
    def _magnet_policy(self, rows: Tensor) -> Tensor:
        rollout = self.collector.rollout
        mask = rollout.action_mask.flatten(0, 1)[rows]
        if self.magnet is None:
            return mask / mask.sum(dim=1, keepdim=True)
        return run_network(self.magnet, rollout.observation.flatten(0, 1)[rows], mask)[0].softmax(dim=1)

    def state_dict(self) -> StateDict:
        return super().state_dict() | add_prefix("magnet/", self.magnet.state_dict() if self.magnet else {})

    def load_state_dict(self, state: StateDict, source: Path) -> None:
        if self.magnet:
            load_weights(self.magnet, strip_prefix("magnet/", state), source)
        super().load_state_dict(state, source)
