"""A sweep's picture: the cells' closing results, learning curves and differences head to head."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.figure import Figure

from hanafuda_agents.tournament.plots import label
from hanafuda_training.sweeps.summaries import CellMean, HeadToHead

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


def _draw_differences(axes: Any, meetings: Sequence[HeadToHead]) -> None:
    for place, one in enumerate(meetings):
        if one.difference_low is not None:
            axes.hlines(place, one.difference_low, one.difference_high, color="dimgrey", linewidth=2)
        axes.plot(one.difference, place, "o", color="dimgrey")
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_yticks(
        range(len(meetings)), [f"{label(one.a, 72)}\nv {label(one.b, 72)}" for one in meetings], size=9
    )
    axes.set(
        ylim=(len(meetings) - 0.5, -0.5),
        xlabel="the first cell's wins less the second's: mean and 95% interval",
    )
    axes.set_title("Head to head", loc="left", size=11)
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def draw(
    means: Sequence[CellMean], curves: Mapping[str, Sequence[Curves]], head_to_head: Sequence[HeadToHead]
) -> Figure:
    """`curves` has each cell's runs."""
    opponents = list(dict.fromkeys(mean.opponent for mean in means))[:MAX_OPPONENTS]
    cells = list(dict.fromkeys(mean.cell for mean in means))
    rates = {mean.cell: mean.win_rate for mean in means}  # against each cell's last opponent
    best = sorted(cells, key=lambda cell: -rates[cell])
    cells = [cell for cell in cells if cell in best[:MAX_CELLS]]
    has_curves = any(
        f"win_rate/{one}" in run for runs in curves.values() for run in runs for one in opponents
    )
    meetings = [one for one in head_to_head if one.b in cells][:MAX_CELLS]
    heights = [len(opponents) * max(2.8, 1.2 + 0.34 * len(cells))] + [1.1 + 0.42 * len(meetings)] * bool(
        meetings
    )
    figure = Figure((6.5 + 4 * has_curves, sum(heights)), layout="constrained")
    parts = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    if meetings:
        _draw_differences(parts[1].subplots(), meetings)
    panels = parts[0].subplots(len(opponents), 1 + has_curves, squeeze=False)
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
