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
from hanafuda_training.config.schema import Config
from hanafuda_training.learners.base import Groups, seeded_torch, under, users_code
from hanafuda_training.learners.selfplay import Rollout, SelfPlayLearner

_PLAIN = bool, int, float, str, type(None)


def _store(value: Any, tensors: dict[str, Tensor]) -> Any:
    """A state as JSON, with its tensors moved out. Keys keep their types: an optimiser's are numbers."""
    if isinstance(value, Tensor | np.ndarray):
        tensors[name := str(len(tensors))] = torch.as_tensor(value)
        return {"tensor" if isinstance(value, Tensor) else "array": name}
    if isinstance(value, Mapping):
        return {"dict": [[_store(name, tensors), _store(one, tensors)] for name, one in value.items()]}
    if isinstance(value, list | tuple):
        return {"list" if isinstance(value, list) else "tuple": [_store(one, tensors) for one in value]}
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, _PLAIN):
        raise HanafudaError(f"A learner's state cannot hold {brief(value)}: only tensors and plain data.")
    return value


def _restore(stored: Any, tensors: Mapping[str, Tensor]) -> Any:
    if not isinstance(stored, dict):
        return stored
    ((kind, content),) = stored.items()
    if kind in ("tensor", "array"):
        return tensors[content].clone() if kind == "tensor" else tensors[content].numpy().copy()
    if kind == "dict":
        return {_restore(name, tensors): _restore(one, tensors) for name, one in content}
    return {"list": list, "tuple": tuple}[kind](_restore(one, tensors) for one in content)


class CustomLearner(SelfPlayLearner):
    def __init__(self, config: Config, resuming: bool = False) -> None:
        make = import_named(config.learner)
        super().__init__(config, resuming, config.custom)
        with users_code(config), seeded_torch(config.seed, "learner"):
            self.own = make(self.network, **json.loads(json.dumps(config.custom.options)))
            if not callable(getattr(self.own, "update", None)):
                raise HanafudaError(f"The learner {config.learner} needs a method update(rollout, progress).")
        self.greedy = self.players.greedy = bool(getattr(self.own, "greedy", False))
        self.players.epsilon = config.custom.epsilon
        self._memory()  # a state that cannot be stored should not wait for the first checkpoint

    def _learn(self, rollout: Rollout, progress: float, rng: np.random.Generator) -> dict[str, float]:
        scalars = self.own.update(rollout, progress) or {}
        if not isinstance(scalars, Mapping):
            raise HanafudaError(
                f"update() returns a dict of numbers to chart, or None; not {brief(scalars)}."
            )
        return {str(tag): torch.as_tensor(value).item() for tag, value in scalars.items()}

    def _parts(self) -> dict[str, Any]:
        """What has a state: the learner if it says so, or else its modules, optimisers and schedules."""
        if hasattr(self.own, "state_dict"):
            return {"": self.own}
        parts: dict[str, Any] = {}
        for name, value in getattr(self.own, "__dict__", {}).items():
            members = enumerate(value) if isinstance(value, list | tuple) else ()
            inner = value.items() if isinstance(value, Mapping) else members
            parts |= {name: value} | {
                f"{name}[{key}]": one for key, one in inner if hasattr(one, "state_dict")
            }
        return {
            name: one for name, one in parts.items() if hasattr(one, "state_dict") and one is not self.network
        }

    def _memory(self) -> tuple[dict[str, Any], Groups]:
        tensors: dict[str, Tensor] = {}
        with users_code(self.config):
            state = _store({name: one.state_dict() for name, one in self._parts().items()}, tensors)
        return {"custom": state}, {"custom": tensors}

    def _recall(self, header: Mapping[str, Any], tensors: Mapping[str, Tensor], path: Path) -> None:
        states = _restore(header["custom"], under("custom/", tensors))
        if odd := sorted(states.keys() ^ self._parts().keys()):
            raise HanafudaError(f"only one of it and the learner has {odd[0]}. Make that in __init__.")
        with users_code(self.config):
            for name, one in self._parts().items():
                one.load_state_dict(states[name])
