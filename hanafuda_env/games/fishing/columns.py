"""These games' columns in the DataFrames of decisions and rounds. See docs/reference/analysis.md."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from hanafuda_env.core.columns import Columns

if TYPE_CHECKING:
    from hanafuda_env.core.events import Event
    from hanafuda_env.core.game import Game


class FishingColumns(Columns):
    decision_columns = MappingProxyType({"turn": "int64", "captured_points": "int64"})
    round_columns = MappingProxyType({"ending": "string", "deals_next": "boolean", "yaku": "object"})

    def decision(self, game: "Game", seat: int) -> tuple[Any, ...]:
        return game.read_field("turn"), game.read_by_seat("points")[seat]

    def round(self, events: Sequence["Event"], seat: int) -> tuple[Any, ...]:
        end = next(event for event in events if event.kind == "end")
        held = tuple(event.name for event in events if event.kind == "held" and event.seat == seat)
        return end.name, end.seat == seat, held
