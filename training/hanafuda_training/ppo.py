"""Masked PPO: one update from one rollout."""

from collections import defaultdict

import numpy as np
import torch
from torch import nn

from hanafuda_training.config import PPO
from hanafuda_training.devices import run_network
from hanafuda_training.returns import advantages
from hanafuda_training.selfplay import Rollout


def update(
    network: nn.Module,
    critic: nn.Module | None,
    optimiser: torch.optim.Optimizer,
    rollout: Rollout,
    config: PPO,
    progress: float,
    rng: np.random.Generator,
) -> dict[str, float]:
    """Learn from a rollout, at `progress` from 0 to 1 of the run. Returns what TensorBoard shows."""
    learning_rate = config.learning_rate + progress * (config.final_learning_rate - config.learning_rate)
    entropy_weight = config.entropy + progress * (config.final_entropy - config.entropy)
    if progress > 1 - config.sharpening:
        entropy_weight = -config.entropy
    for group in optimiser.param_groups:
        group["lr"] = learning_rate

    discounts = np.where(rollout.done, 0, np.where(rollout.round_done, config.round_discount, 1))
    rewards = rollout.rewards * config.reward_scale
    gains, known = advantages(
        rollout.player, rollout.value, rewards, discounts, config.gamma, config.gae_lambda
    )
    usable = np.flatnonzero(known & rollout.by_learner)
    if len(usable) < 2:
        return {}
    targets = gains + rollout.value
    gain_mean, gain_spread = gains.flat[usable].mean(), gains.flat[usable].std()

    device = rollout.observation.device
    observations, masks = rollout.observation.flatten(0, 1), rollout.mask.flatten(0, 1)
    actions = torch.from_numpy(rollout.action).to(device).reshape(-1, 1)
    columns = np.stack(
        [np.log(rollout.probability), (gains - gain_mean) / (gain_spread + 1e-8), targets], axis=-1
    )
    numbers = torch.from_numpy(columns).to(device).flatten(0, 1)

    seen = defaultdict(list)
    for _ in range(config.epochs):
        for part in np.array_split(rng.permutation(usable), max(1, round(len(usable) / config.minibatch))):
            rows = torch.from_numpy(part).to(device)
            old_log_probability, advantage, target = numbers.index_select(0, rows).unbind(1)
            logits, value = run_network(
                network, observations.index_select(0, rows), masks.index_select(0, rows)
            )
            log_policy = logits.log_softmax(dim=1)
            log_ratio = log_policy.gather(1, actions[rows]).squeeze(1) - old_log_probability
            ratio = log_ratio.exp()
            clipped = ratio.clamp(1 - config.clip, 1 + config.clip)
            policy_loss = -torch.minimum(ratio * advantage, clipped * advantage).mean()
            value_loss = (value - target).square().mean()
            if critic is not None:
                corrected = value.detach() + critic(rollout.state.flatten(0, 1).index_select(0, rows))
                value_loss = value_loss + (corrected - target).square().mean()
            entropy = -(logits.softmax(dim=1) * log_policy).sum(dim=1).mean()

            optimiser.zero_grad()
            (policy_loss + config.value_weight * value_loss - entropy_weight * entropy).backward()
            nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], config.max_grad_norm, foreach=True)
            optimiser.step()

            with torch.no_grad():
                seen["losses/policy_loss"].append(policy_loss.detach())
                seen["losses/value_loss"].append(value_loss.detach())
                seen["losses/entropy"].append(entropy.detach())
                seen["losses/approx_kl"].append((ratio - 1 - log_ratio).mean())
                seen["losses/clipfrac"].append((ratio != clipped).float().mean())

    return {tag: torch.stack(values).mean().item() for tag, values in seen.items()} | {
        "losses/explained_variance": float(1 - gain_spread**2 / (targets.flat[usable].var() + 1e-8)),
        "charts/learning_rate": learning_rate,
        "charts/entropy_weight": entropy_weight,
    }
