"""The project's own networks. Each maps `(observation, action_mask)` to `(logits, value)`."""

import itertools

import torch
from torch import Tensor, nn

from hanafuda_agents.shapes import Shape
from hanafuda_env.layouts import Layout
from hanafuda_env.setups import Setup

ILLEGAL = -1e9  # an illegal action's logit: finite, so that its share of the entropy is 0 and not NaN
INPUT_LIMIT = 4.0  # scores and rounds are unbounded; a long match must not look unlike any in training
MONTHS, IN_MONTH, CARDS = 12, 4, 48


class Network(nn.Module):
    """A network that a checkpoint can rebuild from its shape."""

    def __init__(self, setup: Setup, version: int, shape: Shape) -> None:
        super().__init__()
        self.game, self.players, self.version, self.shape = setup.spec.name, setup.players, version, shape
        layout = setup.layouts(version)[0]
        sizes = [layout.size, *[shape.width] * shape.layers]
        self.trunk = nn.ModuleList(nn.Linear(*pair) for pair in itertools.pairwise(sizes))
        self.months = _Months(layout, shape) if shape.kind == "months" else None
        summary = shape.width + (shape.month_width if self.months else 0)
        self.head = nn.Sequential(nn.Linear(summary, 64), nn.ReLU()) if self.months else nn.Identity()
        summary = 64 if self.months else summary
        self.logits = nn.Linear(summary, setup.spec.num_actions)
        self.value = nn.Linear(summary, 1)
        with torch.no_grad():
            self.logits.weight *= 0.01  # start near uniform play

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """[..., D] and [..., A] give logits [..., A], very low where illegal, and a value [...]."""
        batch = observation.shape[:-1]
        features = observation.reshape(-1, observation.shape[-1])
        hidden = features.clamp(-INPUT_LIMIT, INPUT_LIMIT)
        for layer in self.trunk:
            hidden = layer(hidden).relu_()
        if self.months is None:
            logits = self.logits(hidden)
        else:
            card_logits, pooled = self.months(features, hidden)
            hidden = self.head(torch.cat([hidden, pooled], dim=1))
            logits = self.logits(hidden)
            logits = logits + nn.functional.pad(card_logits, (0, logits.shape[1] - CARDS))
        logits = logits.reshape(*batch, -1).masked_fill(action_mask.logical_not(), ILLEGAL)
        return logits, self.value(hidden).reshape(batch)


class _Months(nn.Module):
    """One small network, run on each month: matching works alike in all twelve, so it is learnt once.

    It is given where the month's four cards lie, and a few numbers that the trunk makes for that month,
    which can say what its cards are worth now.
    """

    def __init__(self, layout: Layout, shape: Shape) -> None:
        super().__init__()
        planes = list(itertools.takewhile(lambda field: field.kind == "cards", layout.fields))
        self.planes = len(planes)
        self.context = nn.Linear(shape.width, MONTHS * shape.month_context)
        self.first = nn.Linear(self.planes * IN_MONTH + shape.month_context, shape.month_width)
        self.second = nn.Linear(shape.month_width, shape.month_width)
        self.cards = nn.Linear(shape.month_width, IN_MONTH)
        with torch.no_grad():
            self.context.bias.normal_(0, 0.5)  # tells the months apart from the start
            self.cards.weight *= 0.1

    def forward(self, observation: Tensor, summary: Tensor) -> tuple[Tensor, Tensor]:
        size = len(observation)
        places = observation[:, : self.planes * CARDS].reshape(size, self.planes, MONTHS, IN_MONTH)
        places = places.transpose(1, 2).reshape(size * MONTHS, -1)
        context = self.context(summary).reshape(size * MONTHS, -1)
        hidden = self.first(torch.cat([places, context], dim=1)).relu_()
        hidden = self.second(hidden).relu_()
        return self.cards(hidden).reshape(size, CARDS), hidden.reshape(size, MONTHS, -1).mean(dim=1)
