"""The rows of the arena's results: one for each agent, and one for each pair."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from hanafuda_agents.tournament.sequential import Verdict

VERDICT_WORDS = {"a": "better", "b": "worse", "level": "level", "open": "open"}  # said of a


@dataclass(frozen=True)
class Entrant:
    name: str
    options: dict[str, Any]
    sees_all: bool
    rating: float
    ms_per_move: float | None  # None if all its matches came from a record
    rating_low: float = -math.inf  # the 95% interval
    rating_high: float = math.inf


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    matches: int
    win_rate: float  # a's share of the wins; a k-way tie is 1/k
    win_rate_low: float  # the 95% interval
    win_rate_high: float
    margin: float  # a's mean final score less the others' mean
    adjusted_win_rate: float | None = None  # with `luck_adjusted`: the share less the luck of the cards
    adjusted_win_rate_low: float | None = None
    adjusted_win_rate_high: float | None = None
    verdict: Verdict | None = None  # with `decide`

    def to_dict(self) -> dict[str, Any]:
        """Without the results that were not asked for."""
        return {key: value for key, value in asdict(self).items() if value is not None}
