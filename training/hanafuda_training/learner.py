"""What every learner has: a network, a count of decisions, matches in play, and a snapshot on disk."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import hanafuda_agents
from hanafuda_agents.checkpoints import load_weights, write_checkpoint
from hanafuda_agents.networks import build_network
from hanafuda_agents.tensors import read_tensors, write_tensors
from hanafuda_env.errors import HanafudaError, found_in
from hanafuda_env.matches import Matches
from hanafuda_env.seeds import derive_seed
from hanafuda_training.config import Config
from hanafuda_training.starts import starting_network

SNAPSHOT_FORMAT = 1
_SNAPSHOT = "training snapshot"
DIVERGED = "Training diverged. Lower the learning rate or ppo.reward_scale."

Groups = dict[str, Mapping[str, Any]]  # tensors or arrays, by group and name


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


class Learner(ABC):
    """Each update draws from a generator of its own, so a resumed run repeats an unbroken one exactly."""

    matches: Matches
    steps_an_update: int
    precision = torch.float32

    def __init__(self, config: Config, resuming: bool = False) -> None:
        self.config, self.setup, self.steps = config, config.setup(), 0
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(derive_seed(config.seed, "weights"))
            self.network = build_network(self.setup, config.observation_version, config.network)
        if config.start and not resuming:
            self.network.load_state_dict(starting_network(config).state_dict())
        self.opponent = None
        if config.opponent:
            with found_in("opponent"):
                self.opponent = hanafuda_agents.load(config.opponent)
                self.opponent._prepare(self.setup)

    @abstractmethod
    def _improve(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        """Play and learn, at `progress` from 0 to 1 of the run. Returns what TensorBoard shows."""

    @abstractmethod
    def _memory(self) -> tuple[dict[str, Any], Groups]:
        """The rest of a snapshot: entries for its header, and tensors."""

    @abstractmethod
    def _recall(self, header: Mapping[str, Any], tensors: Mapping[str, Tensor], path: Path) -> None:
        """Take up what `_memory` gave. The matches are already restored, and the network is next."""

    def close(self) -> None:  # noqa: B027 (only some learners have threads to end)
        pass

    def passed(self, every: int) -> bool:
        """Whether the last update went past a multiple of `every` steps."""
        return every > 0 and self.steps // every > (self.steps - self.steps_an_update) // every

    def update(self) -> dict[str, float]:
        rng = np.random.default_rng(derive_seed(self.config.seed, "update", self.steps))
        if self.opponent:
            self.opponent.reseed(derive_seed(self.config.seed, "opponent", self.steps))
        progress = self.steps / self.config.steps
        self.steps += self.steps_an_update
        scalars = self._improve(progress, rng)
        if not all(weights.isfinite().all() for weights in self.network.parameters()):
            raise HanafudaError(DIVERGED)  # before these weights can replace the last good checkpoint
        return scalars

    def _play_style(
        self,
        round_done: NDArray[np.bool_],
        actions: NDArray[np.int64],
        offered: Mapping[int, NDArray[np.bool_]],
    ) -> dict[str, float]:
        """`offered` tells where the learner could take each charted action."""
        scalars = {"charts/round_length": float(1 / round_done.mean())} if round_done.any() else {}
        for name, action in self.setup.spec.charted_actions.items():
            if offered[action].any():
                scalars[f"charts/{name}_rate"] = float((actions[offered[action]] == action).mean())
        return scalars

    def save_checkpoint(self, path: Path) -> None:
        config = self.config
        info: dict[str, Any] = {"steps": self.steps, "seed": config.seed, "reward": config.reward}
        info |= {"precision": str(self.precision).removeprefix("torch."), "learner": config.learner}
        write_checkpoint(self.network, path, self.setup, config.observation_version, info)

    def _opponent_mark(self) -> dict[str, str]:
        return {"opponent": self.opponent._fingerprint()} if self.opponent else {}

    def save_snapshot(self, path: Path) -> None:
        header, groups = self._memory()
        groups |= {"network": self.network.state_dict(), "matches": self._matches_in_play()}
        tensors = {
            f"{group}/{name}": torch.as_tensor(one)
            for group, members in groups.items()
            for name, one in members.items()
        }
        write_tensors(
            path,
            _SNAPSHOT,
            SNAPSHOT_FORMAT,
            {"steps": self.steps, **self._opponent_mark(), **header},
            tensors,
        )

    def load_snapshot(self, path: Path) -> None:
        header, tensors = read_tensors(path, _SNAPSHOT, SNAPSHOT_FORMAT)
        if any(header.get(key) != mark for key, mark in self._opponent_mark().items()):
            raise HanafudaError(
                f"Cannot resume: the weights of the opponent, {self.config.opponent}, have changed."
            )
        try:
            self._restore_matches(**{name: one.numpy() for name, one in under("matches/", tensors).items()})
            self._recall(header, tensors, path)
            load_weights(self.network, under("network/", tensors), path)
            self.steps = int(header["steps"])
        except (KeyError, TypeError, ValueError, IndexError, RuntimeError) as error:
            raise HanafudaError(f"{path} does not fit this run's config: {error}") from None

    def _matches_in_play(self) -> dict[str, NDArray[Any]]:
        """As seeds and actions, which mean the same in every release."""
        matches = self.matches
        played = np.arange(matches.lengths.max()) < matches.lengths[:, None]
        return {
            "seeds": matches.states["seed"].astype(np.int64),
            "moves": matches.moves[:, : played.shape[1]] * played,
            "lengths": matches.lengths,
        }

    def _restore_matches(self, seeds: NDArray[Any], moves: NDArray[Any], lengths: NDArray[Any]) -> None:
        matches = self.matches
        if {len(seeds), len(moves), len(lengths)} != {len(matches.rows)}:
            raise HanafudaError("it holds another number of matches than num_envs")
        matches.restart(matches.rows, seeds.view(np.uint64).tolist())
        for index in range(int(lengths.max())):
            rows = np.flatnonzero(lengths > index)
            matches.step(rows, moves[rows, index].astype(np.int64))
