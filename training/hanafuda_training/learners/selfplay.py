"""Learners that learn from rollouts of a torch network's play, and the rollouts' buffers."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import hanafuda_env
from hanafuda_env.support.seeds import derive_seed
from hanafuda_env.support.threads import ROWS_PER_TASK
from hanafuda_training.config.learners import Rollouts
from hanafuda_training.config.schema import Config
from hanafuda_training.devices import choose_precision, device_for
from hanafuda_training.learners.base import Learner
from hanafuda_training.learners.equity_counts import Tally
from hanafuda_training.rollouts.actors import Players
from hanafuda_training.rollouts.advantages import advantages
from hanafuda_training.rollouts.remote import play_on


@dataclass(frozen=True)
class Rollout:
    """T steps of N matches. The next rollout overwrites it. docs/learners.md has it for users' learners."""

    observation: Tensor  # [T, N, D]
    action_mask: Tensor  # [T, N, A]
    policy: Tensor  # [T, N, A] that the learner's action was drawn from
    action: Tensor  # [T, N], as are the next five
    value: Tensor
    player: Tensor
    by_learner: Tensor  # False where a past self or the opponent decided
    done: Tensor
    round_done: Tensor
    rewards: Tensor  # [T, N, seats]

    def advantages(
        self, gamma: float = 1, gae_lambda: float = 1, round_discount: float = 1, reward_scale: float = 1
    ) -> tuple[Tensor, Tensor]:
        """Generalised advantages along each seat's own decisions, and where the learner has one."""
        player, value, rewards, done, round_done = (
            one.cpu().numpy() for one in (self.player, self.value, self.rewards, self.done, self.round_done)
        )
        discounts = np.where(done, 0, np.where(round_done, round_discount, 1))
        gains, known = (
            torch.from_numpy(one).to(self.value.device)
            for one in advantages(player, value, rewards * reward_scale, discounts, gamma, gae_lambda)
        )
        return gains, known & self.by_learner


class SelfPlayLearner(Learner):
    """In a `pooled` share of the matches the learner has one seat only; against an opponent, in all."""

    def __init__(self, config: Config, resuming: bool, table: Rollouts, pooled: float = 0) -> None:
        super().__init__(config, resuming)
        steps, envs = size = table.rollout, table.num_envs
        self.steps_an_update = steps * envs
        self.device = device = device_for(config)
        self.precision = choose_precision(config, device)
        self.players = Players(
            self.network.to(device), self.opponent, config.observation_version, self.precision
        )
        self.batch = batch = hanafuda_env.vector(
            config.game,
            envs,
            rules=config.rules,
            players=config.players,
            rounds=config.rounds,
            reward=config.reward,
            version=config.observation_version,
            seed=derive_seed(config.seed, "training"),
            threads=config.threads if envs >= 2 * ROWS_PER_TASK else 1,
            copy=False,
        )
        self._step, self.matches = batch.reset(), batch.matches
        rows = self.matches.rows[:, None]
        shared = envs if self.opponent else round(pooled * envs)
        sides = self.setup.sides
        self._seats = (rows % sides == np.arange(batch.players) % sides) | (rows >= shared)
        if config.network.kind == "afterstates":
            self.tally = Tally(self.matches, steps, self._seats)

        def empty(dtype: torch.dtype, *more: int) -> Tensor:
            return torch.empty(*size, *more, dtype=dtype, device=device)

        self.states = empty(torch.float32, 0)  # with the hidden cards, where a critic reads them
        self.rollout = Rollout(
            observation=empty(self.precision, batch.observation_size),
            action_mask=empty(torch.bool, batch.num_actions),
            policy=empty(torch.float32, batch.num_actions),
            action=empty(torch.int64),
            value=empty(torch.float32),
            player=empty(torch.int64),
            by_learner=empty(torch.bool),
            done=empty(torch.bool),
            round_done=empty(torch.bool),
            rewards=empty(torch.float32, batch.players),
        )

    @abstractmethod
    def _learn(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Returns what TensorBoard shows."""

    def _improve(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        rollout = self.collect(rng)
        round_done = rollout.round_done.cpu().numpy().copy()
        offered = {
            action: (rollout.action_mask[..., action] & rollout.by_learner).cpu().numpy()
            for action in self.setup.spec.charted_actions.values()
        }
        style = self._play_style(round_done, rollout.action.cpu().numpy(), offered)
        self.network.train()
        scalars = self._learn(rollout, progress, rng)
        if self.tally:
            self.tally.after_rollout(self, round_done)
        return style | scalars

    def collect(self, rng: np.random.Generator) -> Rollout:
        out, matches, players = self.rollout, self.batch.matches, self.players
        draws = rng.random(out.action.shape)
        self.network.eval()
        far = play_on(self.cluster, players, matches, self._seats, draws) if self.cluster else None
        for now in range(len(draws)):
            step = self._step
            own = self._seats[matches.rows, step.player]
            _write(out, now, observation=step.observation, action_mask=step.action_mask, player=step.player)
            if players.critic:
                self.states[now].copy_(torch.from_numpy(self.batch.state()))
            seen = out.observation[now], out.action_mask[now], self.states[now]
            action, policy, value = (
                [one[now] for one in far] if far else players.decide(matches, seen, own, draws[now])
            )
            _write(out, now, action=action, policy=policy, value=value, by_learner=own)
            self._step = step = self._play(now, action)
            _write(out, now, rewards=step.rewards, done=step.done, round_done=step.round_done)
        return out

    def _play(self, now: int, action: NDArray[np.int64]) -> hanafuda_env.Step:
        if self.tally is None:
            return self.batch.step(action)
        rows = self.batch.matches.rows
        self.tally.before_step(now, rows)
        step = self.batch.step(action)
        self.tally.after_step(now, rows, step)
        return step

    def _catch_up(self) -> None:
        self._step = self.batch.current_step()

    def close(self) -> None:
        self.batch.close()


def _write(rollout: Rollout, now: int, **arrays: NDArray[np.generic]) -> None:
    for name, array in arrays.items():
        getattr(rollout, name)[now].copy_(torch.from_numpy(array))
