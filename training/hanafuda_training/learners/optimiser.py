"""What the learners that minimise a torch loss have in common: minibatches, Adam, and the losses' means."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hanafuda_training.config.learners import AdamSettings
from hanafuda_training.learners.base import linear_schedule
from hanafuda_training.learners.state_dicts import StateDict, add_prefix, strip_prefix

EPSILON = 1e-5


def minibatches(rows: NDArray[np.int64], size: int, rng: np.random.Generator) -> Iterator[NDArray[np.int64]]:
    """One epoch: the rows shuffled, in equal parts of about `size`."""
    if len(rows):
        yield from np.array_split(rng.permutation(rows), max(1, round(len(rows) / size)))


class Adam:
    """torch's Adam, with a schedule for its rate, and a state that is stored by the parameters' names."""

    def __init__(self, parameters: Mapping[str, nn.Parameter], settings: AdamSettings) -> None:
        self._names, self._settings = list(parameters), settings
        self.parameters = list(parameters.values())
        self.optimiser = torch.optim.Adam(self.parameters, eps=EPSILON, fused=True)

    def anneal(self, progress: float) -> float:
        """Set the learning rate for this point of the run, and return it."""
        rate = linear_schedule(self._settings.learning_rate, self._settings.final_learning_rate, progress)
        self.optimiser.param_groups[0]["lr"] = rate
        return rate

    def minimise(self, loss: Tensor) -> None:
        """One step down the loss's clipped gradient."""
        self.optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.parameters, self._settings.max_grad_norm, foreach=True)
        self.optimiser.step()

    def state_dict(self) -> StateDict:
        state: StateDict = {}
        for name, parameter in zip(self._names, self.parameters, strict=True):
            state |= add_prefix(f"adam/{name}/", self.optimiser.state.get(parameter, {}))
        return state

    def load_state_dict(self, state: StateDict) -> None:
        moments = [strip_prefix(f"adam/{name}/", state) for name in self._names]
        by_index = {index: moment for index, moment in enumerate(moments) if moment}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": by_index})


class LossLog:
    """The minibatches' losses. They stay on their device until the end, so a GPU need not be waited for."""

    def __init__(self) -> None:
        self._values: defaultdict[str, list[Tensor]] = defaultdict(list)

    def add(self, **losses: Tensor) -> None:
        self.add_tagged({f"losses/{name}": value for name, value in losses.items()})

    def add_tagged(self, losses: Mapping[str, Tensor]) -> None:
        for tag, value in losses.items():
            self._values[tag].append(value.detach())

    def means(self) -> dict[str, float]:
        """By TensorBoard tag."""
        return {tag: torch.stack(values).float().mean().item() for tag, values in self._values.items()}
