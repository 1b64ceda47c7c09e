"""What the arena returns."""

from dataclasses import asdict, astuple, dataclass, fields
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from hanafuda_agents.tournament import csv_files, plots
from hanafuda_agents.tournament.cross_table import draw_cross_table
from hanafuda_agents.tournament.rows import Entrant, Pair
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
    matches: int  # a pair
    equal_share: float  # the win rate of an agent that is as strong as its opponents
    agents: list[Entrant]
    pairs: list[Pair]
    rule_values: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def to_csv(self, path: PathLike) -> None:
        """A row for each pair."""
        settings = {
            name: getattr(self, name)
            for name in ("game", "rules", "players", "rounds", "seed", "equal_share")
        }
        rows = [(*astuple(pair), *settings.values()) for pair in self.pairs]
        csv_files.write_csv(as_path(path), [*(field.name for field in fields(Pair)), *settings], rows)

    def plot(self, path: PathLike | None = None) -> "Figure":
        """The cross-table, which is also saved if a PNG, SVG or PDF file is named."""
        figure = draw_cross_table(
            self.agents, self.pairs, self.equal_share, f"{self._title()}; {self.matches:,} matches a pair"
        )
        if path is not None:
            plots.save_figure(figure, as_path(path))
        return figure

    @property
    def _sides(self) -> int:
        return round(1 / self.equal_share)

    def _title(self) -> str:
        return f"{table_title(self.game, self.rules, self.players, self.rounds)}, seed {self.seed}"

    def __rich__(self) -> Group:
        ladder = new_table(["agent"], ["rating", "ms a move"])
        for agent in sorted(self.agents, key=lambda agent: -agent.rating):
            name = text_of(agent.name + (" (sees all)" if agent.sees_all else ""))
            speed = "-" if agent.ms_per_move is None else f"{agent.ms_per_move:.3f}"
            ladder.add_row(name, f"{agent.rating:.0f}", speed)
        pairs = pair_table(self.pairs), Text(equal_share_note(self.players, self._sides))
        return Group(Text(f"{self._title()}\n", style="bold"), *pairs, Text(), ladder)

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


def pair_table(pairs: list[Pair]) -> Table:
    table = new_table(["agent", "against"], ["matches", "wins", "95% interval", "margin"])
    for pair in pairs:
        span = f"{pair.win_rate_low:.1%} to {pair.win_rate_high:.1%}"
        numbers = f"{pair.matches:,}", f"{pair.win_rate:.1%}", span, f"{pair.margin:+.1f}"
        table.add_row(text_of(pair.a), text_of(pair.b), *numbers)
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
