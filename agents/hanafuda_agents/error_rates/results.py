"""What scoring returns, and how it prints. All numbers are points of the match's win rate."""

import itertools
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from rich.console import Group, RenderableType
from rich.text import Text

from hanafuda_agents.error_rates.positions import Floats, judged_setup
from hanafuda_agents.tournament.results import as_text, new_table, table_title, text_of
from hanafuda_agents.tournament.statistics import CONFIDENCE
from hanafuda_env import Game, HanafudaError
from hanafuda_env.support.errors import brief, printable
from hanafuda_env.version import __version__


@dataclass(frozen=True)
class Loss:
    """Points lost a match, with a 95% interval."""

    per_match: float
    low: float
    high: float

    @staticmethod
    def mean_of(samples: Floats) -> "Loss":
        """Positions and their rollouts are independent, so the samples' spread holds both kinds of noise."""
        from scipy.special import stdtrit

        count, mean = len(samples), float(samples.mean())
        reach = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2) * samples.std(ddof=1) / np.sqrt(count))
        return Loss(mean, mean - reach, mean + reach)

    def cells(self, sign: str = "") -> tuple[str, str]:
        return f"{self.per_match:{sign}z.2f}", f"{self.low:{sign}z.2f} to {self.high:{sign}z.2f}"


@dataclass(frozen=True)
class Mistake:
    position: int  # its number among the shipped ones, from 0
    action: int
    best: int
    cost: float
    cost_error: float  # the standard error that the rollouts leave
    seed: int
    moves: tuple[int, ...] = field(repr=False)  # that lead to the position in the match of that seed

    def game(self) -> Game:
        """The match at this decision, with its history."""
        game = Game.from_setup(judged_setup(), self.seed)
        for move in self.moves:
            game.step(move)
        return game

    def described(self, name: str) -> Text:
        game = self.game()
        chosen, best = (f"{game.setup.spec.action_name(one)} ({one})" for one in (self.action, self.best))
        verdict = (
            f"{printable(name)}, position {self.position}: it chose {chosen}, and {best} is best.\n"
            f"That costs {self.cost:.1f} points, with a standard error of {self.cost_error:.1f}.\n"
        )
        return Text.assemble((verdict, "bold"), str(game.view(game.mover)))


@dataclass(frozen=True, repr=False)
class ErrorRate(Loss):
    """One agent's. The parts of `by_phase` add up to `per_match`, and so do those of `by_stage`."""

    agent: str
    positions: int
    by_phase: dict[str, Loss]
    by_stage: dict[str, Loss]
    worst: list[Mistake]
    samples: Floats = field(compare=False)  # by position: its weight times the loss there

    def minus(self, other: "ErrorRate") -> Loss:
        """How much more this agent loses than another, paired by position."""
        if not isinstance(other, ErrorRate):
            raise HanafudaError(f"minus() takes another agent's error rate, not {brief(other)}.")
        shared = min(self.positions, other.positions)
        return Loss.mean_of(self.samples[:shared] - other.samples[:shared])

    def to_dict(self) -> dict[str, Any]:
        return {"agent": self.agent} | {key: one for key, one in asdict(self).items() if key != "samples"}

    def __repr__(self) -> str:
        return as_text(Comparison([self]).tables())


@dataclass(frozen=True)
class Comparison:
    """Agents on the same positions. `to_dict()` is what `hanafuda errors --json` writes."""

    rates: list[ErrorRate]

    def _differences(self) -> list[tuple[str, str, Loss]]:
        return [(a.agent, b.agent, a.minus(b)) for a, b in itertools.combinations(self.rates, 2)]

    def _table(self) -> dict[str, Any]:
        setup = judged_setup()
        names = {"game": setup.spec.name, "rules": setup.rules.name}
        return names | {"players": setup.players, "rounds": setup.rounds}

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": __version__,
            **self._table(),
            "positions": self.rates[0].positions,
            "agents": [rate.to_dict() for rate in self.rates],
            "pairs": [{"a": a, "b": b, **asdict(loss)} for a, b, loss in self._differences()],
        }

    def tables(self) -> Group:
        totals = new_table(["agent"], ["loses", "95% interval"])
        parts = new_table(["agent", "part"], ["loses", "95% interval"])
        pairs = new_table(["agent", "against"], ["loses more", "95% interval"])
        for rate in self.rates:
            totals.add_row(text_of(rate.agent), *rate.cells())
            for number, (part, loss) in enumerate((rate.by_phase | rate.by_stage).items()):
                parts.add_row(text_of("" if number else rate.agent), part, *loss.cells())
        for a, b, loss in self._differences():
            pairs.add_row(text_of(a), text_of(b), *loss.cells("+"))
        title = f"{table_title(**self._table())}, {self.rates[0].positions:,} positions"
        heading = Text.assemble((title, "bold"), "\nPoints of win rate lost a match.")
        shown: list[RenderableType] = [totals, *([pairs] if pairs.rows else []), parts]
        return Group(heading, *itertools.chain(*((Text(), table) for table in shown)))

    def __rich__(self) -> Group:
        mistakes = (Text("\n") + one.described(rate.agent) for rate in self.rates for one in rate.worst)
        return Group(*(Text.assemble(one, "\n") for one in mistakes), self.tables())
