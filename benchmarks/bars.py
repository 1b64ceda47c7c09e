"""A measured figure with the bar that it has to meet."""

import argparse
import resource
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from hanafuda_agents import arena
from hanafuda_agents.tournament.results import Results
from hanafuda_agents.tournament.rows import Pair
from hanafuda_app.commands.common.exit_status import exit_on_error
from hanafuda_env.support.errors import one_of
from hanafuda_training.exploits import Exploit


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
        limits = ((">=", self.at_least), ("<=", self.at_most))
        limit = ", ".join(f"{sign} {bound:g}" for sign, bound in limits if bound is not None)
        verdict = (
            "" if self.at_least is self.at_most is None else f"{limit:>9} {'ok' if self.met else 'MISSED'}"
        )
        value = f"{self.value:,.0f}" if self.value >= 1000 else f"{self.value:.4g}"
        return f"{self.what:<48}{value:>12} {verdict:<17}{self.note}".rstrip()


Parts = Mapping[str, Callable[[Path], Iterable[Bar]]]  # by name; each is given the folder that is kept


def kept_duel(record: Path, agents: list[str], *setup: str, **options: Any) -> Results:
    """An arena with the first agent alone among copies of the second. It goes on with its record."""
    record.parent.mkdir(parents=True, exist_ok=True)
    return arena(
        agents, *setup, one_way=True, record=record, resume=record.exists(), progress=True, **options
    )


def win_rate(pair: Pair | Exploit) -> str:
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


def report_parts(description: str | None, parts: Parts) -> NoReturn:
    """A long benchmark: all its parts or the named ones, each going on from what its folder holds."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", default=list(parts), help=f"by default all: {', '.join(parts)}")
    parser.add_argument("--keep", type=Path, default=Path("runs", "benchmarks"), metavar="DIR")
    given = parser.parse_args()
    with exit_on_error("Run it again to go on."):
        names = [one_of("part", name, parts) for name in given.parts]
        report(bar for name in names for bar in parts[name](given.keep))
