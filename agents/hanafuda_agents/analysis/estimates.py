"""Means of a DataFrame's columns, with intervals that allow for rows which belong together."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hanafuda_agents.analysis.agreement import pooled
from hanafuda_agents.tournament.statistics import CONFIDENCE
from hanafuda_env.support.errors import HanafudaError, brief, from_extra, unknown

if TYPE_CHECKING:
    import pandas

_COLUMNS = {"mean": "float64", "low": "float64", "high": "float64", "rows": "int64", "units": "int64"}


def _interval(sums: Any, counts: Any, is_share: bool) -> tuple[float, float]:
    """For the ratio of two totals over independent units."""
    from scipy.special import stdtrit

    units = len(counts)
    if units < 2:
        return np.nan, np.nan
    if is_share:
        found = pooled(list(zip(sums.astype(int).tolist(), counts.tolist(), strict=True)))
        return found.low, found.high
    mean = sums.sum() / counts.sum()
    error = np.sqrt(units / (units - 1) * np.square(sums - mean * counts).sum()) / counts.sum()
    reach = stdtrit(units - 1, (1 + CONFIDENCE) / 2) * error
    return mean - reach, mean + reach


def _row(group: Any, column: str, unit: str) -> tuple[Any, ...]:
    known = group[group[column].notna()]
    by_unit = known[column].astype("float64").groupby(known[unit].to_numpy(), dropna=False)
    sums, counts = by_unit.sum().to_numpy(), by_unit.size().to_numpy()
    mean = sums.sum() / len(known) if len(known) else np.nan
    return mean, *_interval(sums, counts, known[column].dtype.kind == "b"), len(known), len(counts)


def _names(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def estimate(
    table: "pandas.DataFrame",
    columns: str | Sequence[str],
    by: str | Sequence[str] = (),
    *,
    unit: str = "deal",
) -> "pandas.DataFrame":
    """The mean of each column in each group, with a 95% interval. Missing values are left out.

    Rows with the same value of `unit` may depend on each other; different units must not.
    """
    pandas = from_extra("pandas", "notebooks")
    if not isinstance(table, pandas.DataFrame):
        raise HanafudaError(f"Expected a pandas table, not {brief(table)}.")
    values, keys = _names(columns), _names(by)
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    flat: Any = table.reset_index(levels).reset_index(drop=True)
    for name in (*values, *keys, unit):
        if not isinstance(name, str) or name not in flat.columns:
            raise unknown("column", name, map(str, flat.columns))
    for name in values:
        if flat[name].dtype.kind not in "biuf":
            raise HanafudaError(f"The column {name} holds {flat[name].dtype}, not numbers or truth values.")
    flat = flat[list(dict.fromkeys((*values, *keys, unit)))]
    groups = list(flat.groupby(keys, observed=True)) if keys else [((), flat)]
    rows = [(name, *key, *_row(group, name, unit)) for name in values for key, group in groups]
    found = pandas.DataFrame(rows, columns=[*range(1 + len(keys)), *_COLUMNS]).astype(_COLUMNS)
    found = found.set_index(list(range(1 + len(keys)))).rename_axis(index=["column", *keys])
    return found.droplevel(0) if keys and isinstance(columns, str) else found
