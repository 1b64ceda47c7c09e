"""A user's learner, named as module:attribute. The trainer plays, and it learns from the rollouts."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hanafuda_agents.user_code import import_named
from hanafuda_env.support.errors import HanafudaError, brief
from hanafuda_training.config.learners import Custom
from hanafuda_training.config.schema import Config
from hanafuda_training.learners.base import (
    Learner,
    StateDict,
    add_prefix,
    seeded_torch,
    strip_prefix,
    users_code,
)

_PLAIN = bool, int, float, str, type(None)


def _encode(value: Any, tensors: dict[str, Tensor]) -> Any:
    """A state as JSON, with its tensors moved out. Keys keep their types: an optimiser's are numbers."""
    if isinstance(value, Tensor | np.ndarray):
        tensors[name := str(len(tensors))] = torch.as_tensor(value)
        return {"tensor" if isinstance(value, Tensor) else "array": name}
    if isinstance(value, Mapping):
        return {"dict": [[_encode(name, tensors), _encode(one, tensors)] for name, one in value.items()]}
    if isinstance(value, list | tuple):
        return {"list" if isinstance(value, list) else "tuple": [_encode(one, tensors) for one in value]}
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, _PLAIN):
        raise HanafudaError(f"A learner's state cannot hold {brief(value)}: only tensors and plain data.")
    return value


def _decode(stored: Any, tensors: Mapping[str, Tensor]) -> Any:
    if not isinstance(stored, dict):
        return stored
    ((kind, content),) = stored.items()
    if kind in ("tensor", "array"):
        return tensors[content].clone() if kind == "tensor" else tensors[content].numpy().copy()
    if kind == "dict":
        return {_decode(name, tensors): _decode(one, tensors) for name, one in content}
    return {"list": list, "tuple": tuple}[kind](_decode(one, tensors) for one in content)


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
        self.state_dict()  # a state that cannot be stored should not wait for the first checkpoint

    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        rollout, play_style = self.collector.collect(rng, self.cluster), self.collector.play_style()
        scalars = self.users_learner.update(rollout, progress) or {}
        if not isinstance(scalars, Mapping):
            raise HanafudaError(
                f"update() returns a dict of numbers to chart, or None; not {brief(scalars)}."
            )
        return play_style | {str(tag): torch.as_tensor(value).item() for tag, value in scalars.items()}

    def _stateful_parts(self) -> dict[str, Any]:
        """What has a state: the learner if it says so, or else its modules, optimisers and schedules."""
        if hasattr(self.users_learner, "state_dict"):
            return {"": self.users_learner}
        parts: dict[str, Any] = {}
        for name, value in getattr(self.users_learner, "__dict__", {}).items():
            members = enumerate(value) if isinstance(value, list | tuple) else ()
            inner = value.items() if isinstance(value, Mapping) else members
            parts |= {name: value} | {
                f"{name}[{key}]": one for key, one in inner if hasattr(one, "state_dict")
            }
        return {
            name: one for name, one in parts.items() if hasattr(one, "state_dict") and one is not self.network
        }

    def state_dict(self) -> StateDict:
        tensors: dict[str, Tensor] = {}
        with users_code(self.config):
            encoded = _encode(
                {name: one.state_dict() for name, one in self._stateful_parts().items()}, tensors
            )
        return {"custom": encoded} | add_prefix("custom/", tensors)

    def load_state_dict(self, state: StateDict, source: Path) -> None:
        states = _decode(state["custom"], strip_prefix("custom/", state))
        if unmatched := sorted(states.keys() ^ self._stateful_parts().keys()):
            raise HanafudaError(f"only one of it and the learner has {unmatched[0]}. Make that in __init__.")
        with users_code(self.config):
            for name, one in self._stateful_parts().items():
                one.load_state_dict(states[name])
