"""What the learners have in common that descend a torch loss with Adam."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hanafuda_training.config.learners import Descent
from hanafuda_training.learners.base import Groups, between, under

EPSILON = 1e-5

Loss = Callable[[Tensor], tuple[Tensor, Mapping[str, Tensor]]]  # of some rows: the loss, and what to chart


def minibatches(
    rows: NDArray[np.int64], size: int, epochs: int, rng: np.random.Generator
) -> Iterator[NDArray[np.int64]]:
    for _ in range(epochs if len(rows) else 0):
        yield from np.array_split(rng.permutation(rows), max(1, round(len(rows) / size)))


class Adam:
    def __init__(self, parameters: Mapping[str, nn.Parameter], table: Descent) -> None:
        self._parameters, self._table = dict(parameters), table
        self._optimiser = torch.optim.Adam(parameters.values(), eps=EPSILON, fused=True)

    def descend(self, loss_of: Loss, parts: Iterable[NDArray[np.int64]], progress: float) -> dict[str, float]:
        """A step for each part. Returns the means of what the loss charts."""
        (group,), table = self._optimiser.param_groups, self._table
        group["lr"] = between(table.learning_rate, table.final_learning_rate, progress)
        seen = defaultdict(list)
        for part in parts:
            loss, charted = loss_of(torch.from_numpy(part).to(group["params"][0].device))
            self._optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(group["params"], table.max_grad_norm, foreach=True)
            self._optimiser.step()
            for name, value in charted.items():
                seen[f"losses/{name}"].append(value.detach())
        means = {tag: torch.stack(values).mean().item() for tag, values in seen.items()}
        return means | {"charts/learning_rate": group["lr"]}

    def memory(self) -> Groups:
        return {f"adam/{name}": self._optimiser.state.get(one, {}) for name, one in self._parameters.items()}

    def recall(self, tensors: Mapping[str, Any]) -> None:
        moments = [under(f"adam/{name}/", tensors) for name in self._parameters]
        state = {index: moment for index, moment in enumerate(moments) if moment}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": state})
