"""What the arena returns."""

import itertools
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from hanafuda_agents.tournament import csv_files, plots
from hanafuda_agents.tournament.cross_table import draw_cross_table
from hanafuda_agents.tournament.ratings import ratings_with_intervals
from hanafuda_agents.tournament.rows import VERDICT_WORDS, Entrant, Pair
from hanafuda_env.core.narrator import counted
from hanafuda_env.core.registry import find_game
from hanafuda_env.support.errors import printable
from hanafuda_env.support.files import PathLike, as_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Results:
    """Prints as tables. `to_dict()` is what `hanafuda arena --json` writes."""

    version: str
    game: str
    rules: str  # the preset's name, or "custom"
    players: int
    rounds: int
    seed: int
    matches: int  # a seating; with `decide`, at most
    equal_share: float  # the win rate of an agent that is as strong as its opponents
    agents: list[Entrant]
    pairs: list[Pair]
    rule_values: dict[str, Any]
    reversed_pairs: list[Pair] = field(default_factory=list)  # with more than two sides: a and b swapped
    luck_adjusted: bool = False
    decide: float | None = None
    mixed: bool = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"reversed_pairs": [], **state})
        if "reversed_pairs" not in state:  # pickled before ratings had intervals, so the pairs' must do
            names, no_deals = [agent.name for agent in self.agents], [np.zeros(1)] * len(self.pairs)
            found = ratings_with_intervals(names, self.pairs, no_deals, self._sides, self.mixed)
            for agent, (_, low, high) in zip(self.agents, found, strict=True):
                vars(agent).update(rating_low=low, rating_high=high)

    def to_dict(self) -> dict[str, Any]:
        rows = {key: [pair.to_dict() for pair in getattr(self, key)] for key in ("pairs", "reversed_pairs")}
        return asdict(self) | rows

    def to_csv(self, path: PathLike) -> None:
        """A row for each of `pairs` and `reversed_pairs`."""
        names = ["game", "rules", "players", "rounds", "seed", "equal_share"]
        names += [name for name in ("decide", "mixed") if getattr(self, name)]
        settings = {name: getattr(self, name) for name in names}
        rows = [pair.to_dict() | settings for pair in self._all_pairs]
        csv_files.write_csv(as_path(path), list(rows[0]), (row.values() for row in rows))

    def plot(self, path: PathLike | None = None) -> "Figure":
        """The cross-table, which is also saved if a PNG, SVG or PDF file is named."""
        counts = sorted({pair.matches for pair in self._all_pairs})
        played = f"{counts[0]:,}" + f" to {counts[-1]:,}" * (len(counts) > 1)
        lines = [f"{self._title()}; {played} matches a cell", *self._notes()]
        figure = draw_cross_table(
            self.agents, self._all_pairs, self.equal_share, "\n".join(lines), self.mixed
        )
        if path is not None:
            plots.save_figure(figure, as_path(path))
        return figure

    @property
    def _sides(self) -> int:
        return round(1 / self.equal_share)

    @property
    def _all_pairs(self) -> list[Pair]:
        return self.pairs + self.reversed_pairs

    def _title(self) -> str:
        return f"{table_title(self.game, self.rules, self.players, self.rounds)}, seed {self.seed}"

    def _notes(self) -> list[str]:
        notes = [equal_share_note(self.players, self._sides)]
        if self.mixed:
            notes = [f"One side's wins at mixed tables. Equal players would win {self.equal_share:.1%}."]
        if self.decide:
            notes.append(f"Level is within {100 * self.decide:g}%. The intervals allow for stopping early.")
        return notes

    def __rich__(self) -> Group:
        ladder = new_table(["agent"], ["rating", "95% interval", "ms a move"])
        for agent in sorted(self.agents, key=lambda agent: -agent.rating):
            name = text_of(agent.name + (" (sees all)" if agent.sees_all else ""))
            speed = "-" if agent.ms_per_move is None else f"{agent.ms_per_move:.3f}"
            ladder.add_row(
                name, f"{agent.rating:.0f}", f"{agent.rating_low:.0f} to {agent.rating_high:.0f}", speed
            )
        places = {agent.name: place for place, agent in enumerate(self.agents)}
        pairs = sorted(self._all_pairs, key=lambda pair: (places[pair.a], places[pair.b]))
        title, notes = Text(f"{self._title()}\n", style="bold"), map(Text, self._notes())
        return Group(title, pair_table(_joined(pairs) if self.mixed else pairs), *notes, Text(), ladder)

    def __repr__(self) -> str:
        return as_text(self)


def table_title(game: str, rules: str, players: int, rounds: int) -> str:
    seats = f", {players} players" if len(find_game(game).players) > 1 else ""
    return f"{game}, {rules} rules{seats}, {counted(rounds, 'round')}"


def equal_share_note(players: int, sides: int) -> str:
    own = "one seat" if players == sides else f"one side's {players // sides} seats"
    seating = f"The agent has {own}, and its opponent the other {players - players // sides}. "
    return f"{seating * (players > 2)}Equal players would win {1 / sides:.1%}."


def as_text(tables: object) -> str:
    console = Console(width=120, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(tables)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _joined(pairs: list[Pair]) -> list[Pair]:
    """One row for the opponents that an agent met in the same matches."""
    groups = itertools.groupby(pairs, lambda pair: replace(pair, b=""))
    return [replace(common, b=", ".join(pair.b for pair in group)) for common, group in groups]


def pair_table(pairs: list[Pair]) -> Table:
    """An adjusted rate has a line of its own, so that the table fits a narrow terminal."""
    decided = any(pair.verdict for pair in pairs)
    table = new_table(
        ["agent", "against"], ["matches", "wins", "95% interval", "margin", *["verdict"] * decided]
    )
    for pair in pairs:
        span = f"{pair.win_rate_low:.1%} to {pair.win_rate_high:.1%}"
        numbers = f"{pair.matches:,}", f"{pair.win_rate:.1%}", span, f"{pair.margin:+.1f}"
        verdict = [VERDICT_WORDS[pair.verdict]] if pair.verdict else []
        if pair.adjusted_win_rate is None:
            table.add_row(text_of(pair.a), text_of(pair.b), *numbers, *verdict)
            continue
        span = f"{pair.adjusted_win_rate_low:.1%} to {pair.adjusted_win_rate_high:.1%}"
        table.add_row(text_of(pair.a), text_of(pair.b), *numbers)
        table.add_row("", "", "less luck", f"{pair.adjusted_win_rate:.1%}", span, "", *verdict)
    return table


def text_of(name: str) -> Text:
    return Text(printable(name))


def new_table(names: list[str], numbers: list[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in names:
        table.add_column(heading, overflow="fold")
    for heading in numbers:
        table.add_column(heading, justify="right", no_wrap=True)
    return table
