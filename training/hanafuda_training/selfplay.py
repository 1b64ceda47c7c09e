"""Collecting self-play: the batch, the pool of past selves, and a rollout's buffers."""

import copy
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

import hanafuda_env
from hanafuda_agents.neural import sample_rows
from hanafuda_env.seeds import derive_seed
from hanafuda_training.config import Config
from hanafuda_training.devices import choose_precision, run_network

DIVERGED = "Training diverged. Lower ppo.learning_rate or ppo.reward_scale."


@dataclass(frozen=True)
class Rollout:
    """T steps of N matches. The next rollout overwrites it."""

    observation: Tensor  # [T, N, D]
    mask: Tensor  # [T, N, A]
    action: NDArray[np.int64]  # [T, N], as are the rest
    probability: NDArray[np.float32]  # of that action
    value: NDArray[np.float32]
    player: NDArray[np.int64]
    by_learner: NDArray[np.bool_]  # False where a past self decided
    done: NDArray[np.bool_]
    round_done: NDArray[np.bool_]
    rewards: NDArray[np.float32]  # [T, N, seats]


class SelfPlay:
    """In the first environments the learner has one seat, and a past self all the others."""

    def __init__(self, config: Config, network: nn.Module, device: torch.device) -> None:
        self._network, self._device = network, device
        self._past_self = copy.deepcopy(network)
        self.pool: deque[dict[str, Tensor]] = deque(maxlen=config.pool.size)
        self.remember()
        steps, envs = config.ppo.rollout, config.ppo.num_envs
        self._batch = batch = hanafuda_env.vector(
            config.game,
            envs,
            rules=config.rules,
            players=config.players,
            rounds=config.rounds,
            reward=config.reward,
            version=config.observation_version,
            seed=derive_seed(config.seed, "training"),
            copy=False,
        )
        self._step = batch.reset()
        self._against_pool = np.arange(envs) < round(config.pool.share * envs)
        self._learner_seat = np.arange(envs) % batch.players
        self.precision = choose_precision(config.precision, device)
        size = steps, envs
        self._rollout = Rollout(
            observation=torch.empty(*size, batch.observation_size, dtype=self.precision, device=device),
            mask=torch.empty(*size, batch.num_actions, dtype=torch.bool, device=device),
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
            if by_pool.any():
                rows = torch.from_numpy(np.flatnonzero(by_pool)).to(self._device)
                logits[rows] = run_network(self._past_self, observation[rows], mask[rows])[0]
            probabilities = logits.softmax(dim=1).cpu().numpy()
            if not np.isfinite(probabilities).all():
                raise hanafuda_env.HanafudaError(DIVERGED)
            out.action[now] = action = sample_rows(probabilities, rng)
            out.probability[now] = probabilities[np.arange(len(action)), action]
            out.value[now], out.player[now], out.by_learner[now] = value.cpu().numpy(), step.player, ~by_pool
            self._step = step = self._batch.step(action)
            out.rewards[now], out.done[now], out.round_done[now] = step.rewards, step.done, step.round_done
        return out

    def matches_in_play(self) -> dict[str, NDArray[Any]]:
        """As seeds and actions, which mean the same in every release."""
        matches = self._batch._matches
        played = np.arange(matches.lengths.max()) < matches.lengths[:, None]
        return {
            "seeds": matches.states["seed"].view(np.int64),
            "moves": matches.moves[:, : played.shape[1]] * played,
            "lengths": matches.lengths,
        }

    def restore_matches(self, seeds: NDArray[Any], moves: NDArray[Any], lengths: NDArray[Any]) -> None:
        matches = self._batch._matches
        matches.restart(matches.rows, seeds.view(np.uint64).tolist())
        for index in range(int(lengths.max())):
            rows = np.flatnonzero(lengths > index)
            matches.step(rows, moves[rows, index].astype(np.int64))
        self._step = self._batch._present()
