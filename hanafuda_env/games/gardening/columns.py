"""Gardening's columns in the DataFrames of decisions and rounds. See docs/reference/analysis.md."""

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from hanafuda_env.cards import DECK
from hanafuda_env.core.columns import Columns

if TYPE_CHECKING:
    from hanafuda_env.core.events import Event
    from hanafuda_env.core.game import Game

ENDINGS = ("win", "exhausted", "cut_off")


class GardeningColumns(Columns):
    decision_columns = MappingProxyType(dict.fromkeys(("turn", "planted", "shelved", "stock_size"), "int64"))
    round_columns = MappingProxyType(
        {"ending": "string", "round_won": "boolean", "winning_month": "string", "round_turns": "float64"}
    )

    def decision(self, game: "Game", seat: int) -> tuple[Any, ...]:
        planted, shelved = (game.read_by_seat(zone)[seat].bit_count() for zone in ("gardens", "shelves"))
        return game.read_field("turn"), planted, shelved, len(game.stock)

    def round(self, events: Sequence["Event"], seat: int) -> tuple[Any, ...]:
        end = next(event for event in events if event.kind in ENDINGS)
        won, turns = end.kind == "win", sum(event.kind == "end_turn" for event in events)
        return end.kind, won and end.seat == seat, DECK[end.cards[0]].month if won else None, turns + won
