"""The network in plain torch, for any device. It computes what the kernels do, and is their test.

Shapes: N decisions, each with R rows of C columns and A actions. forecasts.py explains the terms.
"""

import numpy as np
import torch
from torch import Tensor, nn

from hanafuda_agents.networks.afterstates.equity import OUTCOMES
from hanafuda_agents.networks.afterstates.forecasts import BIG_ROUND, POINT_VALUE, PREFERENCE
from hanafuda_agents.networks.afterstates.layers import LANES
from hanafuda_agents.networks.kinds import ILLEGAL
from hanafuda_env.engine.afterstates import (
    ACTION,
    DEALS,
    FIRST_CODE,
    GAIN,
    GAIN_CAP,
    LEAD,
    LEAD_CAP,
    ROUNDS,
    ROUNDS_CAP,
)

_LANDMARKS = np.array([-BIG_ROUND, 0, BIG_ROUND])  # the gains that set an advantage's zero and scale


def _used_rows(afterstates: Tensor, codes: int, actions: int) -> Tensor:
    """[N, R]: the rows before the first empty one, or none at all if one of them is out of range."""

    def within(columns: int | slice, low: int, high: int) -> Tensor:
        return (afterstates[..., columns] >= low) & (afterstates[..., columns] <= high)

    used = (afterstates[..., ROUNDS] == 0).cumsum(dim=1) == 0
    valid = within(ACTION, 0, actions - 1) & within(ROUNDS, 1, ROUNDS_CAP) & within(LEAD, -LEAD_CAP, LEAD_CAP)
    valid &= within(GAIN, 0, GAIN_CAP) & within(slice(FIRST_CODE, None), 0, codes - 1).all(dim=2)
    return used & (valid | ~used).all(dim=1, keepdim=True)


def _run_layers(embeddings: Tensor, dense: Tensor, codes: Tensor) -> Tensor:
    """From [M, codes of a row] to the outputs [M, 64]."""
    units = nn.functional.embedding_bag(codes, embeddings, mode="sum")
    while len(dense):
        inputs = units.shape[1]
        units, dense = units.relu() @ dense[:inputs] + dense[inputs], dense[inputs + 1 :]
    return units


def _values_after(equity: Tensor, standing: Tensor, gains: Tensor) -> Tensor:
    """The match's value after each of `gains`, [K] or [N, K]. `standing` [N, 1, C] is any of the rows."""
    deals_next = (gains > 0) | ((gains == 0) & (standing[..., DEALS] != 0))
    leads = (standing[..., LEAD] + gains).clamp(-LEAD_CAP, LEAD_CAP)
    return equity[(standing[..., ROUNDS] - 1).clamp(min=0), deals_next.long(), LEAD_CAP + leads]


def _best_of_each_action(actions: Tensor, advantages: Tensor, used: Tensor) -> Tensor:
    """[N, R]: the row with each action's highest advantage; among equals, the first."""
    rivals = (actions[:, :, None] == actions[:, None]) & used[:, None]  # [N, row, other row]
    own, other = advantages[:, :, None], advantages[:, None]
    better = (other > own) | ((other == own) & torch.ones_like(rivals[:1]).tril(-1))
    return used & ~(rivals & better).any(dim=2)


def logits_and_values(
    embeddings: Tensor, dense: Tensor, equity: Tensor, temperature: Tensor, afterstates: Tensor, actions: int
) -> tuple[Tensor, Tensor]:
    """[N, A] and [N], from `afterstates` [N, R, C] as an observation holds them.

    A logit's gradient goes to its preference and a value's to the forecasts, and neither to the other.
    """
    used = _used_rows(afterstates, len(embeddings), actions)
    rows = afterstates.masked_fill(~used[..., None], 0).long()
    gains, standing = rows[..., GAIN], rows[:, :1]
    uncertain = used & (gains == 0)  # the other actions end the round

    outputs = embeddings.new_zeros(*used.shape, LANES)
    outputs[uncertain] = _run_layers(embeddings, dense, rows[uncertain][:, FIRST_CODE:]).to(outputs.dtype)
    forecasts, preferences = outputs[..., :PREFERENCE].softmax(dim=2), outputs[..., PREFERENCE]

    outcomes, landmarks = (torch.from_numpy(one).to(rows.device) for one in (OUTCOMES, _LANDMARKS))
    lost, drawn, won = _values_after(equity, standing, landmarks).split(1, dim=1)
    stakes = (won - lost).clamp(min=0) + 2 * BIG_ROUND * POINT_VALUE
    expected_rise = (forecasts * (_values_after(equity, standing, outcomes) - drawn)[:, None]).sum(dim=2)
    rises = expected_rise.where(uncertain, _values_after(equity, standing, gains) - drawn)
    points = (forecasts * outcomes).sum(dim=2).where(uncertain, gains)
    advantages = ((rises + POINT_VALUE * points) / stakes).detach()

    best = _best_of_each_action(rows[..., ACTION], advantages, used)
    by_row = (advantages / temperature + preferences).masked_fill(~best, ILLEGAL)
    by_row = by_row - by_row.detach().amax(dim=1, keepdim=True)
    values = (by_row.detach().softmax(dim=1) * best * (drawn + rises)).sum(dim=1)
    spare_column = by_row.new_full((len(rows), actions + 1), ILLEGAL)  # it takes the rows that are not best
    return spare_column.scatter(1, rows[..., ACTION].masked_fill(~best, actions), by_row)[:, :-1], values
