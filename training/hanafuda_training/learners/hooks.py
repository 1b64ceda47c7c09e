"""A user's hooks, named as module:attribute: a shaped reward, an extra loss, and a call after each update."""

import contextlib
import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hanafuda_agents.user_code import describe, import_named
from hanafuda_env.support.errors import HanafudaError, brief
from hanafuda_training.config.schema import Config
from hanafuda_training.learners.users_state import UsersState
from hanafuda_training.rollouts.actors import DIVERGED
from hanafuda_training.rollouts.collect import Rollout

METHODS = "rewards", "loss", "after_update"


class HookError(HanafudaError):
    """The run can go on from its last snapshot once the hook is mended."""


@dataclass(frozen=True)
class Minibatch:
    """B of the learner's decisions, and what the network now makes of them. A `loss` hook gets it."""

    rows: Tensor  # [B] their places in a rollout's tensors, after flatten(0, 1)
    observation: Tensor  # [B, D]
    action_mask: Tensor  # [B, A]
    action: Tensor  # [B]
    state: Tensor  # [B, S], or [B, 0] unless the hidden cards are kept
    logits: Tensor  # [B, A]
    value: Tensor  # [B]
    outputs: tuple[Any, ...]  # whatever else the network returned


class Hooks:
    """Each method calls the user's of that name, if there is one, and checks what it returns."""

    def __init__(self, config: Config, network: nn.Module, device: torch.device) -> None:
        self._name, make = config.hooks, import_named(config.hooks)
        with self._blamed("__init__"):
            self._own = make(network, **copy.deepcopy(config.hook_options))
        self._methods = {name for name in METHODS if callable(getattr(self._own, name, None))}
        if not self._methods:
            raise HanafudaError(f"{self._name} has none of the methods {', '.join(METHODS)}.")
        self.shapes_rewards = "rewards" in self._methods
        if self.shapes_rewards and config.network.traits.forecasts_rounds:
            raise HanafudaError(
                f"The {config.network.kind} network forecasts the true scores, so it cannot learn the "
                f"rewards of {self._name}."
            )
        self.sees_all = bool(getattr(self._own, "sees_all", False))
        self.state = UsersState("hooks", self._own, network)
        modules = self.state.modules()
        for module in modules.values():
            module.to(device)
        networks = set(network.parameters())
        # By name, those that the learner's optimiser trains beside the network's.
        named = {
            one: f"hooks.{attribute}.{name}"
            for attribute, module in modules.items()
            for name, one in module.named_parameters()
            if one not in networks
        }
        self.parameters = {name: one for one, name in named.items()}

    @contextlib.contextmanager
    def _blamed(self, method: str) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise self._fault(method, f"raised {describe(error)}") from error

    def _fault(self, method: str, what: str) -> HookError:
        return HookError(f"The hook {self._name}.{method} {what}")

    def _check_tensor(self, method: str, given: object, shape: tuple[int, ...], wanted: str) -> Tensor:
        if not isinstance(given, Tensor) or given.shape != shape:
            found = f"the shape {list(given.shape)}" if isinstance(given, Tensor) else brief(given)
            raise self._fault(method, f"must return {wanted}, not {found}.")
        if not given.isfinite().all():
            raise self._fault(method, "returned a NaN or an infinity.")
        return given

    def shape_rewards(self, rollout: Rollout, progress: float) -> None:
        if not self.shapes_rewards:
            return
        with self._blamed("rewards"):
            shaped = self._own.rewards(rollout, progress)
        shape = rollout.rewards.shape
        wanted = f"a tensor of the rewards' shape, {list(shape)}"
        rollout.rewards.copy_(self._check_tensor("rewards", shaped, shape, wanted).detach())

    def losses(
        self, rollout: Rollout, rows: Tensor, outputs: tuple[Any, ...], progress: float
    ) -> dict[str, Tensor]:
        """The terms to add to the loss, by TensorBoard tag. `outputs` are the network's at `rows`."""
        if "loss" not in self._methods:
            return {}
        logits, value, *further = outputs
        if not (logits.isfinite().all() and value.isfinite().all()):  # that would not be the hook's fault
            raise HanafudaError(DIVERGED)
        stored = rollout.observation, rollout.action_mask, rollout.action, rollout.state
        observation, mask, action, state = (one.flatten(0, 1).index_select(0, rows) for one in stored)
        minibatch = Minibatch(rows, observation, mask, action, state, logits, value, tuple(further))
        with self._blamed("loss"):
            given = self._own.loss(minibatch, progress)
        terms = given if isinstance(given, Mapping) else {"loss": given}
        wanted = "a tensor of one number, or a dict of such"
        return {f"hooks/{name}": self._check_tensor("loss", one, (), wanted) for name, one in terms.items()}

    def after_update(self, rollout: Rollout, progress: float) -> dict[str, float]:
        """Numbers to chart, by tag."""
        if "after_update" not in self._methods:
            return {}
        with self._blamed("after_update"):
            given = self._own.after_update(rollout, progress)
        wanted = "a dict of numbers to chart, or None"
        if not isinstance(given, Mapping | None):
            raise self._fault("after_update", f"must return {wanted}, not {brief(given)}.")
        numbers = {
            f"hooks/{name}": torch.as_tensor(one) if isinstance(one, int | float | np.number) else one
            for name, one in (given or {}).items()
        }
        return {
            tag: self._check_tensor("after_update", one, (), wanted).item() for tag, one in numbers.items()
        }
