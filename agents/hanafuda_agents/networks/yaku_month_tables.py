"""The two learnt tables of the `tables` network: one for progress toward yaku, one for matching by month.

A table entry is trained by every position that shares its few counts, so it learns far sooner than
dense layers do. Tensors have the batch last, which keeps the many small products vectorised.
"""

import functools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from hanafuda_agents.networks.kinds import Shape
from hanafuda_agents.networks.table_kernels import COUNTS, IN_MONTH
from hanafuda_env.cards import card_set
from hanafuda_env.core.layouts import Layout, Piles
from hanafuda_env.engine.bits import CARDS, MONTHS


def _members(sets: Sequence[Sequence[int]]) -> Tensor:
    """[sets, 48]: 1 where a set holds a card."""
    return torch.tensor([[float(card in cards) for card in range(CARDS)] for cards in sets])


def _together(observation: Tensor, fields: Sequence[slice]) -> Tensor:
    """[D, B] gives [48, B]: the cards of some fields as one."""
    return functools.reduce(torch.add, (observation[field] for field in fields))


def _by_batch(layer: nn.Linear, rows: Tensor) -> Tensor:
    """The layer applied to [B, in], as [out, B]."""
    return torch.addmm(layer.bias[:, None], layer.weight, rows.T)


def _look_up(table: Tensor, columns: Tensor) -> Tensor:
    """[R, C] and [N, B] give [R, N, B]."""
    return table.gather(1, columns.flatten().expand(len(table), -1)).view(len(table), *columns.shape)


class YakuTable(nn.Module):
    """For each yaku, a row of numbers by how many of its cards each side has captured.

    The trunk reads them, and scales them into what each card of that yaku is worth now.
    """

    GAIN = 5  # Adam moves all weights at one pace, and a table's few must grow faster
    FREE_GAIN = 0.2  # and the many that say a card's worth directly are mostly noise at first
    CLASSES = ("lights", "animals", "ribbons", "plains", "poetry ribbons", "blue ribbons")

    members: Tensor
    classes: Tensor

    def __init__(self, layout: Layout, piles: Piles, shape: Shape, sets: Sequence[Sequence[int]]) -> None:
        super().__init__()
        self._sides = [[layout[name] for name in side] for side in (piles.won, piles.lost)]
        self._worths = shape.worths
        self.register_buffer("members", _members(sets))
        self.register_buffer("classes", _members([card_set(name) for name in self.CLASSES]), persistent=False)
        self.table = nn.Parameter(0.05 * torch.randn(2 * shape.worths, len(sets) * COUNTS**2))
        self.to_trunk = nn.Linear(len(self.table) * len(sets), shape.width, bias=False)
        self.scales = nn.Linear(shape.width, len(self.table) * len(sets))
        self.free = nn.Linear(shape.width, shape.worths * CARDS)
        self.class_worth = nn.Parameter(0.5 * torch.randn(shape.worths, len(self.CLASSES)))

    def progress(self, observation: Tensor) -> Tensor:
        """[D, B] gives [2 * worths * yaku, B]."""
        own, other = (
            (self.members @ _together(observation, side)).long().clamp_(max=COUNTS - 1)
            for side in self._sides
        )
        yaku = torch.arange(len(self.members), device=own.device)[:, None]
        return _look_up(self.GAIN * self.table, (yaku * COUNTS + own) * COUNTS + other).flatten(0, 1)

    def worth(self, progress: Tensor, summary: Tensor) -> Tensor:
        """With the trunk's [B, width], it gives [worths, 12, 4, B]."""
        scaled = progress.to(summary.dtype) * (1 + _by_batch(self.scales, summary))
        to_cards, fixed = self._to_cards_and_fixed_worth()
        worth = torch.addmm(fixed[:, None], self.FREE_GAIN * self.free.weight, summary.T) + to_cards @ scaled
        return worth.view(self._worths, MONTHS, IN_MONTH, len(summary))

    def worth_by_row(self, progress: Tensor, summary: Tensor) -> Tensor:
        """The same with the batch first: [B, 2 * worths * yaku] and [B, width] give [B, worths * 48]."""
        scaled = progress * nn.functional.linear(summary, self.scales.weight, 1 + self.scales.bias)
        to_cards, fixed = self._to_cards_and_fixed_worth()
        worth = nn.functional.linear(summary, self.FREE_GAIN * self.free.weight, fixed)
        return worth.addmm_(scaled, to_cards.T)

    def _to_cards_and_fixed_worth(self) -> tuple[Tensor, Tensor]:
        to_cards = torch.block_diag(*[self.members.T.repeat(1, 2)] * self._worths)
        return to_cards, self.free.bias + (self.class_worth @ self.classes).flatten()


class MonthTable(nn.Module):
    """Matching works alike in all twelve months, so one table learns it for all of them.

    A month's pattern (how many of its cards are in the hand, on the field, unseen and pending) picks a
    row of weights. A card's logit is its own worth and the worth of its month's cards in each zone,
    summed with those weights.
    """

    ZONES = ("hand", "field", "unseen")
    GAIN = 3

    digits: Tensor

    def __init__(self, layout: Layout, piles: Piles, shape: Shape) -> None:
        super().__init__()
        zones = ("hand",), piles.lying, ("unseen",), ("pending",)
        self._planes = [[layout[name] for name in zone] for zone in zones if zone[0] in layout]
        self.terms = len(self.ZONES) * shape.worths + 1
        # A pattern has one digit in base 5 a plane. It stays below 256, so bfloat16 holds it exactly.
        self.register_buffer("digits", 5.0 ** torch.arange(len(self._planes)), persistent=False)
        self.table = nn.Parameter(0.05 * torch.randn(shape.worths + 2 * self.terms, 2 * 5 ** len(self.ZONES)))

    def forward(self, observation: Tensor, worth: Tensor) -> tuple[Tensor, Tensor]:
        """[D, B] and [worths, 12, 4, B] give the cards' logits [B, 48] and an outlook [B, terms]."""
        size = observation.shape[1]
        planes = torch.stack([_together(observation, zone) for zone in self._planes]).unflatten(
            1, (MONTHS, IN_MONTH)
        )
        in_zones = (planes[: len(self.ZONES), None] * worth).sum(dim=3).flatten(0, 1).float()
        terms = torch.cat([in_zones, in_zones.new_ones(1, MONTHS, size)])  # [terms, 12, B]
        patterns = (self.digits @ planes.sum(dim=2).flatten(1)).long().view(MONTHS, size)
        weights = _look_up(self.GAIN * self.table, patterns)
        own, of_month, for_outlook = weights.split([len(worth), self.terms, self.terms])
        logits = (own[:, :, None] * worth).sum(dim=0) + (of_month * terms).sum(dim=0)[:, None]
        return logits.view(CARDS, size).T, (for_outlook * terms).sum(dim=1).T
