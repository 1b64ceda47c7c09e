"""What a Game and a View have in common: the public part of a position."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import from_bits
from hanafuda_env.core.rules import Rules
from hanafuda_env.core.setup import Histories, Setup
from hanafuda_env.engine.state import NO_CARD, NOBODY

# How a position prints, as "text" and as "svg". render/ fills this in, since it stands above this package.
RENDERERS: dict[str, Callable[[Any], str]] = {}


def winners_of(scores: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(seat for seat, score in enumerate(scores) if score == max(scores))


class Position:
    """`setup`, `states`, `histories`, `mover`, `is_tied` and the `read_` methods are internal."""

    _setup: Setup
    _states: NDArray[np.void]
    _events: bytes  # this round's rows of the engine's log

    @property
    def setup(self) -> Setup:
        return self._setup

    @property
    def states(self) -> NDArray[np.void]:
        """[1]: the engine's record of this position, as kernels take it. Copy it before changing it."""
        return self._states

    def histories(self) -> Histories:
        """[1, ...]: this round's tokens, by seat. A view has only the events that its own seat saw."""
        return self._setup.history_of(self._events)

    def read_field(self, field: str) -> int:
        """A number of the state, by its field's name."""
        return int(self._states[field].item())

    def read_by_seat(self, field: str) -> tuple[int, ...]:
        """A field of the state that has a number for each seat."""
        return tuple(self._states[field][0, : self._setup.players].tolist())

    @property
    def mover(self) -> int:
        """`player`, with NOBODY in place of None."""
        return self.read_field("player")

    @property
    def name(self) -> str:
        """The game's name, such as "koikoi"."""
        return self._setup.spec.name

    @property
    def rules(self) -> Rules:
        return self._setup.rules

    @property
    def players(self) -> int:
        return self._setup.players

    @property
    def sides(self) -> int:
        """Seat n plays for side `n % sides`, and has that side's score. Without partners it is `players`."""
        return self._setup.sides

    @property
    def rounds(self) -> int:
        return self._setup.rounds

    @property
    def round(self) -> int:
        """The present round, from 0; the last one played once the match is over."""
        return self.read_field("round")

    @property
    def dealer(self) -> int:
        return self.read_field("dealer")

    @property
    def player(self) -> int | None:
        """The seat to move; None once the match is over."""
        seat = self.read_field("player")
        return None if seat == NOBODY else seat

    @property
    def is_over(self) -> bool:
        return self.player is None

    @property
    def phase(self) -> str:
        return self._setup.spec.phases[self.read_field("phase")]

    @property
    def pending(self) -> int | None:
        """The face-up card that waits for the mover's pick."""
        card = self.read_field("pending")
        return None if card == NO_CARD else card

    @property
    def field(self) -> tuple[int, ...]:
        return from_bits(self.read_field("field"))

    @property
    def captures(self) -> tuple[tuple[int, ...], ...]:
        """Each seat's captured cards."""
        return tuple(map(from_bits, self.read_by_seat("captures")))

    @property
    def scores(self) -> tuple[int, ...]:
        return self.read_by_seat("scores")

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats with the highest score, partners included; none until the match is over."""
        return winners_of(self.scores) if self.is_over else ()

    @property
    def is_tied(self) -> bool:
        return len(self.winners) > self.players // self.sides

    def __str__(self) -> str:
        return RENDERERS["text"](self)

    def _repr_svg_(self) -> str:
        return RENDERERS["svg"](self)
