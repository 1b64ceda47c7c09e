"""Blumenkönig's columns in the DataFrames of decisions and rounds. See docs/reference/analysis.md."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from hanafuda_env.core.columns import Columns

if TYPE_CHECKING:
    from hanafuda_env.core.events import Event
    from hanafuda_env.core.game import Game


class BlumenkoenigColumns(Columns):
    decision_columns = MappingProxyType({"turn": "int64", "captured_points": "int64"})
    round_columns = MappingProxyType({"card_points": "float64", "bonuses": "object"})

    def decision(self, game: "Game", seat: int) -> tuple[Any, ...]:
        return game.read_field("turn"), game.read_by_seat("points")[seat]

    def round(self, events: Sequence["Event"], seat: int) -> tuple[Any, ...]:
        own = [event for event in events if event.seat == seat]
        points = next(event.points for event in own if event.kind == "cards")
        return points, tuple(event.name for event in own if event.kind == "bonus")
