"""Deep Monte Carlo (DouZero; Zha and others, arXiv 2106.06135): action values fitted to whole episodes.

An action's value is the network's value plus its logit's lead over the legal actions' mean. So any network
will do, and its greedy policy plays the action of the highest value.
"""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hanafuda_training.config.learners import DMC
from hanafuda_training.config.schema import Config
from hanafuda_training.devices import run_network
from hanafuda_training.learners.base import Groups
from hanafuda_training.learners.optimiser import Adam, minibatches
from hanafuda_training.learners.selfplay import Rollout, SelfPlayLearner


def returns(rollout: Rollout, table: DMC) -> tuple[Tensor, Tensor]:
    """What each decision earned until its episode's end, and where that end lies within the rollout."""
    unvalued = dataclasses.replace(rollout, value=torch.zeros_like(rollout.value))
    earned = unvalued.advantages(table.gamma, 1, table.round_discount, table.reward_scale)[0]
    ends = rollout.done if table.round_discount else rollout.round_done
    return earned, (ends.flip(0).cumsum(dim=0).flip(0) > 0) & rollout.by_learner


class DMCLearner(SelfPlayLearner):
    greedy = True

    def __init__(self, config: Config, resuming: bool = False) -> None:
        super().__init__(config, resuming, config.dmc)
        self.players.greedy, self.players.epsilon = True, config.dmc.epsilon
        self.adam = Adam(dict(self.network.named_parameters()), config.dmc)

    def _learn(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        dmc = self.config.dmc
        targets, usable = (one.flatten() for one in returns(rollout, dmc))
        observations, masks = rollout.observation.flatten(0, 1), rollout.action_mask.flatten(0, 1)
        actions = rollout.action.reshape(-1, 1)

        def loss(rows: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
            mask = masks.index_select(0, rows)
            logits, value = run_network(self.network, observations.index_select(0, rows), mask)
            lead = logits.gather(1, actions[rows])[:, 0] - (logits * mask).sum(dim=1) / mask.sum(dim=1)
            error = (value + dmc.logit_worth * lead - targets[rows]).square().mean()
            return error, {"value_loss": error}

        parts = minibatches(np.flatnonzero(usable.cpu()), dmc.minibatch, dmc.epochs, rng)
        return self.adam.descend(loss, parts, progress) | {
            "charts/usable_share": float(usable.float().mean())
        }

    def _memory(self) -> tuple[dict[str, Any], Groups]:
        return {}, self.adam.memory()

    def _recall(self, header: Mapping[str, Any], tensors: Mapping[str, Tensor], path: Path) -> None:
        self.adam.recall(tensors)
