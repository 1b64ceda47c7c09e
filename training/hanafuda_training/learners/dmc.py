"""Deep Monte Carlo (DouZero; Zha and others, arXiv 2106.06135): action values fitted to whole episodes.

An action's value is the network's value plus an advantage: how far its logit is above the legal actions'
mean. So any network will do, and its greedy policy plays the action of the highest value.
"""

import dataclasses
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hanafuda_training.config.learners import DMC
from hanafuda_training.config.schema import Config
from hanafuda_training.devices import run_for_all_outputs
from hanafuda_training.learners.base import Learner
from hanafuda_training.learners.optimiser import Adam, LossLog
from hanafuda_training.learners.state_dicts import StateDict
from hanafuda_training.ranks import Ranks
from hanafuda_training.rollouts.collect import Rollout


def monte_carlo_returns(rollout: Rollout, settings: DMC) -> tuple[Tensor, Tensor]:
    """[T, N] each: what a decision earned until its episode's end, and whether the rollout holds that end."""
    without_values = dataclasses.replace(rollout, value=torch.zeros_like(rollout.value))
    returns = without_values.advantages(settings.gamma, 1, settings.round_discount, settings.reward_scale)[0]
    ends = rollout.done if settings.round_discount else rollout.round_done
    return returns, (ends.flip(0).cumsum(dim=0).flip(0) > 0) & rollout.by_learner


class DMCLearner(Learner):
    greedy = True

    def __init__(self, config: Config, resuming: bool = False, ranks: Ranks | None = None) -> None:
        super().__init__(config, resuming, ranks)
        self.settings = config.section(DMC)
        self.collector = self.make_collector(self.settings)
        self.collector.actors.greedy, self.collector.actors.epsilon = True, self.settings.epsilon
        self.adam = Adam(self.trained_parameters(), self.settings, self.ranks)

    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        settings, rollout = self.settings, self.collector.collect(rng, self.cluster)
        if self.hooks:
            self.hooks.shape_rewards(rollout, progress)
        returns, usable = monte_carlo_returns(rollout, settings)
        all_usable = self.ranks.join(usable.cpu().numpy(), axis=1)  # of every rank
        # From here on a decision is a row of [T * N, ...].
        observations, masks = rollout.observation.flatten(0, 1), rollout.action_mask.flatten(0, 1)
        actions, returns = rollout.action.reshape(-1, 1), returns.flatten()

        learning_rate, log = self.adam.anneal(progress), LossLog()
        for _ in range(settings.epochs):
            for rows in self.adam.epoch(all_usable, rng):
                mask = masks.index_select(0, rows)
                outputs = run_for_all_outputs(self.network, observations.index_select(0, rows), mask)
                logits, value = outputs[:2]
                played_logit = logits.gather(1, actions[rows])[:, 0]
                advantage = played_logit - (logits * mask).sum(dim=1) / mask.sum(dim=1)
                loss = (value + settings.logit_worth * advantage - returns[rows]).square().mean()
                log.add(value_loss=loss)
                if self.hooks:
                    log.add_tagged(extra := self.hooks.losses(rollout, rows, outputs, progress))
                    loss = sum(extra.values(), loss)
                self.adam.minimise(loss)

        charts = {"charts/learning_rate": learning_rate, "charts/usable_share": float(usable.float().mean())}
        scalars = self.collector.play_style() | log.means() | charts
        return scalars | (self.hooks.after_update(rollout, progress) if self.hooks else {})

    def state_dict(self) -> StateDict:
        return self.adam.state_dict()

    def load_state_dict(self, state: StateDict, source: Path) -> None:
        self.adam.load_state_dict(state)
