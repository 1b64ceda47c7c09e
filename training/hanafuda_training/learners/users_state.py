"""The state of a user's learner or hooks, in the form that a snapshot holds."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hanafuda_env.support.errors import HanafudaError, brief
from hanafuda_training.learners.state_dicts import StateDict, add_prefix, strip_prefix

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
        raise HanafudaError(f"Your code's state cannot hold {brief(value)}: only tensors and plain data.")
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


class UsersState:
    """`name` is the key of the state's plain data in a snapshot, and the prefix of its tensors."""

    def __init__(self, name: str, owner: Any, network: nn.Module) -> None:
        self._name, self._owner, self._network = name, owner, network

    def _attributes(self) -> dict[str, Any]:
        """Those that have a state, also from within a list or dict."""
        parts: dict[str, Any] = {}
        for name, value in getattr(self._owner, "__dict__", {}).items():
            members = enumerate(value) if isinstance(value, list | tuple) else ()
            inner = value.items() if isinstance(value, Mapping) else members
            parts |= {name: value} | {f"{name}[{key}]": one for key, one in inner}
        return {
            name: one
            for name, one in parts.items()
            if hasattr(one, "state_dict") and one is not self._network
        }

    def _parts(self) -> dict[str, Any]:
        """The owner if it says so, or else its modules, optimisers and schedules."""
        return {"": self._owner} if hasattr(self._owner, "state_dict") else self._attributes()

    def modules(self) -> dict[str, nn.Module]:
        found = {"": self._owner} if isinstance(self._owner, nn.Module) else self._attributes()
        return {name: one for name, one in found.items() if isinstance(one, nn.Module)}

    def state_dict(self) -> StateDict:
        tensors: dict[str, Tensor] = {}
        encoded = _encode({name: one.state_dict() for name, one in self._parts().items()}, tensors)
        return {self._name: encoded} | add_prefix(f"{self._name}/", tensors)

    def load_state_dict(self, state: StateDict) -> None:
        states = _decode(state[self._name], strip_prefix(f"{self._name}/", state))
        if unmatched := sorted(states.keys() ^ self._parts().keys()):
            raise HanafudaError(f"only one of it and your code has {unmatched[0]}. Make that in __init__.")
        for name, one in self._parts().items():
            one.load_state_dict(states[name])
