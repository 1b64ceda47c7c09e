"""The PPO learner: its optimiser and its pool of past selves, between updates and on disk."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hanafuda_agents.checkpoints import load_weights
from hanafuda_env.seeds import derive_seed
from hanafuda_training import ppo
from hanafuda_training.config import Config
from hanafuda_training.critics import HiddenCritic
from hanafuda_training.devices import choose_device
from hanafuda_training.learner import Groups, Learner, under
from hanafuda_training.selfplay import SelfPlay

EPSILON = 1e-5


class PPOLearner(Learner):
    def __init__(self, config: Config, resuming: bool = False) -> None:
        super().__init__(config, resuming)
        device = choose_device("cpu" if config.network.kind == "afterstates" else config.device)
        self.critic = None
        self._parameters = dict(self.network.to(device).named_parameters())
        if config.ppo.critic == "state":
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(derive_seed(config.seed, "critic"))
                self.critic = HiddenCritic(self.setup.layouts(config.observation_version)[1].size).to(device)
            self._parameters |= dict(self.critic.named_parameters("critic"))
        self.optimiser = torch.optim.Adam(self._parameters.values(), eps=EPSILON, fused=True)
        self.selfplay = SelfPlay(config, self.network, self.critic, self.opponent, device)
        self.matches, self.precision = self.selfplay.batch._matches, self.selfplay.precision
        self.steps_an_update = config.ppo.num_envs * config.ppo.rollout

    def _improve(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        rollout = self.selfplay.collect(rng)
        scalars = ppo.update(
            self.network, self.critic, self.optimiser, rollout, self.config.ppo, progress, rng
        )
        if self.selfplay.tally:
            self.selfplay.tally.after_rollout(self, rollout.round_done)
        if self.passed(self.config.pool.every):
            self.selfplay.remember()
        offered = {
            action: rollout.mask[..., action].cpu().numpy() & rollout.by_learner
            for action in self.setup.spec.charted_actions.values()
        }
        scalars["charts/pool_size"] = float(len(self.selfplay.pool))
        return scalars | self._play_style(rollout.round_done, rollout.action, offered)

    def close(self) -> None:
        self.selfplay.batch.close()

    def _memory(self) -> tuple[dict[str, Any], Groups]:
        return {"pool": len(self.selfplay.pool)}, {
            "tally": {"counts": self.selfplay.tally.counts} if self.selfplay.tally else {},
            "critic": self.critic.state_dict() if self.critic else {},
            **{f"pool/{index}": weights for index, weights in enumerate(self.selfplay.pool)},
            **{f"adam/{name}": self.optimiser.state.get(one, {}) for name, one in self._parameters.items()},
        }

    def _recall(self, header: Mapping[str, Any], tensors: Mapping[str, Tensor], path: Path) -> None:
        self.selfplay.pool.clear()
        for index in range(header["pool"]):
            load_weights(self.network, under(f"pool/{index}/", tensors), path)
            self.selfplay.remember()
        if self.selfplay.tally:
            self.selfplay.tally.counts[:] = tensors["tally/counts"].numpy()
        if self.critic:
            load_weights(self.critic, under("critic/", tensors), path)
        moments = [under(f"adam/{name}/", tensors) for name in self._parameters]
        state = {index: moment for index, moment in enumerate(moments) if moment}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": state})
        self.selfplay.catch_up()
