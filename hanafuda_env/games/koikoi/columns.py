"""Koi-Koi's columns in the DataFrames of decisions and rounds. See docs/reference/analysis.md."""

from collections.abc import Sequence
from itertools import takewhile
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from hanafuda_env.core.columns import Columns
from hanafuda_env.games.koikoi.scoring import price_stop
from hanafuda_env.games.koikoi.state import opponent
from hanafuda_env.games.koikoi.view import multiplier_of

if TYPE_CHECKING:
    from hanafuda_env.core.events import Event
    from hanafuda_env.core.game import Game

_ENDINGS = ("stop", "lucky", "exhausted")


class KoiKoiColumns(Columns):
    decision_columns = MappingProxyType(
        dict.fromkeys(
            ("turn", "yaku_total", "opponent_yaku_total", "calls", "opponent_calls", "stop_points"), "int64"
        )
    )
    round_columns = MappingProxyType(
        {
            "ending": "string",
            "round_won": "boolean",
            "winning_yaku": "object",
            "winning_total": "float64",
            "round_turns": "float64",
            "round_calls": "float64",
        }
    )

    def decision(self, game: "Game", seat: int) -> tuple[Any, ...]:
        totals, calls, other = game.read_by_seat("totals"), game.read_by_seat("calls"), opponent(seat)
        points = (
            price_stop(
                game.setup.compiled_rules, totals[seat], calls[seat], calls[other], multiplier_of(game)
            )
            if totals[seat]
            else 0
        )
        return game.read_field("turn"), totals[seat], totals[other], calls[seat], calls[other], points

    def round(self, events: Sequence["Event"], seat: int) -> tuple[Any, ...]:
        kinds = [event.kind for event in events]
        place = next(kinds.index(kind) for kind in _ENDINGS if kind in kinds)
        end = events[place]
        scored = list(takewhile(lambda event: event.kind == "yaku", reversed(events[:place])))[::-1]
        scored = [end] if end.kind == "lucky" else scored
        return (
            end.kind,
            bool(scored) and end.seat == seat,
            tuple(event.name for event in scored),
            sum(event.points for event in scored),
            kinds.count("play"),
            sum(event.kind == "koikoi" and event.seat == seat for event in events),
        )
