"""What every learner has: a network, a count of decisions, matches in play, and a snapshot on disk."""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import hanafuda_agents
from hanafuda_agents.analysis.agreement import Agreement
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.networks.checkpoints import load_weights, write_checkpoint
from hanafuda_agents.networks.tensor_files import read_tensors, write_tensors
from hanafuda_agents.user_code import describe
from hanafuda_env.envs.matches import Matches
from hanafuda_env.support.errors import HanafudaError, found_in
from hanafuda_env.support.seeds import derive_seed
from hanafuda_training.config.schema import Config
from hanafuda_training.learners.equity_counts import Tally
from hanafuda_training.learners.initial_network import new_network, starting_network

SNAPSHOT_FORMAT = 1
_SNAPSHOT = "training snapshot"
DIVERGED = "Training diverged. Lower the learning rate or the reward_scale."

Groups = dict[str, Mapping[str, Any]]  # tensors or arrays, by group and name


def under(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def between(start: float, end: float, progress: float) -> float:
    return start + progress * (end - start)


@contextlib.contextmanager
def seeded_torch(seed: int, *purpose: int | str) -> Iterator[None]:
    """torch's own generator is seeded inside, and put back afterwards."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(derive_seed(seed, *purpose))
        yield


@contextlib.contextmanager
def users_code(config: Config) -> Iterator[None]:
    """Where a user's network or learner takes part, its faults are bad input."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, HanafudaError | MemoryError) or not config.has_users_code:
            raise
        raise HanafudaError(f"Your network or learner raised {describe(error)}") from error


class Learner(ABC):
    """Each update draws from a generator of its own, so a resumed run repeats an unbroken one exactly."""

    matches: Matches | None = None
    tally: Tally | None = None
    cluster: Cluster | None = None  # where the rollouts are played
    steps_an_update: int
    precision = torch.float32
    _tally_group = "tally"
    greedy = False  # its checkpoints play the highest logit

    def __init__(self, config: Config, resuming: bool = False) -> None:
        self.config, self.setup, self.steps = config, config.setup(), 0
        self.cpu_seconds, self._warm = 0.0, False
        with seeded_torch(config.seed, "weights"):
            self.network = new_network(config)
        if config.start and not resuming:
            self.network.load_state_dict(starting_network(config).state_dict())
        self.opponent = None
        if config.opponent:
            with found_in("opponent"):
                self.opponent = hanafuda_agents.load(config.opponent)
                self.opponent.prepare_for_setup(self.setup)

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

    def _catch_up(self) -> None:  # noqa: B027
        """After the matches have been set from a snapshot."""

    def held_out(self) -> dict[str, Agreement]:
        """How often it makes the moves of recorded matches that it did not learn from."""
        return {}

    @property
    def progress(self) -> float:
        """From 0 to 1 of the run, or a little more."""
        config = self.config
        return self.cpu_seconds / config.cpu_seconds if config.cpu_seconds else self.steps / config.steps

    def passed(self, every: int) -> bool:
        """Whether the last update went past a multiple of `every` steps."""
        return every > 0 and self.steps // every > (self.steps - self.steps_an_update) // every

    def update(self) -> dict[str, float]:
        rng = np.random.default_rng(derive_seed(self.config.seed, "update", self.steps))
        if self.opponent:
            self.opponent.reseed(derive_seed(self.config.seed, "opponent", self.steps))
        progress, start = self.progress, time.process_time()
        self.steps += self.steps_an_update
        with users_code(self.config), seeded_torch(self.config.seed, "update", self.steps):
            scalars = self._improve(progress, rng)
        if self.config.cpu_seconds and self._warm:  # the first update may have had to compile
            self.cpu_seconds += time.process_time() - start
        self._warm = True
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
        write_checkpoint(
            self.network,
            path,
            self.setup,
            config.observation_version,
            info,
            greedy=self.greedy,
            network_options=config.network.options,
        )

    def _opponent_mark(self) -> dict[str, str]:
        return {"opponent": self.opponent.weights_fingerprint()} if self.opponent else {}

    def save_snapshot(self, path: Path) -> None:
        header, groups = self._memory()
        groups |= {"network": self.network.state_dict()}
        groups |= {"matches": _in_play(self.matches)} if self.matches else {}
        if self.tally:
            groups[self._tally_group] = {**groups.get(self._tally_group, {}), "counts": self.tally.counts}
        header |= {"cpu_seconds": self.cpu_seconds} if self.cpu_seconds else {}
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
            if self.matches:
                _restore(
                    self.matches, **{name: one.numpy() for name, one in under("matches/", tensors).items()}
                )
                self._catch_up()
            if self.tally:
                self.tally.counts[:] = tensors[f"{self._tally_group}/counts"].numpy()
            self._recall(header, tensors, path)
            load_weights(self.network, under("network/", tensors), path)
            self.steps, self.cpu_seconds = int(header["steps"]), float(header.get("cpu_seconds", 0))
        except (KeyError, TypeError, ValueError, IndexError, RuntimeError) as error:
            raise HanafudaError(f"{path} does not fit this run's config: {error}") from None


def _in_play(matches: Matches) -> dict[str, NDArray[Any]]:
    """As seeds and actions, which mean the same in every release."""
    played = np.arange(matches.lengths.max()) < matches.lengths[:, None]
    return {
        "seeds": matches.states["seed"].astype(np.int64),
        "moves": matches.moves[:, : played.shape[1]] * played,
        "lengths": matches.lengths,
    }


def _restore(matches: Matches, seeds: NDArray[Any], moves: NDArray[Any], lengths: NDArray[Any]) -> None:
    if {len(seeds), len(moves), len(lengths)} != {len(matches.rows)}:
        raise HanafudaError("it holds another number of matches than num_envs")
    matches.restart(matches.rows, seeds.view(np.uint64).tolist())
    for index in range(int(lengths.max())):
        rows = np.flatnonzero(lengths > index)
        matches.step(rows, moves[rows, index].astype(np.int64))
