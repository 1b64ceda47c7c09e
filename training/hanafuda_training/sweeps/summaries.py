"""What a sweep returns: each cell's mean over its seeds, with an interval, and the cells head to head."""

import json
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Group
from rich.table import Table
from rich.text import Text

from hanafuda_agents.tournament.csv_files import write_csv
from hanafuda_agents.tournament.results import as_text, new_table, text_of
from hanafuda_agents.tournament.rows import Pair
from hanafuda_agents.tournament.statistics import CONFIDENCE
from hanafuda_env.support.files import write_atomically
from hanafuda_training.run.result import Results
from hanafuda_training.sweeps.plans import Cell, value_text

SUMMARY_FORMAT = 1


@dataclass(frozen=True)
class CellMean:
    """How one cell's runs did against one opponent."""

    cell: str
    values: dict[str, Any]
    opponent: str
    seeds: int  # those that finished
    matches: int  # in all
    steps: float  # the rest are means over the seeds
    win_rate: float
    win_rate_low: float | None  # the 95% interval; one seed gives none
    win_rate_high: float | None
    margin: float
    held_out: float | None  # of a clone: the share of unseen decisions at which it made the recorded move


@dataclass(frozen=True)
class HeadToHead:
    """How one cell's runs did against another's."""

    a: str
    b: str
    seeds: int  # pairs of runs that met
    matches: int  # in all
    win_rate: float  # a's share of the wins, for one side
    win_rate_low: float | None  # the 95% intervals; one seed gives none
    win_rate_high: float | None
    difference: float  # a's share less b's
    difference_low: float | None
    difference_high: float | None


@dataclass(frozen=True)
class Failure:
    cell: str
    seed: int | None  # None: the cell's config is invalid
    error: str


def over_seeds(pairs: Sequence[Pair]) -> tuple[float, float | None, float | None]:
    """The mean win rate, and Student's interval with a run as the unit.

    Seeds may agree by chance, so it is never narrower than the luck of their matches alone would make it.
    """
    from scipy.special import stdtrit

    rates, runs = np.array([pair.win_rate for pair in pairs]), len(pairs)
    mean = float(rates.mean())
    if runs < 2:
        return mean, None, None
    student = stdtrit(runs - 1, (1 + CONFIDENCE) / 2) * rates.std(ddof=1)
    low, high = np.mean([(pair.win_rate_low, pair.win_rate_high) for pair in pairs], axis=0)
    below, above = (float(max(student, luck)) / runs**0.5 for luck in (mean - low, high - mean))
    return mean, max(mean - below, 0.0), min(mean + above, 1.0)


def means_of(cell: Cell, runs: Sequence[Results]) -> list[CellMean]:
    agreements = [one for run in runs for one in run.held_out.values()]
    unseen, means = sum(one.decisions for one in agreements), []
    for opponent in dict.fromkeys(pair.b for run in runs for pair in run.pairs):
        pairs = list(filter(None, ({pair.b: pair for pair in run.pairs}.get(opponent) for run in runs)))
        rate, low, high = over_seeds(pairs)
        means.append(
            CellMean(
                cell=cell.label,
                values=cell.values,
                opponent=opponent,
                seeds=len(pairs),
                matches=sum(pair.matches for pair in pairs),
                steps=float(np.mean([run.steps for run in runs])),
                win_rate=rate,
                win_rate_low=low,
                win_rate_high=high,
                margin=float(np.mean([pair.margin for pair in pairs])),
                held_out=sum(one.agreed for one in agreements) / unseen if unseen else None,
            )
        )
    return means


@dataclass(frozen=True, repr=False)
class Sweep:
    """Prints as a table. `to_dict()` is what `hanafuda sweep --json` writes."""

    folder: Path
    means: list[CellMean]
    failures: list[Failure]
    head_to_head: list[HeadToHead] = field(default_factory=list)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"head_to_head": [], **state})  # an earlier release's pickle has none

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"folder": str(self.folder)}

    def __rich__(self) -> Group:
        clones = any(mean.held_out is not None for mean in self.means)
        headings = ["seeds", "matches", "wins", "95% interval", "margin", *["unseen moves"] * clones]
        table = new_table(["cell", "against"], headings)
        for mean in sorted(self.means, key=lambda mean: mean.opponent):
            low, high = mean.win_rate_low, mean.win_rate_high
            span = "-" if low is None else f"{low:.1%} to {high:.1%}"
            numbers = (
                f"{mean.seeds}",
                f"{mean.matches:,}",
                f"{mean.win_rate:.1%}",
                span,
                f"{mean.margin:+.1f}",
            )
            unseen = "-" if mean.held_out is None else f"{mean.held_out:.1%}"
            table.add_row(text_of(mean.cell), text_of(mean.opponent), *numbers, *[unseen] * clones)
        failures = [
            text_of(f"Failed: {one.cell}{'' if one.seed is None else f', seed {one.seed}'}. {one.error}")
            for one in self.failures
        ]
        tables: list[Table | Text] = [table, Text()] if self.means else []
        if self.head_to_head:
            tables += [self._differences(), Text()]
        return Group(*tables, *failures)

    def _differences(self) -> Table:
        table = new_table(["cell", "head to head with"], ["seeds", "wins", "difference", "95% interval"])
        for one in self.head_to_head:
            span = (
                "-"
                if one.difference_low is None
                else f"{one.difference_low:+.1%} to {one.difference_high:+.1%}"
            )
            numbers = f"{one.seeds}", f"{one.win_rate:.1%}", f"{one.difference:+.1%}", span
            table.add_row(text_of(one.a), text_of(one.b), *numbers)
        return table

    def __repr__(self) -> str:
        return as_text(self)


def write_summary(sweep: Sweep) -> None:
    """As summary.json, summary.csv and head_to_head.csv, in its folder."""
    stored = {"format": SUMMARY_FORMAT} | {
        key: one for key, one in sweep.to_dict().items() if key != "folder"
    }
    write_atomically(sweep.folder / "summary.json", json.dumps(stored, indent=2).encode() + b"\n")
    keys = list(dict.fromkeys(key for mean in sweep.means for key in mean.values))
    rows = [
        [mean.cell, *(_plain(mean.values.get(key)) for key in keys), *astuple(mean)[2:]]
        for mean in sweep.means
    ]
    names = [field.name for field in fields(CellMean)]
    headings = ["cell", *(f"grid.{key}" if key in names else key for key in keys), *names[2:]]
    write_csv(sweep.folder / "summary.csv", headings, rows)
    headings = [field.name for field in fields(HeadToHead)]
    write_csv(sweep.folder / "head_to_head.csv", headings, map(astuple, sweep.head_to_head))


def _plain(value: object) -> object:
    return value_text(value) if isinstance(value, list | dict) else value
