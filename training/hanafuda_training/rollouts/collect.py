"""Collecting rollouts: a torch network plays T steps of N matches, into buffers that are used again."""

import contextlib
import functools
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import hanafuda_env
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_env.core.setup import Setup
from hanafuda_env.envs.matches import Rows, Step
from hanafuda_env.support.seeds import derive_seed
from hanafuda_env.support.threads import ROWS_PER_TASK
from hanafuda_training.config.learners import RolloutSettings
from hanafuda_training.config.schema import Config
from hanafuda_training.rollouts.actors import Actors
from hanafuda_training.rollouts.advantages import advantages
from hanafuda_training.rollouts.league import seats_against
from hanafuda_training.rollouts.memory import check_room
from hanafuda_training.rollouts.remote import play_remotely


@dataclass(frozen=True)
class Rollout:
    """T steps of N matches. The next rollout overwrites it. Users' learners get it too."""

    observation: Tensor  # [T, N, D]
    action_mask: Tensor  # [T, N, A]
    policy: Tensor  # [T, N, A] that the learner's action was drawn from
    action: Tensor  # [T, N]
    value: Tensor  # [T, N]
    player: Tensor  # [T, N]
    by_learner: Tensor  # [T, N] False where a past self or the opponent decided
    done: Tensor  # [T, N]
    round_done: Tensor  # [T, N]
    rewards: Tensor  # [T, N, seats]
    state: Tensor  # [T, N, S] the critic's tensor, with the hidden cards; [T, N, 0] unless it was asked for

    def advantages(
        self, gamma: float = 1, gae_lambda: float = 1, round_discount: float = 1, reward_scale: float = 1
    ) -> tuple[Tensor, Tensor]:
        """Generalised advantages along each seat's own decisions, and where the learner has one."""
        player, value, rewards, done, round_done = (
            one.cpu().numpy() for one in (self.player, self.value, self.rewards, self.done, self.round_done)
        )
        discounts = np.where(done, 0, np.where(round_done, round_discount, 1))
        advantage, known = (
            torch.from_numpy(one).to(self.value.device)
            for one in advantages(player, value, rewards * reward_scale, discounts, gamma, gae_lambda)
        )
        return advantage, known & self.by_learner


class RolloutListener(Protocol):
    """It is told of a rollout as it is played. `t` counts the steps from 0."""

    def before_step(self, t: int, rows: Rows) -> None: ...

    def after_step(self, t: int, rows: Rows, step: Step) -> None: ...

    def after_rollout(self, round_done: NDArray[np.bool_]) -> None: ...


def _bytes_per_decision(config: Config, precision: torch.dtype) -> int:
    """Of a Rollout without its `state`."""
    setup = config.setup()
    observation = precision.itemsize * setup.layouts(config.observation_version)[0].size
    scalars = 8 + 4 + 8 + 1 + 1 + 1  # from `action` to `round_done`
    return observation + (1 + 4) * setup.spec.num_actions + scalars + 4 * setup.players


