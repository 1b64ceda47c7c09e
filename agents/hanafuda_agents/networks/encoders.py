"""The two encoders that a network of the user's own can be built from."""

import torch
from torch import Tensor, nn

from hanafuda_agents.networks.dense import Network
from hanafuda_agents.networks.kinds import ILLEGAL, Shape
from hanafuda_env.cards import DECK
from hanafuda_env.core.setup import HISTORY_VERSION, Setup
from hanafuda_env.engine.history import ACTOR, KIND, OPENS
from hanafuda_env.support.errors import HanafudaError


class CardEncoder(nn.Module):
    """The `tables` network without its trunk. It reads the fields of version 0, in any version."""

    def __init__(self, setup: Setup, shape: Shape) -> None:
        super().__init__()
        self.tables = Network(setup, 0, shape)

    def forward(self, observation: Tensor) -> Tensor:
        """[N, D] gives [N, width], before any activation."""
        return self.tables.encode(self.tables.read(observation))

    def heads(self, observation: Tensor, features: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The logits [N, A] and the value [N], from your trunk's `features` [N, width]."""
        logits, value = self.tables.decode(self.tables.read(observation), features)
        return logits.masked_fill(action_mask.logical_not(), ILLEGAL), value


class EventEncoder(nn.Module):
    """A vector for each turn of the round so far. A turn is a run of tokens with the same actor.

    A turn's vector is the sum of its tokens', so a recurrent or attention layer has a sixth as many steps.
    """

    def __init__(self, setup: Setup, width: int) -> None:
        super().__init__()
        layout = setup.layouts(HISTORY_VERSION)[0]
        self._inputs, self._tokens = layout.size, layout["history"]
        # A token's vector is the sum of one for its kind and actor, one for its month too, and its own.
        by_role = len(setup.spec.events) + 1, KIND // ACTOR
        months = OPENS // (len(DECK) // 12)  # names and "no cards" come in fours as well
        self.roles = nn.Parameter(0.2 * torch.randn(*by_role, 1, 1, width))
        self.months = nn.Parameter(0.2 * torch.randn(*by_role, months, 1, width))
        self.subjects = nn.Parameter(0.1 * torch.randn(*by_role, months, OPENS // months, width))

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        """[N, D] gives [N, T, width], padded with zeros, and the number of turns [N], at least 1."""
        if observation.shape[-1] != self._inputs or observation.dtype.itemsize < 4:
            raise HanafudaError(
                f"The event encoder takes the {self._inputs} numbers of observation version "
                f"{HISTORY_VERSION} in float32, not {observation.shape[-1]} in {observation.dtype}."
            )
        table = (self.roles + self.months + self.subjects).flatten(0, -2)
        rows, places = observation[:, self._tokens].nonzero(as_tuple=True)
        numbers = observation[rows, places + self._tokens.start]
        tokens = numbers.long()
        if not ((tokens == numbers) & (tokens >= KIND) & (tokens < KIND * len(self.roles))).all():
            raise HanafudaError(
                "An observation's history holds no valid tokens. They must not be normalised."
            )

        actors = tokens % KIND // ACTOR
        (starts,) = ((places == 0) | (actors != actors.roll(1))).nonzero(as_tuple=True)
        turns = nn.functional.embedding_bag(
            tokens // ACTOR * OPENS + tokens % OPENS, table, starts, mode="sum"
        )
        lengths = torch.bincount(rows[starts], minlength=len(observation))
        longest = max(1, int(lengths.max())) if len(lengths) else 1
        used = torch.arange(longest, device=lengths.device) < lengths[:, None]
        padded = turns.new_zeros(*used.shape, table.shape[1])
        return padded.index_put((used,), turns), lengths.clamp(min=1)
