"""What each move of a recorded match cost, judged on what its player could see."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from hanafuda_agents.analysis.advice import Advice, Adviser
from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_env import Record, View

COSTLIEST = 3


@dataclass(frozen=True)
class Move:
    index: int  # its place among the record's actions
    turn: int  # within its round, from 0; a pick or a call belongs to the turn of the card played before it
    view: View  # the mover's
    action: int


@dataclass(frozen=True)
class Verdict(Move):
    advice: Advice

    @property
    def chance(self) -> float:
        return self.advice.chances[self.action]

    @property
    def cost(self) -> float:
        return self.advice.cost(self.action)

    def to_dict(self) -> dict[str, Any]:
        view, advice, name = self.view, self.advice, self.view.setup.spec.action_name
        return {
            "index": self.index,
            "round": view.round,
            "turn": self.turn,
            "seat": view.seat,
            "phase": view.phase,
            "forced": advice.is_forced,
            "action": self.action,
            "best": advice.best,
            "chance": self.chance,
            "best_chance": advice.chances[advice.best],
            "cost": self.cost,
            "options": [
                {"action": action, "name": name(action), "chance": chance}
                for action, chance in advice.chances.items()
            ],
        }


@dataclass(frozen=True)
class Summary:
    seat: int
    verdicts: tuple[Verdict, ...]  # on the seat's moves that were not forced

    @property
    def total_cost(self) -> float:
        return sum((verdict.cost for verdict in self.verdicts), 0.0)

    @property
    def best_moves(self) -> int:
        return sum(not verdict.cost for verdict in self.verdicts)

    @property
    def costliest(self) -> list[Verdict]:
        return sorted((one for one in self.verdicts if one.cost), key=lambda one: -one.cost)[:COSTLIEST]

    def to_dict(self) -> dict[str, Any]:
        return {
            "seat": self.seat,
            "choices": len(self.verdicts),
            "best_moves": self.best_moves,
            "total_cost": self.total_cost,
            "costliest": [verdict.index for verdict in self.costliest],
        }


@dataclass(frozen=True)
class Review:
    adviser: str
    seats: Sequence[int]
    verdicts: tuple[Verdict, ...]  # on every move of those seats, in order

    @property
    def unforced(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if not verdict.advice.is_forced]

    @property
    def summaries(self) -> list[Summary]:
        return [
            Summary(seat, tuple(one for one in self.unforced if one.view.seat == seat)) for seat in self.seats
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "agent": self.adviser,
            "decisions": [verdict.to_dict() for verdict in self.verdicts],
            "seats": [summary.to_dict() for summary in self.summaries],
        }


def _moves(record: Record) -> Iterator[Move]:
    turn, before = 0, None
    for index, (game, action) in enumerate(zip(record.replay_in_place(), record.actions, strict=False)):
        view = game.view(game.mover)
        if before is not None:
            turn = 0 if view.round != before.round else turn + (view.seat != before.seat)
        before = view
        yield Move(index, turn, view, action)


def review(
    record: Record, adviser: Adviser, seats: Iterable[int] | None = None, *, progress: bool = False
) -> Review:
    """Judge the moves of these seats, by default of all. The match need not be finished."""
    setup = record.final().setup
    wanted = tuple(range(setup.players) if seats is None else map(setup.check_seat, seats))
    moves = [move for move in _moves(record) if move.view.seat in wanted]
    adviser.agent.prepare_for_setup(setup)  # so that a notice comes before the bar
    verdicts = []
    with progress_bar("moves", len(moves), 0, progress) as advance:
        for move in moves:
            verdicts.append(Verdict(**vars(move), advice=adviser.advise(move.view)))
            advance(1, f"reviewing round {move.view.round + 1}")
    return Review(adviser.name, wanted, tuple(verdicts))
