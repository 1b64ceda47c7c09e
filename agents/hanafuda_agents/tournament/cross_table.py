"""The arena's cross-table as a picture."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from hanafuda_agents.loading import display_names
from hanafuda_agents.tournament.plots import label, to_bytes
from hanafuda_agents.tournament.rows import Entrant, Pair

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CELL_INCHES = 1.05
MAX_CELLS_WITH_TEXT = 16  # in a row


def draw_cross_table(
    agents: Sequence[Entrant], pairs: Sequence[Pair], equal_share: float, caption: str
) -> "Figure":
    """Each row's share of the wins against each column, with the strongest agent first."""
    from matplotlib.figure import Figure

    sides = round(1 / equal_share)
    agents = sorted(agents, key=lambda agent: -agent.rating)
    place, size = {agent.name: index for index, agent in enumerate(agents)}, len(agents)
    cells = np.full((size, size, 3), np.nan)  # the share in percent, and its interval
    for pair in pairs:
        own = 100 * np.array([pair.win_rate, pair.win_rate_low, pair.win_rate_high])
        cells[place[pair.a], place[pair.b]] = own
        cells[place[pair.b], place[pair.a]] = (100 - own[[0, 2, 1]]) / (sides - 1)  # for each side

    side = CELL_INCHES * min(size, MAX_CELLS_WITH_TEXT)
    figure = Figure((max(side + 2.4, 5.6), side + 1.7), layout="constrained")
    axes = figure.subplots()
    # So that a notebook shows it without pyplot.
    vars(figure)["_repr_png_"] = functools.partial(to_bytes, figure, "png")
    lead = cells[..., 0] - 100 * equal_share
    axes.imshow(np.sign(lead) * np.sqrt(np.abs(lead)), cmap="RdBu", vmin=-13, vmax=13)
    for row, column in np.argwhere(np.isfinite(lead) & (size <= MAX_CELLS_WITH_TEXT)):
        rate, low, high = cells[row, column]
        axes.text(column, row - 0.08, f"{rate:.1f}%", ha="center", va="center", size=12, weight="bold")
        axes.text(column, row + 0.18, f"{low:.1f} to {high:.1f}", ha="center", va="center", size=8)
    short_names = display_names([agent.name for agent in agents])
    names = [name + " (sees all)" * agent.sees_all for name, agent in zip(short_names, agents, strict=True)]
    font = 9 if size <= MAX_CELLS_WITH_TEXT else 5
    axes.set_xticks(range(size), [label(name, 13) for name in names], size=font)
    axes.set_yticks(range(size), [label(name, 24) for name in names], size=font)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.tick_params(axis="x", labelrotation=90 * (size > MAX_CELLS_WITH_TEXT))
    axes.spines[:].set_visible(False)
    figure.suptitle("The row's wins against the column, with 95% intervals", size=11)
    equal = f"\nWins of one side; equal players would get {equal_share:.1%}" * (sides > 2)
    figure.supxlabel(f"{caption}{equal}", size=8)
    return figure
