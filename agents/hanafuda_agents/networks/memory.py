"""The kinds `gru` and `transformer`: the `tables` network, whose trunk also reads the round's history.

They keep no state. Each observation holds the whole history, which they read anew.
"""

import math

import torch
from torch import Tensor, nn

from hanafuda_agents.networks.dense import Network
from hanafuda_agents.networks.encoders import EventEncoder
from hanafuda_agents.networks.kinds import Shape
from hanafuda_env.core.setup import HISTORY_VERSION, Setup
from hanafuda_env.support.errors import HanafudaError

HEAD_SIZE = 16  # units in a head of attention


class _WithMemory(Network):
    def __init__(self, setup: Setup, version: int, shape: Shape) -> None:
        if version != HISTORY_VERSION:
            raise HanafudaError(
                f"The {shape.kind} network needs observation version {HISTORY_VERSION}, not {version}."
            )
        super().__init__(setup, version, shape)
        self.memory_width = HEAD_SIZE * math.ceil(shape.width / 4 / HEAD_SIZE)
        self.events = EventEncoder(setup, self.memory_width)
        self.recalled = nn.Linear(self.memory_width, shape.width, bias=False)
        with torch.no_grad():
            self.recalled.weight *= 0.1  # an untrained memory is noise

    def first_layer(self, observation: Tensor, present: Tensor) -> Tensor:
        turns, lengths = self.events(observation)
        recalled: Tensor = self.recalled(self.recall(turns, lengths, present))
        return present + recalled

    def recall(self, turns: Tensor, lengths: Tensor, present: Tensor) -> Tensor:
        """[N, memory_width], from what the event encoder gives and the present's features [N, width]."""
        raise NotImplementedError


class GRUNetwork(_WithMemory):
    def __init__(self, setup: Setup, version: int, shape: Shape) -> None:
        super().__init__(setup, version, shape)
        self.gru = nn.GRUCell(self.memory_width, self.memory_width)

    def recall(self, turns: Tensor, lengths: Tensor, present: Tensor) -> Tensor:
        """The longest history starts first, so that all end together and no padding is computed.

        That is twice as fast on the CPU as `nn.GRU` on a packed sequence.
        """
        lengths, order = lengths.sort(descending=True, stable=True)
        longest = turns.shape[1]
        places = lengths + torch.arange(-longest, 0, device=lengths.device)[:, None]  # [step, N]
        started = places >= 0
        inputs = turns.flatten(0, 1).index_select(0, (order * longest + places)[started])
        state = inputs.new_zeros(0, self.memory_width)
        for step in inputs.split(started.sum(dim=1).cpu().tolist()):
            state = self.gru(step, nn.functional.pad(state, (0, 0, 0, len(step) - len(state))))
        return state.index_select(0, order.argsort())


class TransformerNetwork(_WithMemory):
    """The present stands before the turns, and its output is what is recalled."""

    def __init__(self, setup: Setup, version: int, shape: Shape) -> None:
        super().__init__(setup, version, shape)
        width = self.memory_width
        self.query = nn.Linear(shape.width, width)
        self.ages = nn.Parameter(0.1 * torch.randn(setup.spec.history_length, width))  # 0: the latest turn
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, width // HEAD_SIZE, 2 * width, dropout=0, batch_first=True, norm_first=True
            )
            for _ in range(shape.layers)
        )

    def recall(self, turns: Tensor, lengths: Tensor, present: Tensor) -> Tensor:
        ages = lengths[:, None] - torch.arange(1 + turns.shape[1], device=lengths.device)  # [N, 1 + T]
        turns = turns + nn.functional.embedding(ages[:, 1:].clamp(min=0), self.ages)
        sequence = torch.cat([self.query(present.relu())[:, None], turns], dim=1)
        for block in self.blocks:
            sequence = block(sequence, src_key_padding_mask=ages < 0)
        return sequence[:, 0]
