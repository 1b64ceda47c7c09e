"""The ratings of runs' checkpoints, drawn against their training."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from hanafuda_agents.loading import display_names
from hanafuda_agents.networks.run_checkpoints import run_checkpoint
from hanafuda_agents.tournament.plots import label
from hanafuda_agents.tournament.rows import Entrant

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Curves = dict[str, list[tuple[int, Entrant]]]  # by run: its checkpoints, with their steps


def rating_curves(agents: Sequence[Entrant]) -> Curves:
    """Of the runs that have two or more checkpoints among the agents."""
    runs = defaultdict(list)
    for agent in agents:
        if kept := run_checkpoint(agent.name):
            runs[kept.run].append((kept.steps, agent))
    return {
        run: sorted(points, key=lambda point: point[0]) for run, points in runs.items() if len(points) > 1
    }


def draw_rating_curves(axes: "Axes", curves: Curves, agents: Sequence[Entrant]) -> None:
    """A line with a band for each run, and a level for each other agent."""
    lines = []
    for points in curves.values():
        steps, kept = zip(*points, strict=True)
        lines += axes.plot(steps, [one.rating for one in kept], marker="o", markersize=4)
        lows, highs = [one.rating_low for one in kept], [one.rating_high for one in kept]
        axes.fill_between(steps, lows, highs, color=lines[-1].get_color(), alpha=0.18, linewidth=0)
    names = [run or "checkpoints" for run in curves]
    on_curves = {agent.name for points in curves.values() for _, agent in points}
    others = [agent for agent in agents if agent.name not in on_curves]
    for number, agent in enumerate(others, start=len(lines)):
        lines.append(axes.axhline(agent.rating, color=f"C{number}", linestyle="--", linewidth=1))
    names += display_names([agent.name for agent in others])
    axes.legend(lines, [label(name, 24) for name in names], fontsize=9, frameon=False, loc="lower right")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.locator_params(axis="x", nbins=5)
    axes.set(xlabel="decisions trained for", ylabel="rating")
    axes.set_title("Rating by step, with 95% intervals", size=11)
    axes.spines[["top", "right"]].set_visible(False)
