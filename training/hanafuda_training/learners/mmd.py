"""Magnetic mirror descent (Sokota and others, arXiv 2206.05825).

A policy gradient is held near the policy that played, and pulled toward a magnet. With hidden cards plain
self-play can circle for ever; the pull makes it settle, at an equilibrium of the regularised game.
"""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hanafuda_agents.networks.checkpoints import load_weights
from hanafuda_training.config.schema import Config
from hanafuda_training.devices import run_network
from hanafuda_training.learners import policy_gradients
from hanafuda_training.learners.base import Groups, between, under
from hanafuda_training.learners.optimiser import Adam
from hanafuda_training.learners.selfplay import Rollout, SelfPlayLearner

LEAST = 1e-8  # a probability counts as at least this, so that no divergence is infinite


def divergence(log_policy: Tensor, other: Tensor) -> Tensor:
    """The mean of KL(policy, other), where `other` holds probabilities."""
    return (log_policy.exp() * (log_policy - other.clamp(min=LEAST).log())).sum(dim=1).mean()


class MMDLearner(SelfPlayLearner):
    def __init__(self, config: Config, resuming: bool = False) -> None:
        super().__init__(config, resuming, config.mmd)
        self.adam = Adam(dict(self.network.named_parameters()), config.mmd)
        self.magnet = copy.deepcopy(self.network).eval() if config.mmd.magnet_every else None

    @torch.no_grad()
    def _magnets_policy(self, rows: Tensor) -> Tensor:
        mask = self.rollout.action_mask.flatten(0, 1)[rows]
        if self.magnet is None:
            return mask / mask.sum(dim=1, keepdim=True)
        return run_network(self.magnet, self.rollout.observation.flatten(0, 1)[rows], mask)[0].softmax(dim=1)

    def _learn(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        mmd, played = self.config.mmd, rollout.policy.flatten(0, 1)
        pull = between(mmd.magnet, mmd.final_magnet, progress)

        def penalty(rows: Tensor, log_policy: Tensor, entropy: Tensor) -> Tensor:
            from_magnet = divergence(log_policy, self._magnets_policy(rows))
            return pull * from_magnet + mmd.proximity * divergence(log_policy, played[rows])

        scalars = policy_gradients.update(self, self.adam, mmd, penalty, progress, rng)
        if self.magnet and self.passed(mmd.magnet_every):
            self.magnet.load_state_dict(self.network.state_dict())
        return scalars | {"charts/magnet_weight": pull}

    def _memory(self) -> tuple[dict[str, Any], Groups]:
        return {}, {"magnet": self.magnet.state_dict() if self.magnet else {}, **self.adam.memory()}

    def _recall(self, header: Mapping[str, Any], tensors: Mapping[str, Tensor], path: Path) -> None:
        if self.magnet:
            load_weights(self.magnet, under("magnet/", tensors), path)
        self.adam.recall(tensors)
