"""The clipped policy gradient that PPO and MMD share. They differ in what holds the policy back."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from hanafuda_training.config.learners import PolicyGradient
from hanafuda_training.devices import run_network
from hanafuda_training.learners.optimiser import Adam, minibatches
from hanafuda_training.learners.selfplay import SelfPlayLearner

# From a minibatch's rows of the flattened rollout, its log policies and their mean entropy: a loss.
Penalty = Callable[[Tensor, Tensor, Tensor], Tensor]


def update(
    learner: SelfPlayLearner,
    adam: Adam,
    table: PolicyGradient,
    penalty: Penalty,
    progress: float,
    rng: np.random.Generator,
) -> dict[str, float]:
    rollout, critic = learner.rollout, learner.players.critic
    gains, usable = rollout.advantages(
        table.gamma, table.gae_lambda, table.round_discount, table.reward_scale
    )
    if usable.sum() < 2:
        return {}
    targets = gains + rollout.value
    spread, mean = torch.std_mean(gains[usable], correction=0)
    observations, masks = rollout.observation.flatten(0, 1), rollout.action_mask.flatten(0, 1)
    actions = rollout.action.reshape(-1, 1)
    played = rollout.policy.gather(2, rollout.action[..., None])[..., 0].log()
    numbers = torch.stack([played, (gains - mean) / (spread + 1e-8), targets], dim=-1).flatten(0, 1)

    def loss(rows: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        old_log_probability, advantage, target = numbers.index_select(0, rows).unbind(1)
        logits, value = run_network(
            learner.network, observations.index_select(0, rows), masks.index_select(0, rows)
        )
        log_policy = logits.log_softmax(dim=1)
        log_ratio = log_policy.gather(1, actions[rows]).squeeze(1) - old_log_probability
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - table.clip, 1 + table.clip)
        policy_loss = -torch.minimum(ratio * advantage, clipped * advantage).mean()
        value_loss = (value - target).square().mean()
        if critic is not None:
            corrected = value.detach() + critic(learner.states.flatten(0, 1).index_select(0, rows))
            value_loss = value_loss + (corrected - target).square().mean()
        entropy = -(logits.softmax(dim=1) * log_policy).sum(dim=1).mean()
        return policy_loss + table.value_weight * value_loss + penalty(rows, log_policy, entropy), {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "approx_kl": (ratio - 1 - log_ratio).mean(),
            "clipfrac": (ratio != clipped).float().mean(),
        }

    parts = minibatches(np.flatnonzero(usable.cpu()), table.minibatch, table.epochs, rng)
    explained = 1 - spread**2 / (targets[usable].var(correction=0) + 1e-8)
    return adam.descend(loss, parts, progress) | {"losses/explained_variance": float(explained)}
