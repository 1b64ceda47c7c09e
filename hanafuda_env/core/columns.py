"""The columns that a game adds to the DataFrames of decisions and rounds."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from hanafuda_env.core.events import Event


class Columns(ABC):
    # Each column's name and pandas type, in the order of the values below.
    decision_columns: Mapping[str, str]
    round_columns: Mapping[str, str]

    @abstractmethod
    def decision(self, game: Any, seat: int) -> tuple[Any, ...]:
        """For the seat to move in a Game, before its action."""

    @abstractmethod
    def round(self, events: Sequence[Event], seat: int) -> tuple[Any, ...]:
        """For any seat, from the events of a finished round."""