class Collector:
    """It keeps a run's matches in play, or a rank's `own`. A past self plays in `past_self_share` of all."""

    listener: RolloutListener | None = None

    def __init__(
        self,
        config: Config,
        settings: RolloutSettings,
        actors: Actors,
        device: torch.device,
        past_self_share: float = 0,
        own: slice = slice(None),
    ) -> None:
        self._own_rows = rows = np.arange(settings.num_envs)[own]
        steps, envs = settings.rollout, len(rows)
        self.actors, self._settings = actors, settings
        self._bytes_per_decision = _bytes_per_decision(config, actors.precision)
        check_room(settings, self._bytes_per_decision, device, envs)
        new_batch = functools.partial(
            hanafuda_env.vector,
            config.game,
            rules=config.rules,
            players=config.players,
            rounds=config.rounds,
            reward=config.reward,
            version=config.observation_version,
            seed=derive_seed(config.seed, "training"),
            threads=config.threads if envs >= 2 * ROWS_PER_TASK else 1,
            copy=False,
        )
        self.batch = batch = new_batch(envs)
        batch.reset()
        self.matches = batch.matches
        if envs < settings.num_envs:
            with contextlib.closing(new_batch(settings.num_envs)) as whole:
                self.matches.restart(self.matches.rows, whole.matches.states["seed"][rows].tolist())
        self.seats = seats_against(
            actors.opponent, self.matches.setup, settings.num_envs, past_self_share
        ).part(rows)

        def empty(dtype: torch.dtype, *more: int) -> Tensor:
            return torch.empty(steps, envs, *more, dtype=dtype, device=device)

        self.rollout = Rollout(
            observation=empty(actors.precision, batch.observation_size),
            action_mask=empty(torch.bool, batch.num_actions),
            policy=empty(torch.float32, batch.num_actions),
            action=empty(torch.int64),
            value=empty(torch.float32),
            player=empty(torch.int64),
            by_learner=empty(torch.bool),
            done=empty(torch.bool),
            round_done=empty(torch.bool),
            rewards=empty(torch.float32, batch.players),
            state=empty(torch.float32, 0),
        )

    def keep_hidden_cards(self) -> None:
        """Fill the rollouts' `state`."""
        state, size = self.rollout.state, self.batch.state_size
        check_room(
            self._settings, self._bytes_per_decision + state.itemsize * size, state.device, state.shape[1]
        )
        self.rollout = replace(self.rollout, state=state.new_empty(*state.shape[:2], size))

    def add_critic(self, critic: nn.Module) -> None:
        """Have it correct the rollouts' values, from their `state`."""
        self.actors.critic = critic
        self.keep_hidden_cards()

    def collect(self, rng: np.random.Generator, cluster: Cluster | None = None) -> Rollout:
        """Play the next rollout. The network plays in eval mode, and is left in training mode."""
        rollout, matches, actors = self.rollout, self.matches, self.actors
        draws = rng.random((self._settings.rollout, self._settings.num_envs))[:, self._own_rows]
        actors.network.eval()
        remote = play_remotely(cluster, actors, matches, self.seats, draws) if cluster else None
        step = self.batch.current_step()  # a snapshot may have replaced the matches
        for t in range(len(draws)):
            by_learner = self.seats.to_move(matches, matches.rows)
            self._store(t, observation=step.observation, action_mask=step.action_mask, player=step.player)
            if rollout.state.shape[-1]:
                self._store(t, state=self.batch.state())
            if remote:
                action, policy, value = (array[t] for array in remote)
            else:
                inputs = rollout.observation[t], rollout.action_mask[t], rollout.state[t]
                action, policy, value = actors.decide(matches, *inputs, by_learner, draws[t])
            self._store(t, action=action, policy=policy, value=value, by_learner=by_learner)
            step = self._step(t, action)
            self._store(t, rewards=step.rewards, done=step.done, round_done=step.round_done)
        if self.listener:
            self.listener.after_rollout(rollout.round_done.cpu().numpy())
        actors.network.train()
        return rollout

    def _step(self, t: int, action: NDArray[np.int64]) -> Step:
        if self.listener is None:
            return self.batch.step(action)
        self.listener.before_step(t, self.matches.rows)
        step = self.batch.step(action)
        self.listener.after_step(t, self.matches.rows, step)
        return step

    def _store(self, t: int, **arrays: NDArray[np.generic]) -> None:
        for name, array in arrays.items():
            getattr(self.rollout, name)[t].copy_(torch.from_numpy(array))

    def play_style(self) -> dict[str, float]:
        """`measure_play_style` of the last rollout."""
        rollout = self.rollout
        tensors = rollout.action_mask, rollout.action, rollout.by_learner, rollout.round_done
        return measure_play_style(self.matches.setup, *(one.cpu().numpy() for one in tensors))

    def close(self) -> None:
        self.batch.close()


def measure_play_style(
    setup: Setup,
    action_mask: NDArray[np.bool_],  # [T, N, A]
    action: NDArray[np.int64],  # [T, N]
    by_learner: NDArray[np.bool_],  # [T, N]
    round_done: NDArray[np.bool_],  # [T, N]
) -> dict[str, float]:
    """By TensorBoard tag: a round's mean length, and how often the learner took each charted action."""
    scalars = {"charts/round_length": float(1 / round_done.mean())} if round_done.any() else {}
    for name, charted in setup.spec.charted_actions.items():
        offered = action_mask[..., charted] & by_learner
        if offered.any():
            scalars[f"charts/{name}_rate"] = float((action[offered] == charted).mean())
    return scalars
