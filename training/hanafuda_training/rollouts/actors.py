"""Who decides in self-play, here or on a cluster's worker."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hanafuda_agents import Agent
from hanafuda_agents.players.network import sample_actions
from hanafuda_env import HanafudaError
from hanafuda_env.envs.matches import Matches
from hanafuda_training.devices import run_network
from hanafuda_training.learners.base import DIVERGED
from hanafuda_training.rollouts.remote import Decided


@dataclass
class Players:
    """The network has the learner's seats. An `opponent`, or else a past self, has the others."""

    network: nn.Module
    opponent: Agent | None
    version: int
    precision: torch.dtype
    past_self: nn.Module | None = None
    critic: nn.Module | None = None
    greedy: bool = False
    epsilon: float = 0

    @torch.no_grad()
    def decide(
        self, matches: Matches, seen: tuple[Tensor, ...], own: NDArray[np.bool_], draws: NDArray[np.float64]
    ) -> Decided:
        """From the observations, masks and the critic's states: the actions, policies and values."""
        observation, mask, state = seen
        logits, value = run_network(self.network, observation, mask)
        if self.critic:
            value = value + self.critic(state)
        others = np.flatnonzero(~own)
        if len(others) and self.past_self:
            rows = torch.from_numpy(others).to(mask.device)
            logits[rows] = run_network(self.past_self, observation[rows], mask[rows])[0]
        policy = logits.softmax(dim=1)
        if not policy.isfinite().all():
            raise HanafudaError(DIVERGED)
        if self.greedy:
            policy = nn.functional.one_hot(logits.argmax(dim=1), logits.shape[1]).float()
        if self.epsilon:
            policy = policy.lerp(mask / mask.sum(dim=1, keepdim=True), self.epsilon)
        action = sample_actions(policy.cpu().numpy(), draws)
        if len(others) and self.opponent:
            action[others] = self.opponent.act_in_matches(matches, others)
        return action, policy.cpu().numpy(), value.cpu().numpy()

    def __call__(self, matches: Matches, own: NDArray[np.bool_], draws: NDArray[np.float64]) -> Decided:
        """The same on a worker, which has only the matches."""
        observation, mask = map(torch.from_numpy, matches.observe(matches.rows, version=self.version))
        state = torch.from_numpy(matches.observe_all(self.version)) if self.critic else torch.empty(0)
        return self.decide(matches, (observation.to(self.precision), mask, state), own, draws)
