"""How much of one match's result was luck, for a review."""

import re
from dataclasses import dataclass, replace
from typing import Any

from hanafuda_agents.luck.adjustment import luck_by_round
from hanafuda_agents.luck.value_function import ValueFunction
from hanafuda_agents.players.bots import BOTS
from hanafuda_env import Record

FOR_ONE_MATCH = ValueFunction(playouts=8000)  # an arena's playouts would leave five points of noise


@dataclass(frozen=True)
class SeatLuck:
    """In shares of the win."""

    seat: int
    result: float
    deals: list[float]  # by round
    draws: list[float]

    @property
    def total(self) -> float:
        return sum(self.deals) + sum(self.draws)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"total": self.total}


def _names_one_who_sees_all(record: Record) -> bool:
    names = record.info.get("agents")
    named = {re.split("[, ]", str(name).lower())[0] for name in names} if isinstance(names, list) else set()
    return any(bot.sees_all for name, bot in BOTS.items() if name in named)


def match_luck(record: Record, stock_is_seen: bool | None = None) -> list[SeatLuck]:
    """By seat. Whether a player saw the stock is by default told from the record's names.

    It is empty for a game without the bots' strategy, and for an unfinished match, whose hands are secret.
    """
    game = replace(record, seed=record.seed or 0).final()  # the playouts' seeds come from the match's
    setup = game.setup
    if not (game.is_over and setup.spec.has_strategy):
        return []
    if stock_is_seen is None:
        stock_is_seen = _names_one_who_sees_all(record)
    rounds = luck_by_round(game, stock_is_seen, FOR_ONE_MATCH)
    return [
        SeatLuck(
            seat,
            setup.share_of(game.scores, seat),
            [float(one.deal[seat % setup.sides]) for one in rounds],
            [float(one.draws[seat % setup.sides]) for one in rounds],
        )
        for seat in range(setup.players)
    ]
