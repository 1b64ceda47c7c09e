"""A sweep's picture: for each opponent, the cells' closing results and their learning curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.figure import Figure

from hanafuda_agents.tournament.plots import label
from hanafuda_training.sweeps.summaries import CellMean

MAX_CELLS = 40  # of a larger grid, the best are drawn
MAX_OPPONENTS = 8

Curves = Mapping[str, Mapping[int, float]]  # by tag and step


def _draw_curve(axes: Any, runs: Sequence[Mapping[int, float]], colour: Any) -> None:
    """Runs of equal time differ in length, so all are read at the steps of the shortest."""
    steps = sorted(min(runs, key=max))
    rates = [np.interp(steps, sorted(run), [run[step] for step in sorted(run)]) for run in runs]
    mean = np.mean(rates, axis=0)
    axes.plot(steps, mean, color=colour, marker="o", markersize=3)
    axes.fill_between(
        steps, np.min(rates, axis=0), np.max(rates, axis=0), color=colour, alpha=0.15, linewidth=0
    )


def draw(means: Sequence[CellMean], curves: Mapping[str, Sequence[Curves]]) -> Figure:
    """`curves` has each cell's runs."""
    opponents = list(dict.fromkeys(mean.opponent for mean in means))[:MAX_OPPONENTS]
    cells = list(dict.fromkeys(mean.cell for mean in means))
    rates = {mean.cell: mean.win_rate for mean in means}  # against each cell's last opponent
    best = sorted(cells, key=lambda cell: -rates[cell])
    cells = [cell for cell in cells if cell in best[:MAX_CELLS]]
    has_curves = any(
        f"win_rate/{one}" in run for runs in curves.values() for run in runs for one in opponents
    )
    figure = Figure(
        (6.5 + 4 * has_curves, len(opponents) * max(2.8, 1.2 + 0.34 * len(cells))), layout="constrained"
    )
    panels = figure.subplots(len(opponents), 1 + has_curves, squeeze=False)
    for opponent, row in zip(opponents, panels, strict=True):
        final_axes, curve_axes = row[0], row[-1]
        for mean in (one for one in means if one.opponent == opponent and one.cell in cells):
            place = cells.index(mean.cell)
            colour = colormaps["tab10"](place % 10)
            if mean.win_rate_low is not None:
                final_axes.hlines(place, mean.win_rate_low, mean.win_rate_high, color=colour, linewidth=2)
            final_axes.plot(mean.win_rate, place, "o", color=colour)
            if runs := list(filter(None, (run.get(f"win_rate/{opponent}") for run in curves[mean.cell]))):
                _draw_curve(curve_axes, runs, colour)
        final_axes.set_yticks(range(len(cells)), [label(cell, 36) for cell in cells], size=9)
        final_axes.set(ylim=(len(cells) - 0.5, -0.5), xlabel="closing matches: mean and 95% interval")
        final_axes.set_title(f"Wins against {label(opponent, 40)}", loc="left", size=11)
        final_axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
        final_axes.xaxis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
        if has_curves:
            curve_axes.set(xlabel="decisions: mean and range of the seeds", xlim=(0, None))
            curve_axes.xaxis.set_major_formatter(ticker.EngFormatter())
            curve_axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
        for axes in row:
            axes.grid(alpha=0.25)
            axes.spines[["top", "right"]].set_visible(False)
    return figure
