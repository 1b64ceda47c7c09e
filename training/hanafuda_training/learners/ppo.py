"""Proximal policy optimisation (Schulman and others, arXiv 1707.06347), with illegal actions masked.

The network plays itself, and in a share of the matches a past self from a pool.
"""

import copy
from collections import deque
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from hanafuda_agents.networks.checkpoints import load_weights
from hanafuda_training.config.learners import PPO, PolicyGradientSettings, Pool
from hanafuda_training.config.schema import Config
from hanafuda_training.devices import run_for_all_outputs
from hanafuda_training.learners.base import Learner, linear_schedule, seeded_torch
from hanafuda_training.learners.hidden_critic import HiddenCritic
from hanafuda_training.learners.optimiser import Adam, LossLog
from hanafuda_training.learners.state_dicts import StateDict, add_prefix, strip_prefix
from hanafuda_training.ranks import Ranks
from hanafuda_training.rollouts.collect import Rollout


class PPOLearner(Learner):
    """A variant overrides `regulariser` and `regulariser_weight`, as MMD does."""

    has_pool = True
    regulariser_tag = "charts/entropy_weight"

    def __init__(self, config: Config, resuming: bool = False, ranks: Ranks | None = None) -> None:
        super().__init__(config, resuming, ranks)
        self.settings = settings = config.section(PolicyGradientSettings)
        self.has_pool &= not config.opponents  # they have past selves of their own
        self.collector = self.make_collector(settings, config.section(Pool).share if self.has_pool else 0)
        self.learns_win_value = (
            config.reward == "win"
            and settings.gamma == settings.round_discount == settings.reward_scale == 1
            and not (self.hooks and self.hooks.shapes_rewards)
        )

        self.pool: deque[StateDict] = deque()  # the past selves' weights
        if self.has_pool:
            self.pool = deque([self._copy_of_weights()], maxlen=config.section(Pool).size)
            if not self.opponent:
                self.collector.actors.past_self = copy.deepcopy(self.network).eval()

        parameters = self.trained_parameters()
        self.critic = None
        if isinstance(settings, PPO) and settings.critic == "state":
            with seeded_torch(config.seed, "critic"):
                self.critic = HiddenCritic(self.collector.batch.state_size).to(self.device)
            self.collector.add_critic(self.critic)
            parameters |= dict(self.critic.named_parameters("critic"))
        self.adam = Adam(parameters, settings, self.ranks)

    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        if self.has_pool:
            past_weights = self.pool[rng.integers(len(self.pool))]
            if past_self := self.collector.actors.past_self:
                past_self.load_state_dict(past_weights)

        rollout = self.collector.collect(rng, self.cluster)
        if self.hooks:
            self.hooks.shape_rewards(rollout, progress)
        scalars = self.collector.play_style() | self._optimise(rollout, progress, rng)
        if self.hooks:
            scalars |= self.hooks.after_update(rollout, progress)

        if self.has_pool:
            if self.just_passed(self.config.section(Pool).every):
                self.pool.append(self._copy_of_weights())
            scalars["charts/pool_size"] = float(len(self.pool))
        return scalars

    def _optimise(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        settings = self.settings
        regulariser_weight = self.regulariser_weight(progress)

        # Advantages by GAE, [T, N]. Only the learner's decisions that have one are usable.
        advantages, usable = rollout.advantages(
            settings.gamma, settings.gae_lambda, settings.round_discount, settings.reward_scale
        )
        returns = advantages + rollout.value
        all_advantages, all_returns, all_usable = (  # of every rank
            self.ranks.join(one.cpu().numpy(), axis=1) for one in (advantages, returns, usable)
        )
        if all_usable.sum() < 2:
            return {self.regulariser_tag: regulariser_weight}
        std, mean = torch.std_mean(torch.from_numpy(all_advantages[all_usable]), correction=0)
        explained_variance = 1 - std**2 / (all_returns[all_usable].var() + 1e-8)

        # From here on a decision is a row of [T * N, ...].
        advantages, returns = ((advantages - mean) / (std + 1e-8)).flatten(), returns.flatten()
        observations, masks = rollout.observation.flatten(0, 1), rollout.action_mask.flatten(0, 1)
        critic_states = rollout.state.flatten(0, 1)
        actions = rollout.action.reshape(-1, 1)
        old_log_probabilities = rollout.policy.flatten(0, 1).gather(1, actions).squeeze(1).log()

        learning_rate, log = self.adam.anneal(progress), LossLog()
        for _ in range(settings.epochs):
            for rows in self.adam.epoch(all_usable, rng):
                advantage, target = advantages.index_select(0, rows), returns.index_select(0, rows)
                outputs = run_for_all_outputs(
                    self.network, observations.index_select(0, rows), masks.index_select(0, rows)
                )
                logits, value = outputs[:2]

                # The clipped surrogate objective.
                log_policy = logits.log_softmax(dim=1)
                log_ratio = log_policy.gather(1, actions[rows]).squeeze(1) - old_log_probabilities[rows]
                ratio = log_ratio.exp()
                clipped_ratio = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                policy_loss = -torch.minimum(ratio * advantage, clipped_ratio * advantage).mean()

                value_loss = (value - target).square().mean()
                if self.critic:
                    corrected = value.detach() + self.critic(critic_states.index_select(0, rows))
                    value_loss = value_loss + (corrected - target).square().mean()

                entropy = -(logits.softmax(dim=1) * log_policy).sum(dim=1).mean()
                loss = policy_loss + settings.value_weight * value_loss
                loss = loss + self.regulariser(regulariser_weight, entropy, log_policy, rows)
                if self.hooks:
                    log.add_tagged(extra := self.hooks.losses(rollout, rows, outputs, progress))
                    loss = sum(extra.values(), loss)

                self.adam.minimise(loss)

                log.add(
                    policy_loss=policy_loss,
                    value_loss=value_loss,
                    entropy=entropy,
                    approx_kl=(ratio - 1 - log_ratio).mean(),
                    clipfrac=(ratio != clipped_ratio).float().mean(),
                )

        return log.means() | {
            "charts/learning_rate": learning_rate,
            "losses/explained_variance": float(explained_variance),
            self.regulariser_tag: regulariser_weight,
        }

    def regulariser(self, weight: float, entropy: Tensor, log_policy: Tensor, rows: Tensor) -> Tensor:
        """The loss's last term: the entropy bonus. `log_policy` [B, A] is at `rows` [B] of the rollout."""
        return -weight * entropy

    def regulariser_weight(self, progress: float) -> float:
        """At the run's end the bonus turns into a penalty, which sharpens the policy."""
        ppo = self.config.section(PPO)
        if progress > 1 - ppo.sharpening:
            return -ppo.entropy
        return linear_schedule(ppo.entropy, ppo.final_entropy, progress)

    def _copy_of_weights(self) -> StateDict:
        return copy.deepcopy(self.network.state_dict())

    def state_dict(self) -> StateDict:
        state: StateDict = {"pool": len(self.pool)} if self.has_pool else {}
        for index, weights in enumerate(self.pool):
            state |= add_prefix(f"pool/{index}/", weights)
        if self.critic:
            state |= add_prefix("critic/", self.critic.state_dict())
        return state | self.adam.state_dict()

    def load_state_dict(self, state: StateDict, source: Path) -> None:
        self.pool.clear()
        for index in range(state["pool"] if self.has_pool else 0):
            # By way of the network, which checks the weights and puts them on its device.
            load_weights(self.network, strip_prefix(f"pool/{index}/", state), source)
            self.pool.append(self._copy_of_weights())
        if self.critic:
            load_weights(self.critic, strip_prefix("critic/", state), source)
        self.adam.load_state_dict(state)
