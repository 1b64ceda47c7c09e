"""The rows of the arena's results: one for each agent, and one for each pair."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Entrant:
    name: str
    options: dict[str, Any]
    sees_all: bool
    rating: float
    ms_per_move: float | None  # None if all its matches came from a record


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    matches: int
    win_rate: float  # a's share of the wins; a k-way tie is 1/k
    win_rate_low: float  # the 95% interval
    win_rate_high: float
    margin: float  # a's mean final score less the others' mean
