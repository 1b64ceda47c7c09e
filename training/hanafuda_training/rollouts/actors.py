"""Who decides in a rollout, here or on a cluster's worker."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hanafuda_agents import Agent
from hanafuda_agents.networks.kinds import ILLEGAL
from hanafuda_agents.players.policy import sample_actions
from hanafuda_env import HanafudaError
from hanafuda_env.envs.matches import Matches
from hanafuda_training.devices import fastest_precision, run_network
from hanafuda_training.rollouts.remote import Decisions

DIVERGED = "Training diverged. Lower the learning rate or the reward_scale."


def check_highest_logits(highest: NDArray[np.floating[Any]]) -> None:
    """Of each decision. Once they are of the size of ILLEGAL, the mask can no longer be relied on."""
    if not (np.abs(highest) < -ILLEGAL / 2).all():  # a NaN fails too
        raise HanafudaError(DIVERGED)


@dataclass
class Actors:
    """The network has the learner's seats. An `opponent`, or else a past self, has the others."""

    network: nn.Module
    opponent: Agent | None
    observation_version: int
    precision: torch.dtype
    auto_precision: bool = False  # a worker chooses its own
    past_self: nn.Module | None = None
    critic: nn.Module | None = None  # it sees the hidden cards, and corrects the network's values
    greedy: bool = False
    epsilon: float = 0  # the share of the moves that are made at random

    @torch.no_grad()
    def decide(
        self,
        matches: Matches,
        observation: Tensor,  # [N, D]
        mask: Tensor,  # [N, A]
        critic_state: Tensor,  # [N, S], or empty without a critic
        by_learner: NDArray[np.bool_],  # [N]
        draws: NDArray[np.float64],  # [N] from 0 to 1
    ) -> Decisions:
        """The actions [N], the policies [N, A] and the values [N]."""
        logits, value = run_network(self.network, observation, mask)
        if self.critic:
            value = value + self.critic(critic_state)
        others = np.flatnonzero(~by_learner)
        if len(others) and self.past_self:
            rows = torch.from_numpy(others).to(mask.device)
            logits[rows] = run_network(self.past_self, observation[rows], mask[rows])[0]
        check_highest_logits(logits.amax(dim=1).cpu().numpy())
        policy = logits.softmax(dim=1)
        if self.greedy:
            policy = nn.functional.one_hot(logits.argmax(dim=1), logits.shape[1]).float()
        if self.epsilon:
            policy = policy.lerp(mask / mask.sum(dim=1, keepdim=True), self.epsilon)
        action = sample_actions(policy.cpu().numpy(), draws)
        if len(others) and self.opponent:
            action[others] = self.opponent.act_in_matches(matches, others)
        return action, policy.cpu().numpy(), value.cpu().numpy()

    def act(self, matches: Matches, by_learner: NDArray[np.bool_], draws: NDArray[np.float64]) -> Decisions:
        """`decide` for a worker, which has only the matches."""
        version = self.observation_version
        observation, mask = map(torch.from_numpy, matches.observe(matches.rows, version=version))
        critic_state = torch.from_numpy(matches.observe_all(version)) if self.critic else torch.empty(0)
        precision = fastest_precision(observation.device) if self.auto_precision else self.precision
        return self.decide(matches, observation.to(precision), mask, critic_state, by_learner, draws)
