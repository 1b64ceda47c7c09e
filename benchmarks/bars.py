"""A measured figure with the bar that it has to meet."""

import resource
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NoReturn

from hanafuda_agents.tournament.results import Pair


@dataclass(frozen=True)
class Bar:
    what: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    def __str__(self) -> str:
        limit = f">= {self.at_least:g}" if self.at_least is not None else f"<= {self.at_most}"
        verdict = (
            "" if self.at_least is self.at_most is None else f"{limit:>9} {'ok' if self.met else 'MISSED'}"
        )
        value = f"{self.value:,.0f}" if self.value >= 1000 else f"{self.value:.4g}"
        return f"{self.what:<48}{value:>12} {verdict:<17}{self.note}".rstrip()


def win_rate(pair: Pair) -> str:
    return f"{pair.win_rate:.1%} ({pair.win_rate_low:.1%} to {pair.win_rate_high:.1%}) of {pair.matches:,}"


def children_peak_gib() -> float:
    """The most memory that any finished subprocess held."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (
        2**30 if sys.platform == "darwin" else 2**20
    )


def report(bars: Iterable[Bar]) -> NoReturn:
    """Print each figure as it comes, and exit with 1 if any missed its bar."""
    missed = False
    for bar in bars:
        print(bar, flush=True)
        missed |= not bar.met
    sys.exit(int(missed))
