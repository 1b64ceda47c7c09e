"""The project's own networks. Each maps `(observation, action_mask)` to `(logits, value)`.

Checkpoints name these by `kind` and shape, so what a kind computes never changes.
"""

import itertools

import torch
from torch import Tensor, nn

from hanafuda_agents.shapes import Shape
from hanafuda_env.cards import DECK, card_set
from hanafuda_env.layouts import Layout
from hanafuda_env.setups import Setup

ILLEGAL = -1e9  # an illegal action's logit: finite, so that its share of the entropy is 0 and not NaN
INPUT_LIMIT = 4.0  # scores and rounds are unbounded; a long match must not look unlike any in training
NUMBER_SCALES = (1, 4, 16)  # each number is also given as tanh(number / scale), so that one point shows
HEAD_WIDTH = 64
MONTHS, IN_MONTH, CARDS = 12, 4, len(DECK)


class Network(nn.Module):
    """A trunk over the whole observation, and heads for the logits and the value."""

    number_reader: Tensor

    def __init__(self, setup: Setup, version: int, shape: Shape) -> None:
        super().__init__()
        self.game, self.players, self.version, self.shape = setup.spec.name, setup.players, version, shape
        layout = setup.layouts(version)[0]
        numbers = [field for field in layout.fields if field.kind == "number"]
        self._first_number = layout[numbers[0].name].start
        reader = torch.zeros(layout.size, len(numbers) * len(NUMBER_SCALES))
        for column, (field, scale) in enumerate(itertools.product(numbers, NUMBER_SCALES)):
            reader[layout[field.name], column] = field.scale / scale
        self.register_buffer("number_reader", reader[self._first_number :], persistent=False)

        self.inputs = nn.Linear(layout.size, shape.width)
        self.numbers = nn.Linear(reader.shape[1], shape.width, bias=False)
        self.trunk = nn.ModuleList(nn.Linear(shape.width, shape.width) for _ in range(shape.layers - 1))
        self.months = _Months(layout, shape) if shape.kind == "months" else None
        self.head = nn.Linear(shape.width + (self.months.terms if self.months else 0), HEAD_WIDTH)
        self.logits = nn.Linear(HEAD_WIDTH, setup.spec.num_actions)
        self.value = nn.Linear(HEAD_WIDTH, 1)
        with torch.no_grad():
            self.numbers.weight *= 0.3
            self.logits.weight *= 0.01  # start near uniform play

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """[..., D] and [..., A] give logits [..., A], very low where illegal, and a value [...]."""
        batch = observation.shape[:-1]
        features = observation.reshape(-1, observation.shape[-1]).clamp(-INPUT_LIMIT, INPUT_LIMIT)
        numbers = (features[:, self._first_number :] @ self.number_reader).tanh()
        hidden = (self.inputs(features) + self.numbers(numbers)).relu_()
        for layer in self.trunk:
            hidden = layer(hidden).relu_()
        if self.months is not None:
            card_logits, outlook = self.months(features, hidden)
            hidden = torch.cat([hidden, outlook], dim=1)
        hidden = self.head(hidden).relu_()
        logits = self.logits(hidden).float()
        if self.months is not None:
            logits = logits + nn.functional.pad(card_logits, (0, logits.shape[1] - CARDS))
        logits = logits.reshape(*batch, logits.shape[1]).masked_fill(action_mask.logical_not(), ILLEGAL)
        return logits, self.value(hidden).float().reshape(batch)


class _Months(nn.Module):
    """Matching works alike in all twelve months, so one table learns it for all of them.

    The trunk says what each card is worth now. A month's pattern (how many of its cards are in the hand,
    on the field, unseen and pending) picks a row of weights from the table. A card's logit is its own
    worth and the worth of its month's cards in each zone, summed with those weights.

    Tensors have the batch last, which keeps the many small products vectorised.
    """

    ZONES = ("hand", "field", "unseen")
    CLASSES = ("lights", "animals", "ribbons", "plains", "poetry ribbons", "blue ribbons")
    TABLE_GAIN = 3  # Adam moves all weights at one pace, and the table's few must grow faster

    classes: Tensor
    digits: Tensor

    def __init__(self, layout: Layout, shape: Shape) -> None:
        super().__init__()
        self.worths = shape.worths
        self.terms = len(self.ZONES) * shape.worths + 1
        classes = torch.zeros(len(self.CLASSES), CARDS)
        for row, name in zip(classes, self.CLASSES, strict=True):
            row[list(card_set(name))] = 1
        self.register_buffer("classes", classes, persistent=False)
        self._planes = [layout[zone] for zone in (*self.ZONES, "pending")]
        # A pattern's number has one digit in base 5 a plane. It stays below 256, so bfloat16 holds it exactly.
        self.register_buffer("digits", 5.0 ** torch.arange(len(self._planes)), persistent=False)

        self.worth = nn.Linear(shape.width, shape.worths * CARDS)
        self.class_worth = nn.Parameter(0.5 * torch.randn(shape.worths, len(self.CLASSES)))
        self.table = nn.Parameter(0.05 * torch.randn(shape.worths + 2 * self.terms, 2 * 5 ** len(self.ZONES)))
        with torch.no_grad():
            self.worth.weight *= 0.3

    def forward(self, observation: Tensor, summary: Tensor) -> tuple[Tensor, Tensor]:
        """[B, D] and [B, width] give the cards' logits [B, 48] and the months' outlook [B, terms]."""
        size = len(observation)
        bias = self.worth.bias + (self.class_worth @ self.classes).flatten()
        worth = torch.addmm(bias[:, None], self.worth.weight, summary.T)
        worth = worth.view(self.worths, MONTHS, IN_MONTH, size)
        by_index = observation.T.contiguous()
        planes = torch.stack([by_index[plane] for plane in self._planes]).view(-1, MONTHS, IN_MONTH, size)
        in_zones = (planes[: len(self.ZONES), None] * worth).sum(dim=3).flatten(0, 1).float()
        terms = torch.cat([in_zones, in_zones.new_ones(1, MONTHS, size)])  # [terms, 12, B]

        patterns = (self.digits @ planes.sum(dim=2).flatten(1)).long()
        weights = (self.TABLE_GAIN * self.table).gather(1, patterns.expand(len(self.table), -1))
        weights = weights.view(len(self.table), MONTHS, size)
        own, of_month, for_outlook = weights.split([self.worths, self.terms, self.terms])
        logits = (own[:, :, None] * worth).sum(dim=0) + (of_month * terms).sum(dim=0)[:, None]
        return logits.view(CARDS, size).T, (for_outlook * terms).sum(dim=1).T.to(summary.dtype)
