"""All that a run carries from one update to the next, and its snapshot on disk."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hanafuda_agents.checkpoints import load_weights, write_checkpoint
from hanafuda_agents.networks import Network
from hanafuda_agents.tensors import read_tensors, write_tensors
from hanafuda_env.errors import HanafudaError
from hanafuda_env.seeds import derive_seed
from hanafuda_training import ppo
from hanafuda_training.config import Config
from hanafuda_training.devices import choose_device
from hanafuda_training.selfplay import DIVERGED, Rollout, SelfPlay

SNAPSHOT_FORMAT = 1
_SNAPSHOT = "training snapshot"


def _under(prefix: str, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


class Learner:
    """Each update draws from a generator of its own, so a resumed run repeats an unbroken one exactly."""

    def __init__(self, config: Config) -> None:
        self.config, self.setup = config, config.setup()
        device = choose_device(config.device)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(derive_seed(config.seed, "weights"))
            self.network = Network(self.setup, config.observation_version, config.network).to(device)
        self.optimiser = torch.optim.Adam(self.network.parameters(), eps=1e-5, fused=True)
        self.selfplay = SelfPlay(config, self.network, device)
        self.steps = 0
        self.steps_an_update = config.ppo.num_envs * config.ppo.rollout

    def passed(self, every: int) -> bool:
        """Whether the last update went past a multiple of `every` steps."""
        return every > 0 and self.steps // every > (self.steps - self.steps_an_update) // every

    def update(self) -> dict[str, float]:
        rng = np.random.default_rng(derive_seed(self.config.seed, "update", self.steps))
        rollout = self.selfplay.collect(rng)
        progress = self.steps / self.config.steps
        scalars = ppo.update(self.network, self.optimiser, rollout, self.config.ppo, progress, rng)
        if not all(weights.isfinite().all() for weights in self.network.parameters()):
            raise HanafudaError(DIVERGED)  # before these weights can replace the last good checkpoint
        self.steps += self.steps_an_update
        if self.passed(self.config.pool.every):
            self.selfplay.remember()
        return scalars | self._play_style(rollout)

    def _play_style(self, rollout: Rollout) -> dict[str, float]:
        scalars = {"charts/pool_size": float(len(self.selfplay.pool))}
        if rollout.round_done.any():
            scalars["charts/round_length"] = float(1 / rollout.round_done.mean())
        for name, action in self.setup.spec.charted_actions.items():
            offered = rollout.mask[..., action].cpu().numpy() & rollout.by_learner
            if offered.any():
                scalars[f"charts/{name}_rate"] = float((rollout.action[offered] == action).mean())
        return scalars

    def save_checkpoint(self, path: Path) -> None:
        info: dict[str, Any] = {"steps": self.steps, "seed": self.config.seed, "reward": self.config.reward}
        info["precision"] = str(self.selfplay.precision).removeprefix("torch.")
        write_checkpoint(self.network, path, self.setup, self.config.observation_version, info)

    def save_snapshot(self, path: Path) -> None:
        groups: dict[str, dict[str, Any]] = {
            "network": self.network.state_dict(),
            "matches": {name: torch.tensor(array) for name, array in self.selfplay.matches_in_play().items()},
            **{f"pool/{index}": weights for index, weights in enumerate(self.selfplay.pool)},
            **{
                f"adam/{name}": self.optimiser.state.get(one, {})
                for name, one in self.network.named_parameters()
            },
        }
        tensors = {
            f"{group}/{name}": one for group, members in groups.items() for name, one in members.items()
        }
        write_tensors(
            path, _SNAPSHOT, SNAPSHOT_FORMAT, {"steps": self.steps, "pool": len(self.selfplay.pool)}, tensors
        )

    def load_snapshot(self, path: Path) -> None:
        header, tensors = read_tensors(path, _SNAPSHOT, SNAPSHOT_FORMAT)
        try:
            self.selfplay.pool.clear()
            for index in range(header["pool"]):
                load_weights(self.network, _under(f"pool/{index}/", tensors), path)
                self.selfplay.remember()
            load_weights(self.network, _under("network/", tensors), path)
            moments = [_under(f"adam/{name}/", tensors) for name, _ in self.network.named_parameters()]
            state = {index: moment for index, moment in enumerate(moments) if moment}
            self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
            matches = {name: tensor.numpy() for name, tensor in _under("matches/", tensors).items()}
            if {len(array) for array in matches.values()} != {self.config.ppo.num_envs}:
                raise HanafudaError("it holds another number of matches than ppo.num_envs")
            self.selfplay.restore_matches(**matches)
            self.steps = int(header["steps"])
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise HanafudaError(f"{path} does not fit this run's config: {error}") from None
