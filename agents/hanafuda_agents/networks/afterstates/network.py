"""The network as a torch module. On the CPU in float32 compiled code computes with its weights."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from hanafuda_agents.networks.afterstates import equity, kernels, torch_form
from hanafuda_agents.networks.afterstates.forecasts import Weights, new_scratch
from hanafuda_agents.networks.afterstates.layers import LANES, dense_lines
from hanafuda_agents.networks.base import BuiltInNetwork
from hanafuda_agents.networks.kinds import ILLEGAL, Shape
from hanafuda_agents.networks.torch_kernels import as_array, in_threads, summed_in_threads
from hanafuda_env.core.registry import find_game
from hanafuda_env.core.setup import Setup, layout
from hanafuda_env.envs.matches import Rows, observe
from hanafuda_env.support.errors import HanafudaError


class _Compiled(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, network: Any, observations: Tensor, *parameters: Tensor) -> tuple[Tensor, Tensor]:
        weights, size, temperature = network.arrays(), len(observations), float(network.temperature)
        logits, values = np.empty((size, network.actions), np.float32), np.empty(size, np.float32)
        ctx.network, ctx.probabilities = network, np.empty((size, network.codebook.most_rows), np.float32)
        ctx.save_for_backward(observations, *parameters)
        inputs = as_array(observations)

        def run(part: slice) -> None:
            scratch = new_scratch(weights, network.codebook)
            kernels.forward(
                weights,
                scratch,
                inputs[part],
                temperature,
                logits[part],
                values[part],
                ctx.probabilities[part],
            )

        in_threads(size, run)
        return torch.from_numpy(logits), torch.from_numpy(values)

    @staticmethod
    def backward(ctx: Any, *output_gradients: Tensor) -> tuple[Tensor | None, ...]:
        observations, *parameters = ctx.saved_tensors
        weights = ctx.network.arrays()
        inputs = as_array(observations), ctx.probabilities, *map(as_array, output_gradients)

        def add(part: slice, gradients: tuple[Any, ...]) -> None:
            scratch = new_scratch(weights, ctx.network.codebook)
            kernels.backward(weights, scratch, gradients, *(array[part] for array in inputs))

        return None, None, *summed_in_threads(len(observations), parameters, add)


class AfterstateNetwork(BuiltInNetwork):
    """An action's logit is its afterstate's advantage divided by `temperature`, plus a learnt preference.

    Checkpoints store the embeddings under the name `table`.
    """

    equity: Tensor
    temperature: Tensor

    def __init__(self, setup: Setup, version: int, shape: Shape) -> None:
        super().__init__(setup, version, shape)
        fields = setup.layouts(version)[0]
        if "afterstates" not in fields:
            raise HanafudaError(f"The afterstates network needs observation version 1, not {version}.")
        self.codebook, self.actions, self._inputs = setup.codebook, setup.spec.num_actions, fields.size
        self.table = nn.Parameter(0.01 * torch.randn(self.codebook.size, shape.width))
        dense = torch.randn(dense_lines(shape.width, shape.layers), LANES) / (3 * LANES) ** 0.5
        dense[: shape.width] *= (LANES / shape.width) ** 0.5
        dense[shape.width :: LANES + 1] = 0  # the biases
        self.dense = nn.Parameter(dense)
        self.register_buffer("equity", torch.tensor(equity.prior_table(setup)))
        self.register_buffer("temperature", torch.tensor(0.001))

    @property
    def suits_kernels(self) -> bool:
        return self.table.device.type == "cpu" and self.table.dtype == torch.float32

    def arrays(self) -> Weights:
        """The weights as arrays that share their memory."""
        if not self.suits_kernels:
            raise HanafudaError("The afterstates network's kernels compute on the CPU, in float32.")
        return Weights(as_array(self.table), as_array(self.dense), as_array(self.equity))

    def check_weights(self, source: str) -> None:
        if not (self.temperature > 0 and self.equity.abs().max() <= 1):
            raise HanafudaError(f"The temperature or the equity table in {source} is out of range.")

    def prepare_for_cloning(self) -> None:
        self.temperature.fill_(1)  # the learnt preferences decide, and the forecasts hardly

    def last_layer(self) -> NDArray[np.float32]:
        """Its weights and bias, with a column for each output. It shares their memory."""
        return self.arrays().dense[-(LANES if self.shape.layers > 1 else self.shape.width) - 1 :]

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        if observation.shape[-1] != self._inputs:
            raise HanafudaError(
                f"The afterstates network takes the {self._inputs} numbers of observation version "
                f"{self.version}, not {observation.shape[-1]}."
            )
        if observation.dtype in (torch.float16, torch.bfloat16):
            raise HanafudaError(f"The afterstates' codes do not fit in {observation.dtype}. Use float32.")
        if self.suits_kernels:
            run: Any = _Compiled.apply
            logits, value = run(self, observation.reshape(-1, self._inputs), self.table, self.dense)
        else:
            logits, value = self.forward_in_torch(observation.reshape(-1, self._inputs))
        logits = logits.reshape(action_mask.shape)
        if (without_afterstates := logits.amax(dim=-1) == ILLEGAL).any():
            self._check_finished(observation[without_afterstates], action_mask[without_afterstates])
        logits = logits.masked_fill(action_mask.logical_not(), ILLEGAL)
        return logits, value.reshape(observation.shape[:-1])

    def forward_in_torch(self, observations: Tensor, min_temperature: float = 0) -> tuple[Tensor, Tensor]:
        """[N, A] and [N] from [N, D], without the kernels."""
        rows, columns = self.codebook.most_rows, self.codebook.width
        afterstates = observations[:, -rows * columns :].unflatten(1, (rows, columns))
        temperature = self.temperature.clamp(min=min_temperature)
        return torch_form.logits_and_values(
            self.table, self.dense, self.equity, temperature, afterstates, self.actions
        )

    def _check_finished(self, observations: Tensor, masks: Tensor) -> None:
        """Without afterstates the value is 0. That is right only for a finished match, or for padding."""
        if masks.any():
            raise HanafudaError("An observation holds no valid afterstates. They must not be normalised.")
        in_play = torch.tensor([phase != "over" for phase in find_game(self.game).phases])
        if observations[:, layout(self.game, players=self.players)["phase"]][:, in_play].any():
            raise HanafudaError(
                "The afterstates network has no value for a seat that waits. Give it the mover's observation."
            )

    def forward_from_states(
        self, setup: Setup, states: NDArray[np.void], rows: Rows, min_temperature: float = 0
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The movers' logits and values, at a temperature of at least `min_temperature`."""
        if self.suits_kernels:
            temperature = max(float(self.temperature), min_temperature)
            return kernels.logits_and_values(self.arrays(), temperature, setup, states, rows)
        observations = torch.from_numpy(observe(setup, states, rows, version=self.version)[0])
        with torch.no_grad():
            logits, values = self.forward_in_torch(observations.to(self.table.device), min_temperature)
        return as_array(logits.cpu()), as_array(values.cpu())

    def set_equity(self, table: NDArray[np.float32]) -> None:
        self.equity.copy_(torch.from_numpy(table))
