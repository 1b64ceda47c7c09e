"""The arena's cross-table as a picture."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from hanafuda_agents.loading import display_names
from hanafuda_agents.tournament.plots import label, to_bytes
from hanafuda_agents.tournament.rating_curves import draw_rating_curves, rating_curves
from hanafuda_agents.tournament.rows import VERDICT_WORDS, Entrant, Pair
from hanafuda_agents.tournament.sequential import for_the_other

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CELL_INCHES = 1.05
CURVES_SHARE = 0.5  # of the table's height
MAX_CELLS_WITH_TEXT = 16  # in a row


def draw_cross_table(
    agents: Sequence[Entrant], pairs: Sequence[Pair], equal_share: float, caption: str, mixed: bool = False
) -> "Figure":
    """Each row's share of the wins against each column, with the strongest agent first.

    The shares are the luck-adjusted ones if the pairs have them. A seating that was not played stays empty.
    A run's checkpoints also get their ratings by step, above the table.
    """
    from matplotlib.figure import Figure, FigureBase

    agents = sorted(agents, key=lambda agent: -agent.rating)
    place, size = {agent.name: index for index, agent in enumerate(agents)}, len(agents)
    adjusted = any(pair.adjusted_win_rate is not None for pair in pairs)
    cells = np.full((size, size, 3), np.nan)  # the share in percent, and its interval
    verdicts = np.full((size, size), None)
    for pair in pairs:
        raw = pair.win_rate, pair.win_rate_low, pair.win_rate_high
        less_luck = pair.adjusted_win_rate, pair.adjusted_win_rate_low, pair.adjusted_win_rate_high
        own, a, b = 100 * np.array(less_luck if adjusted else raw), place[pair.a], place[pair.b]
        cells[a, b], verdicts[a, b] = own, pair.verdict
        if equal_share == 1 / 2:  # with two sides, the same matches are b's seating too
            cells[b, a], verdicts[b, a] = 100 - own[[0, 2, 1]], for_the_other(pair.verdict)

    side = CELL_INCHES * min(size, MAX_CELLS_WITH_TEXT)
    curves, height = rating_curves(agents), side + 1.9
    figure = Figure((max(side + 3.2, 6), height * (1 + CURVES_SHARE * bool(curves))), layout="constrained")
    table: FigureBase = figure
    if curves:
        grid = figure.add_gridspec(2, height_ratios=[CURVES_SHARE, 1])
        draw_rating_curves(figure.add_subfigure(grid[0]).subplots(), curves, agents)
        table = figure.add_subfigure(grid[1])
    axes = table.subplots()
    # So that a notebook shows it without pyplot.
    vars(figure)["_repr_png_"] = functools.partial(to_bytes, figure, "png")
    lead = cells[..., 0] - 100 * equal_share
    axes.imshow(np.sign(lead) * np.sqrt(np.abs(lead)), cmap="RdBu", vmin=-13, vmax=13)
    for row, column in np.argwhere(np.isfinite(lead) & (size <= MAX_CELLS_WITH_TEXT)):
        rate, low, high = cells[row, column]
        axes.text(column, row - 0.08, f"{rate:.1f}%", ha="center", va="center", size=12, weight="bold")
        axes.text(column, row + 0.18, f"{low:.1f} to {high:.1f}", ha="center", va="center", size=8)
        if verdict := verdicts[row, column]:
            axes.text(
                column, row - 0.32, VERDICT_WORDS[verdict], ha="center", va="center", size=8, style="italic"
            )
    short_names = display_names([agent.name for agent in agents])
    names = [name + " (sees all)" * agent.sees_all for name, agent in zip(short_names, agents, strict=True)]
    font = 9 if size <= MAX_CELLS_WITH_TEXT else 5
    axes.set_xticks(range(size), [label(name, 13) for name in names], size=font)
    axes.set_yticks(range(size), [label(name, 24) for name in names], size=font)
    ratings = [f"{one.rating:.0f} ± {(one.rating_high - one.rating_low) / 2:.0f}" for one in agents]
    for row, rating in enumerate(ratings):
        axes.text(size - 0.45, row, rating, va="center", size=font)
    axes.annotate(
        "rating",
        (size - 0.45, -0.5),
        (0, 3.5),
        textcoords="offset points",
        va="bottom",
        size=font,
        annotation_clip=False,
    )
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.tick_params(axis="x", labelrotation=90 * (size > MAX_CELLS_WITH_TEXT))
    axes.spines[:].set_visible(False)
    wins = "luck-adjusted wins" if adjusted else "wins"
    against = "at tables with" if mixed else "against"
    table.suptitle(f"The row's {wins} {against} the column, with 95% intervals", size=11)
    table.supxlabel(caption, size=8)
    return figure
