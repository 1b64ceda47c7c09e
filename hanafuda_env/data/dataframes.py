"""Records as pandas DataFrames of decisions and of rounds. See docs/reference/analysis.md."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hanafuda_env.core import events
from hanafuda_env.core.columns import Columns
from hanafuda_env.core.deals import write_deal
from hanafuda_env.core.game import Game
from hanafuda_env.core.records import Record, read_records
from hanafuda_env.core.registry import find_game
from hanafuda_env.core.spec import GameSpec
from hanafuda_env.support.errors import HanafudaError, brief, flag, found_in, from_extra, one_of
from hanafuda_env.support.files import PathLike

if TYPE_CHECKING:
    import pandas

Records = PathLike | Record | Iterable[Record]
Row = tuple[Any, ...]

# Results are of types that can be missing, as they are while a round or match is unfinished.
_CONTEXT = {
    **{"match": "int64", "deal": "int64", "round": "int64", "rounds_left": "int64", "seat": "int64"},
    **{"agent": "string", "is_dealer": "bool", "score": "int64", "lead": "int64"},
}
_DEALT = {"hand": "object", "field": "object"}
_DECISION = {
    "move": "int64",
    "phase": "string",
    "options": "int64",
    "action": "int64",
    "action_name": "string",
}
_RESULTS = dict.fromkeys(("round_points", "round_gain", "match_margin", "match_win"), "float64")


def _own_columns(spec: GameSpec) -> Columns:
    return spec.require(spec.columns, "`columns` for the DataFrames of decisions and rounds")


class _Match:
    """One replay of a record. `decisions` must be run through before anything else is asked."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.openings: list[Game] = []  # one a round with a decision

    def decisions(self) -> Iterator[tuple[int, Game]]:
        for move, game in enumerate(self.record.replay_in_place()):
            self.last = game
            if move < len(self.record.actions) and not game.is_over:
                if game.round == len(self.openings):
                    self.openings.append(game.clone())
                yield move, game

    @property
    def finished_rounds(self) -> int:
        return self.last.round + self.last.is_over

    @functools.cached_property
    def _event_rows(self) -> Sequence[bytes]:
        return self.last.event_rows

    def _agent(self, seat: int) -> str | None:
        names = self.record.info.get("agents")
        if isinstance(names, list | tuple) and len(names) == self.last.players:
            return names[seat] if isinstance(names[seat], str) else None
        return None

    def contexts(self, round: int) -> list[Row]:
        """By seat, from the column `round` on."""
        game = self.openings[round]
        scores, left, dealer = game.scores, game.rounds - round - 1, game.dealer
        return [
            (round, left, seat, self._agent(seat), seat == dealer, score, game.setup.lead_of(scores, seat))
            for seat, score in enumerate(scores)
        ]

    def results(self, round: int) -> list[Row]:
        """By seat: the game's own columns of a round, then every game's."""
        last, setup = self.last, self.last.setup
        own = _own_columns(setup.spec)
        if round == self.finished_rounds:
            return [(None,) * (len(own.round_columns) + len(_RESULTS))] * last.players
        before, final = self.openings[round].scores, last.scores
        after = self.openings[round + 1].scores if round + 1 < len(self.openings) else final
        happened = setup.read_events(events.without_chance(self._event_rows[round]))
        return [
            (
                *own.round(happened, seat),
                after[seat] - before[seat],
                setup.lead_of(after, seat) - setup.lead_of(before, seat),
                *(
                    (setup.lead_of(final, seat), setup.share_of(final, seat))
                    if last.is_over
                    else (None, None)
                ),
            )
            for seat in range(last.players)
        ]


def _each_record(records: object) -> Iterator[Record]:
    if isinstance(records, str | os.PathLike):
        records = read_records(records)
    for record in records if isinstance(records, Iterable) and not isinstance(records, bytes) else [records]:
        if not isinstance(record, Record):
            raise HanafudaError(f"Expected records, or the path of a file of them, not {brief(record)}.")
        yield record


class _Builder:
    def __init__(self, records: Records) -> None:
        self.pandas = from_extra("pandas", "notebooks")
        self.records = records
        self.rows: list[Row] = []
        self.first: Game | None = None
        self._deals: dict[bytes, int] = {}

    def matches(self) -> Iterator[tuple[int, _Match]]:
        return enumerate(map(_Match, _each_record(self.records)))

    def keys(self, number: int, match: _Match) -> Row:
        """The columns `match` and `deal` of a match that has been replayed."""
        game = match.last
        self.first = self.first or game
        if game.name != self.first.name:
            raise HanafudaError(f"It is of {game.name}, and a table holds one game: {self.first.name}.")
        opening = game.dealt[0].deck
        return number, self._deals.setdefault(opening, number)

    def frame(self, *groups: Mapping[str, str]) -> "pandas.DataFrame":
        types = {name: kind for group in groups for name, kind in group.items()}
        columns: Sequence[Any] = list(zip(*self.rows, strict=True)) or [()] * len(types)
        series = self.pandas.Series
        return self.pandas.DataFrame(
            {name: series(list(one), dtype=types[name]) for name, one in zip(types, columns, strict=True)}
        )


def round_table(records: Records) -> "pandas.DataFrame":
    """A row for each seat in each finished round. `records` is a file's path, or any number of records."""
    builder = _Builder(records)
    for number, match in builder.matches():
        with found_in(f"Match {number}"):
            for _ in match.decisions():
                pass
            keys = builder.keys(number, match)
        for round, deal in enumerate(match.last.dealt[: match.finished_rounds]):
            dealt = write_deal(match.last.setup, deal)
            by_seat = zip(match.contexts(round), dealt["hands"], match.results(round), strict=True)
            field = tuple(sorted(dealt.get("field", ())))
            builder.rows += [(*keys, *context, tuple(hand), field, *own) for context, hand, own in by_seat]
    columns = _own_columns(builder.first.setup.spec).round_columns if builder.first else {}
    return builder.frame(_CONTEXT, _DEALT, columns, _RESULTS)


def decision_table(
    records: Records, *, phase: str | None = None, positions: bool = False
) -> "pandas.DataFrame":
    """A row for each action, or for those of one `phase`. `positions` adds the Game before each."""
    builder, keeps = _Builder(records), flag("positions", positions)
    for number, match in builder.matches():
        spec = find_game(match.record.game)
        wanted = None if phase is None else one_of("phase", phase, spec.phases)
        found = []
        with found_in(f"Match {number}"):
            for move, game in match.decisions():
                if wanted is None or game.phase == wanted:
                    seat = game.mover
                    state = game.phase, len(game.legal_actions()), _own_columns(spec).decision(game, seat)
                    found.append((move, game.round, seat, *state, (game.clone(),) if keeps else ()))
            keys = builder.keys(number, match)
        rounds = {round: (match.contexts(round), match.results(round)) for round in {one[1] for one in found}}
        for move, round, seat, name, options, own, position in found:
            action, (contexts, results) = match.record.actions[move], rounds[round]
            decision = move, name, options, action, spec.action_name(action)
            builder.rows.append((*keys, *contexts[seat], *decision, *own, *results[seat], *position))
    added = builder.first and _own_columns(builder.first.setup.spec)
    columns = (added.decision_columns, added.round_columns) if added else ()
    return builder.frame(_CONTEXT, _DECISION, *columns, _RESULTS, {"position": "object"} if keeps else {})
