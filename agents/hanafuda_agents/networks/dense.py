"""The kinds `mlp` and `tables`: dense layers on the observation, and in `tables` two lookup tables too."""

import itertools
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from hanafuda_agents.networks.base import BuiltInNetwork
from hanafuda_agents.networks.compiled_tables import Encode, MatchMonths, fields_of_sets
from hanafuda_agents.networks.kinds import ILLEGAL, Shape
from hanafuda_agents.networks.table_kernels import INPUT_LIMIT
from hanafuda_agents.networks.yaku_month_tables import MonthTable, YakuTable
from hanafuda_env.core.rules import find_rules
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine.bits import CARDS
from hanafuda_env.support.errors import HanafudaError

NUMBER_SCALES = (1, 4, 16)  # each number is also given as tanh(number / scale), so that one point shows
HEAD_WIDTH = 64


class Inputs(NamedTuple):
    """What both ends of the trunk read of N observations. `mlp` uses only the first."""

    features: Tensor  # [N, D]
    by_index: Tensor  # [D, N]
    progress: Tensor  # the yaku table's rows


class Network(BuiltInNetwork):
    """A trunk over the whole observation, and heads for the logits and the value."""

    number_reader: Tensor

    def __init__(self, setup: Setup, version: int, shape: Shape) -> None:
        super().__init__(setup, version, shape)
        layout = setup.layouts(0 if shape.traits.has_memory else version)[0]
        numbers = [field for field in layout.fields if field.kind == "number"]
        self._first_number = layout[numbers[0].name].start if numbers else layout.size
        reader = torch.zeros(layout.size, len(numbers) * len(NUMBER_SCALES))
        for column, (field, scale) in enumerate(itertools.product(numbers, NUMBER_SCALES)):
            reader[layout[field.name], column] = field.scale / scale
        self.register_buffer("number_reader", reader[self._first_number :], persistent=False)

        self.inputs = nn.Linear(layout.size, shape.width)
        self.numbers = nn.Linear(reader.shape[1], shape.width, bias=False)
        self.trunk = nn.ModuleList(nn.Linear(shape.width, shape.width) for _ in range(shape.layers - 1))
        if shape.kind != "mlp":
            # The default rules' yaku, so that the shape depends on the game alone.
            what = f"`piles`, which the {shape.kind} network needs and mlp does not"
            piles = setup.spec.require(setup.spec.piles, what)(setup.players)
            yaku_cards = find_rules(setup.spec, None).card_sets()
            self.yaku = YakuTable(layout, piles, shape, yaku_cards)
            self._fields = fields_of_sets(layout, piles)
            self.months = MonthTable(layout, piles, shape)
        self.head = nn.Linear(shape.width + (self.months.terms if shape.kind != "mlp" else 0), HEAD_WIDTH)
        self.logits = nn.Linear(HEAD_WIDTH, setup.spec.num_actions)
        self.value = nn.Linear(HEAD_WIDTH, 1)
        with torch.no_grad():
            self.numbers.weight *= 0.3
            self.logits.weight *= 0.01  # start near uniform play

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """[..., D] and [..., A] give logits [..., A], very low where illegal, and a value [...]."""
        batch, rows = observation.shape[:-1], observation.reshape(-1, observation.shape[-1])
        inputs = self.read(rows)
        logits, value = self.decode(inputs, self._run_trunk(rows, self.encode(inputs)))
        logits = logits.reshape(*batch, logits.shape[1]).masked_fill(action_mask.logical_not(), ILLEGAL)
        return logits, value.reshape(batch)

    def forward_in_training(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """With kernels for all but the dense layers, it learns in little over half the time."""
        if not (self.shape.suits_table_kernels and observation.is_cpu and observation.dtype == torch.float32):
            return super().forward_in_training(observation, action_mask)
        encode: Any = Encode.apply
        match_months: Any = MatchMonths.apply
        yaku, months, width = self.yaku, self.months, self.shape.width
        present, progress, sets = encode(
            self._fields,
            yaku.members,
            observation,
            self.inputs.weight.T,
            self.inputs.bias,
            yaku.GAIN * yaku.table,
        )
        numbers = observation[:, self._first_number : self.inputs.in_features].clamp(
            -INPUT_LIMIT, INPUT_LIMIT
        )
        present.addmm_((numbers @ self.number_reader).tanh_(), self.numbers.weight.T)
        summary = self._run_trunk(observation, present.addmm_(progress, yaku.to_trunk.weight.T))

        worth = yaku.worth_by_row(progress, summary)
        card_logits, outlook = match_months(
            self.logits.out_features, months.terms, sets, months.GAIN * months.table.T, worth
        )
        hidden = nn.functional.linear(summary, self.head.weight[:, :width], self.head.bias)
        hidden = hidden.addmm_(outlook, self.head.weight[:, width:].T).relu_()
        logits = torch.where(action_mask, self.logits(hidden).add_(card_logits), ILLEGAL)
        return logits, self.value(hidden)[:, 0]

    def _run_trunk(self, observation: Tensor, present: Tensor) -> Tensor:
        hidden = self.first_layer(observation, present).relu_()
        for layer in self.trunk:
            hidden = layer(hidden).relu_()
        return hidden

    def read(self, observation: Tensor) -> Inputs:
        features = observation[:, : self.inputs.in_features].clamp(-INPUT_LIMIT, INPUT_LIMIT)
        if self.shape.kind == "mlp":
            return Inputs(features, features, features)
        by_index = features.T.contiguous()
        return Inputs(features, by_index, self.yaku.progress(by_index))

    def encode(self, inputs: Inputs) -> Tensor:
        """[N, width], before its activation."""
        numbers = (inputs.features[:, self._first_number :] @ self.number_reader).tanh()
        hidden: Tensor = self.inputs(inputs.features) + self.numbers(numbers)
        return hidden if self.shape.kind == "mlp" else hidden + self.yaku.to_trunk(inputs.progress.T)

    def first_layer(self, observation: Tensor, present: Tensor) -> Tensor:
        """A kind with memory adds what it recalls to the present's encoding."""
        if observation.shape[1] != self.inputs.in_features:
            raise HanafudaError(
                f"The {self.shape.kind} network takes the {self.inputs.in_features} numbers of observation "
                f"version {self.version}, not {observation.shape[1]}."
            )
        return present

    def decode(self, inputs: Inputs, summary: Tensor) -> tuple[Tensor, Tensor]:
        """From the trunk's [N, width] to the logits [N, A], not yet masked, and the value [N]."""
        if self.shape.kind == "mlp":
            hidden = self.head(summary).relu_()
            logits = self.logits(hidden).float()
        else:
            card_logits, outlook = self.months(inputs.by_index, self.yaku.worth(inputs.progress, summary))
            hidden = self.head(torch.cat([summary, outlook.to(summary.dtype)], dim=1)).relu_()
            logits = self.logits(hidden).float()
            logits = logits + nn.functional.pad(card_logits, (0, logits.shape[1] - CARDS))
        return logits, self.value(hidden).float()[:, 0]
