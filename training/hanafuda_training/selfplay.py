"""Collecting self-play: the batch, the pool of past selves, and a rollout's buffers."""

import copy
from collections import deque
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import hanafuda_env
from hanafuda_agents import Agent
from hanafuda_agents.neural import sample_rows
from hanafuda_env.crew import ROWS_A_SHARE
from hanafuda_env.seeds import derive_seed
from hanafuda_training.config import Config
from hanafuda_training.devices import choose_precision, run_network
from hanafuda_training.learner import DIVERGED
from hanafuda_training.tallies import Tally


@dataclass(frozen=True)
class Rollout:
    """T steps of N matches. The next rollout overwrites it."""

    observation: Tensor  # [T, N, D]
    mask: Tensor  # [T, N, A]
    state: Tensor  # [T, N, S] with the hidden cards; S is 0 unless a critic reads them
    action: NDArray[np.int64]  # [T, N], as are the rest
    probability: NDArray[np.float32]  # of that action
    value: NDArray[np.float32]
    player: NDArray[np.int64]
    by_learner: NDArray[np.bool_]  # False where a past self or the opponent decided
    done: NDArray[np.bool_]
    round_done: NDArray[np.bool_]
    rewards: NDArray[np.float32]  # [T, N, seats]


class SelfPlay:
    """In the first environments the learner has one seat, and a past self all the others.

    An `opponent` takes the past selves' place, in every environment.
    """

    def __init__(
        self,
        config: Config,
        network: nn.Module,
        critic: nn.Module | None,
        opponent: Agent | None,
        device: torch.device,
    ) -> None:
        self._network, self._critic, self._opponent, self._device = network, critic, opponent, device
        self._past_self = copy.deepcopy(network)
        self.pool: deque[dict[str, Tensor]] = deque(maxlen=config.pool.size)
        self.remember()
        steps, envs = config.ppo.rollout, config.ppo.num_envs
        self.batch = batch = hanafuda_env.vector(
            config.game,
            envs,
            rules=config.rules,
            players=config.players,
            rounds=config.rounds,
            reward=config.reward,
            version=config.observation_version,
            seed=derive_seed(config.seed, "training"),
            threads=config.threads if envs >= 2 * ROWS_A_SHARE else 1,
            copy=False,
        )
        self._step = batch.reset()
        self._against_pool = np.arange(envs) < (envs if opponent else round(config.pool.share * envs))
        self._learner_seat = np.arange(envs) % batch.players
        self.tally = None
        if config.network.kind == "afterstates":
            own = self._learner_seat[:, None] == np.arange(batch.players)
            self.tally = Tally(batch._matches, steps, own | ~self._against_pool[:, None])
        self.precision = choose_precision(config.precision, device, config.observation_version)
        size = steps, envs
        self._rollout = Rollout(
            observation=torch.empty(*size, batch.observation_size, dtype=self.precision, device=device),
            mask=torch.empty(*size, batch.num_actions, dtype=torch.bool, device=device),
            state=torch.empty(*size, batch.state_size if critic else 0, device=device),
            action=np.empty(size, np.int64),
            probability=np.empty(size, np.float32),
            value=np.empty(size, np.float32),
            player=np.empty(size, np.int64),
            by_learner=np.empty(size, np.bool_),
            done=np.empty(size, np.bool_),
            round_done=np.empty(size, np.bool_),
            rewards=np.empty((*size, batch.players), np.float32),
        )

    def remember(self) -> None:
        """Add the network as it is now to the pool."""
        self.pool.append(copy.deepcopy(self._network.state_dict()))

    @torch.no_grad()
    def collect(self, rng: np.random.Generator) -> Rollout:
        out = self._rollout
        self._past_self.load_state_dict(self.pool[rng.integers(len(self.pool))])
        for now in range(len(out.action)):
            step = self._step
            observation = out.observation[now].copy_(torch.from_numpy(step.observation))
            mask = out.mask[now].copy_(torch.from_numpy(step.action_mask))
            logits, value = run_network(self._network, observation, mask)
            by_pool = self._against_pool & (step.player != self._learner_seat)
            if self._critic:
                value += self._critic(out.state[now].copy_(torch.from_numpy(self.batch.state())))
            if by_pool.any() and not self._opponent:
                rows = torch.from_numpy(np.flatnonzero(by_pool)).to(self._device)
                logits[rows] = run_network(self._past_self, observation[rows], mask[rows])[0]
            probabilities = logits.softmax(dim=1).cpu().numpy()
            if not np.isfinite(probabilities).all():
                raise hanafuda_env.HanafudaError(DIVERGED)
            action = sample_rows(probabilities, rng)
            out.probability[now] = probabilities[np.arange(len(action)), action]
            if by_pool.any() and self._opponent:
                action[by_pool] = self._opponent._act_rows(self.batch._matches, np.flatnonzero(by_pool))
            out.action[now] = action
            out.value[now], out.player[now], out.by_learner[now] = value.cpu().numpy(), step.player, ~by_pool
            self._step = step = self._play(now, action)
            out.rewards[now], out.done[now], out.round_done[now] = step.rewards, step.done, step.round_done
        return out

    def _play(self, now: int, action: NDArray[np.int64]) -> hanafuda_env.Step:
        if self.tally is None:
            return self.batch.step(action)
        matches, seats = self.batch._matches, self.batch.players
        self.tally.before_step(now, matches.rows)
        scores = matches.states["scores"][:, :seats]
        before, step = scores.copy(), self.batch.step(action)
        changes = np.where(step.done[:, None], step.final_scores, scores) - before
        self.tally.gains[now] = (seats * changes - changes.sum(axis=1, keepdims=True)) / (seats - 1)
        return step

    def catch_up(self) -> None:
        """After the batch's matches have been set from outside."""
        self._step = self.batch._present()
