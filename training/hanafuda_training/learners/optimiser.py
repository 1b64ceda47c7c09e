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
from hanafuda_training.ranks import Ranks

EPSILON = 1e-5


def minibatches(rows: NDArray[np.int64], size: int, rng: np.random.Generator) -> Iterator[NDArray[np.int64]]:
    """One epoch: the rows shuffled, in equal parts of about `size`."""
    if len(rows):
        yield from np.array_split(rng.permutation(rows), max(1, round(len(rows) / size)))


class Adam:
    """torch's Adam, with a schedule for its rate, and a state that is stored by the parameters' names."""

    def __init__(
        self, parameters: Mapping[str, nn.Parameter], settings: AdamSettings, ranks: Ranks | None = None
    ) -> None:
        self._names, self._settings, self._ranks = list(parameters), settings, ranks or Ranks()
        self._share = 1.0  # of the minibatch in hand, that this rank has
        self.parameters = list(parameters.values())
        self.optimiser = torch.optim.Adam(self.parameters, eps=EPSILON, fused=True)

    def anneal(self, progress: float) -> float:
        """Set the learning rate for this point of the run, and return it."""
        rate = linear_schedule(self._settings.learning_rate, self._settings.final_learning_rate, progress)
        self.optimiser.param_groups[0]["lr"] = rate
        return rate

    def epoch(self, usable: NDArray[np.bool_], rng: np.random.Generator) -> Iterator[Tensor]:
        """This rank's rows of each minibatch, for `minimise`. `usable` [T, N] is of all ranks' decisions."""
        for minibatch in minibatches(np.flatnonzero(usable), self._settings.minibatch, rng):
            rows = self._ranks.own_rows(minibatch, usable.shape[1])
            self._share = len(rows) / len(minibatch)
            if len(rows):
                yield torch.from_numpy(rows).to(self.parameters[0].device)
            else:
                self.minimise(None)

    def minimise(self, loss: Tensor | None) -> None:
        """One step down the clipped gradient of a loss that is a mean over the rows."""
        self.optimiser.zero_grad()
        if loss is not None:
            loss.backward()
        self._ranks.sum_gradients(self.parameters, self._share)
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
