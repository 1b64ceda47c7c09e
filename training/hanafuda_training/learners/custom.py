"""A user's learner, named as module:attribute. The trainer plays, and it learns from the rollouts."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch

from hanafuda_agents.user_code import import_named
from hanafuda_env.support.errors import HanafudaError, brief
from hanafuda_training.config.learners import Custom
from hanafuda_training.config.schema import Config
from hanafuda_training.learners.base import Learner, seeded_torch, users_code
from hanafuda_training.learners.state_dicts import StateDict
from hanafuda_training.learners.users_state import UsersState


class CustomLearner(Learner):
    def __init__(self, config: Config, resuming: bool = False) -> None:
        make = import_named(config.learner)
        super().__init__(config, resuming)
        settings = config.section(Custom)
        self.collector = self.make_collector(settings)
        with users_code(config), seeded_torch(config.seed, "learner"):
            self.users_learner = make(self.network, **json.loads(json.dumps(settings.options)))
            if not callable(getattr(self.users_learner, "update", None)):
                raise HanafudaError(f"The learner {config.learner} needs a method update(rollout, progress).")
        self.greedy = self.collector.actors.greedy = bool(getattr(self.users_learner, "greedy", False))
        self.collector.actors.epsilon = settings.epsilon
        if getattr(self.users_learner, "sees_all", False):
            self.collector.keep_hidden_cards()
        self._state = UsersState("custom", self.users_learner, self.network)
        self.state_dict()  # a state that cannot be stored should not wait for the first checkpoint

    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        rollout, play_style = self.collector.collect(rng, self.cluster), self.collector.play_style()
        scalars = self.users_learner.update(rollout, progress) or {}
        if not isinstance(scalars, Mapping):
            raise HanafudaError(
                f"update() returns a dict of numbers to chart, or None; not {brief(scalars)}."
            )
        return play_style | {str(tag): torch.as_tensor(value).item() for tag, value in scalars.items()}

    def state_dict(self) -> StateDict:
        with users_code(self.config):
            return self._state.state_dict()

    def load_state_dict(self, state: StateDict, source: Path) -> None:
        with users_code(self.config):
            self._state.load_state_dict(state)
