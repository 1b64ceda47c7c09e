"""The kernels of the `tables` network as functions that torch can differentiate, once and by the weights."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from hanafuda_agents.networks import table_kernels as kernels
from hanafuda_agents.networks.torch_kernels import as_array, in_threads, summed_in_threads
from hanafuda_env.core.layouts import Layout, Piles


def fields_of_sets(layout: Layout, piles: Piles) -> NDArray[np.int64]:
    """The `fields` of `table_kernels.encode`."""
    names = ("hand",), piles.lying, ("unseen",), ("pending",), piles.won, piles.lost
    return np.array(
        [(n, layout[name].start) for n, one in enumerate(names) for name in one if name in layout]
    )


class Encode(torch.autograd.Function):
    """The first layer [N, width], the yaku table's rows [N, 2 W Y], and the sets of cards."""

    @staticmethod
    def forward(
        ctx: Any,
        fields: Any,
        members: Tensor,
        observations: Tensor,
        weights: Tensor,
        bias: Tensor,
        table: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        size, yaku_cards = len(observations), members.long().numpy() @ (1 << np.arange(members.shape[1]))
        hidden, progress = (
            torch.empty(size, weights.shape[1]),
            torch.empty(size, len(table) * len(yaku_cards)),
        )
        sets = torch.empty(size, kernels.SETS, dtype=torch.int64)
        constants = fields, yaku_cards, as_array(weights), as_array(bias), as_array(table)
        rows = as_array(observations), sets.numpy(), hidden.numpy(), progress.numpy()
        in_threads(
            size, lambda part: kernels.encode(*constants, *_scratch(weights), *(one[part] for one in rows))
        )
        ctx.yaku_cards = yaku_cards
        ctx.save_for_backward(observations, sets, weights, table)
        return hidden, progress, sets

    @staticmethod
    def backward(ctx: Any, *output_gradients: Tensor) -> tuple[Tensor | None, ...]:
        observations, sets, weights, table = ctx.saved_tensors
        rows = (
            as_array(observations),
            sets.numpy(),
            as_array(output_gradients[0]),
            as_array(output_gradients[1]),
        )

        def add(part: slice, gradients: tuple[Any, ...]) -> None:
            arguments = *gradients, *_scratch(weights), *(one[part] for one in rows)
            kernels.encode_backward(ctx.yaku_cards, *arguments)

        weight_gradient, table_gradient = summed_in_threads(len(sets), (weights, table), add)
        return None, None, None, weight_gradient, output_gradients[0].sum(dim=0), table_gradient


def _scratch(weights: Tensor) -> tuple[Any, Any]:
    return np.empty(len(weights), np.int64), np.empty(len(weights), np.float32)


class MatchMonths(torch.autograd.Function):
    """The cards' logits, padded to [N, actions], and the outlook [N, terms]."""

    @staticmethod
    def forward(
        ctx: Any, actions: int, terms: int, sets: Tensor, table: Tensor, worth: Tensor
    ) -> tuple[Tensor, Tensor]:
        logits, outlook, weights = (
            torch.empty(len(sets), actions),
            torch.empty(len(sets), terms),
            as_array(table),
        )
        rows = sets.numpy(), as_array(worth), logits.numpy(), outlook.numpy()
        in_threads(len(sets), lambda part: kernels.match_months(weights, *(one[part] for one in rows)))
        ctx.save_for_backward(sets, table, worth)
        return logits, outlook

    @staticmethod
    def backward(ctx: Any, *output_gradients: Tensor) -> tuple[Tensor | None, ...]:
        sets, table, worth = ctx.saved_tensors
        worth_gradient, weights = torch.empty(worth.shape), as_array(table)
        rows = sets.numpy(), as_array(worth), *map(as_array, output_gradients), worth_gradient.numpy()

        def add(part: slice, gradients: tuple[Any, ...]) -> None:
            kernels.match_months_backward(weights, *gradients, *(one[part] for one in rows))

        return None, None, None, *summed_in_threads(len(sets), (table,), add), worth_gradient
