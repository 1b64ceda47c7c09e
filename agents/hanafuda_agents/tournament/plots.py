"""The arena's cross-table as a picture, and saving any figure."""

import functools
import io
import re
import textwrap
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hanafuda_env.support.errors import HanafudaError, printable
from hanafuda_env.support.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from hanafuda_agents.tournament.results import Results

SUFFIXES = ".png", ".svg", ".pdf"
LONGEST_LABEL = 72
CELL_INCHES = 1.05
MOST_CELLS_WITH_TEXT = 16  # a side


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise HanafudaError(
            f"A plot's name ends in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}, unlike {path}."
        )


def label(name: str, width: int) -> str:
    """A user's text in lines, with nothing that Matplotlib would read as mathematics."""
    text = printable(name)
    if len(text) > LONGEST_LABEL:
        text = f"{text[: LONGEST_LABEL // 2 - 1]}…{text[-LONGEST_LABEL // 2 :]}"
    lines = [""]
    for word in re.split(r"(?<=[,/:= ])", text):
        if len(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return "\n".join(textwrap.fill(line, width) for line in lines if line).replace("$", r"\$")


def _drawn(figure: "Figure", kind: str) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format=kind, dpi=130, bbox_inches="tight")
    return picture.getvalue()


def save_figure(figure: "Figure", path: Path) -> None:
    check_suffix(path)
    write_atomically(path, _drawn(figure, path.suffix[1:].lower()))


def cross_table(results: "Results") -> "Figure":
    """Each row's share of the wins against each column, with the strongest agent first."""
    from matplotlib.figure import Figure

    agents = sorted(results.agents, key=lambda agent: -agent.rating)
    place, size = {agent.name: index for index, agent in enumerate(agents)}, len(agents)
    cells = np.full((size, size, 3), np.nan)  # the share in percent, and its interval
    for pair in results.pairs:
        own = 100 * np.array([pair.win_rate, pair.win_rate_low, pair.win_rate_high])
        cells[place[pair.a], place[pair.b]] = own
        cells[place[pair.b], place[pair.a]] = (100 - own[[0, 2, 1]]) / (results._sides - 1)  # for each side

    side = CELL_INCHES * min(size, MOST_CELLS_WITH_TEXT)
    figure = Figure((max(side + 2.4, 5.6), side + 1.7), layout="constrained")
    axes = figure.subplots()
    vars(figure)["_repr_png_"] = functools.partial(
        _drawn, figure, "png"
    )  # a notebook shows it without pyplot
    lead = cells[..., 0] - 100 * results.equal_share
    axes.imshow(np.sign(lead) * np.sqrt(np.abs(lead)), cmap="RdBu", vmin=-13, vmax=13)
    for row, column in np.argwhere(np.isfinite(lead) & (size <= MOST_CELLS_WITH_TEXT)):
        rate, low, high = cells[row, column]
        axes.text(column, row - 0.08, f"{rate:.1f}%", ha="center", va="center", size=12, weight="bold")
        axes.text(column, row + 0.18, f"{low:.1f} to {high:.1f}", ha="center", va="center", size=8)
    names = [agent.name + " (sees all)" * agent.sees_all for agent in agents]
    font = 9 if size <= MOST_CELLS_WITH_TEXT else 5
    axes.set_xticks(range(size), [label(name, 13) for name in names], size=font)
    axes.set_yticks(range(size), [label(name, 24) for name in names], size=font)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.tick_params(axis="x", labelrotation=90 * (size > MOST_CELLS_WITH_TEXT))
    axes.spines[:].set_visible(False)
    figure.suptitle("The row's wins against the column, with 95% intervals", size=11)
    equal = f"\nWins of one side; equal players would get {results.equal_share:.1%}" * (results._sides > 2)
    figure.supxlabel(f"{results._title()}; {results.matches:,} matches a pair{equal}", size=8)
    return figure
