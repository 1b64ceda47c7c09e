"""Match records: JSON Lines, one match a line. docs/reference/formats.md describes a line."""

import functools
import json
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from hanafuda_env.core.deals import read_deals, write_deal
from hanafuda_env.core.events import chance_outcomes
from hanafuda_env.core.game import Game
from hanafuda_env.core.rules import Rules
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.engine.state import NOBODY
from hanafuda_env.support.errors import HanafudaError, found_in, whole
from hanafuda_env.support.files import (
    PathLike,
    append_to,
    as_path,
    exclusive,
    is_file,
    last_line,
    open_text,
    replacing,
    write_atomically,
)
from hanafuda_env.support.light_install import packages_for
from hanafuda_env.support.schema import Index, Schema, Switch, Whole, check_format, tidy_keys
from hanafuda_env.support.seeds import MAX_SEED, resolve_seed

RECORD_FORMAT = 1
WAIT_SECONDS = 10  # for another writer of the same file
MAX_OUTCOME = 2**31 - 1
MAX_LINE_CHARACTERS = 8_000_000  # a match of the most rounds takes about half of it


class _Line(Schema):
    format: Whole
    game: str
    players: Whole
    rounds: Whole
    seed: Annotated[Whole, Field(ge=0, le=MAX_SEED)] | None = None
    scores: tuple[Whole, ...]
    is_over: Switch
    info: dict[str, Any] = Field(default_factory=dict)
    actions: tuple[Index, ...]
    dealer_drawn: Switch = False
    chance: tuple[Annotated[Index, Field(ge=0, le=MAX_OUTCOME)], ...] = ()
    deals: Annotated[tuple[dict[str, Any], ...], Field(min_length=1)]
    rules: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Record:
    """A match, finished or not. It holds every deal and chance outcome, so no generator replays it."""

    game: str
    players: int
    rounds: int
    seed: int | None  # only for the rounds after the recorded ones
    scores: tuple[int, ...]
    is_over: bool
    info: Mapping[str, Any] = field(default_factory=dict)  # free for any JSON; "agents" names the seats
    actions: tuple[int, ...] = field(repr=False)
    dealer_drawn: bool = field(repr=False)  # the first dealer came from `chance`
    chance: tuple[int, ...] = field(repr=False)
    deals: tuple[Mapping[str, Any], ...] = field(repr=False)
    rules: Rules = field(repr=False)

    def with_info(self, **info: Any) -> "Record":
        """This record with more entries in its `info`."""
        return replace(self, info={**self.info, **info})

    def replay(self) -> Iterator[Game]:
        """The match before its first action and after each one, every Game a copy of its own."""
        return (game.clone() for game in self.replay_in_place())

    def final(self) -> Game:
        """The match after its last recorded action."""
        return deque(self.replay_in_place(), maxlen=1)[0]

    def replay_in_place(self) -> Iterator[Game]:
        setup = make_setup(self.game, self.rules, self.players, self.rounds)
        deals = read_deals(setup, self.deals)
        if self.dealer_drawn:
            deals = tuple(
                deal if number else deal._replace(dealer=NOBODY) for number, deal in enumerate(deals)
            )
        chance = tuple(whole("A chance outcome", outcome, 0, MAX_OUTCOME) for outcome in self.chance)
        game = Game.from_setup(setup, resolve_seed(self.seed), deals, chance)
        for number, action in enumerate(self.actions):
            yield game
            try:
                game.step(action)
            except HanafudaError as error:
                raise HanafudaError(f"The record breaks the rules at actions[{number}]. {error}") from None
            if game.round >= len(deals):
                raise HanafudaError(f"The record lacks the deal that follows actions[{number}].")
        if (game.scores, game.is_over) != (tuple(self.scores), self.is_over):
            raise HanafudaError(
                f"The record states the scores {list(self.scores)} and is_over {self.is_over}, "
                f"but its actions lead to {list(game.scores)} and {game.is_over}."
            )
        first_dealer = self.deals[0].get("dealer") if self.deals else None
        same_chance = chance_outcomes(b"".join(game.event_rows)) == list(self.chance)
        if not same_chance or first_dealer not in (None, game.dealt[0].dealer):
            raise HanafudaError("The record's chance outcomes do not fit its match.")
        yield game

    def save(self, path: PathLike, *, append: bool = False) -> None:
        """Replace the file atomically; with `append`, add one more match after those in it."""
        target = as_path(path)
        line = to_line(self)
        if not append:
            write_atomically(target, line)
            return
        with packages_for("Appending a record", "filelock"), exclusive(target, WAIT_SECONDS):
            if is_file(target) and _ends_with_a_record(target):
                append_to(target, line)
            else:
                _rewrite_with(target, line)


def _ends_with_a_record(path: Path) -> bool:
    """Whether the last line is a whole record in UTF-8, so that another can follow it as it is."""
    line = last_line(path, MAX_LINE_CHARACTERS)
    try:
        from_line(line.decode(), str(path))
    except (HanafudaError, UnicodeError):
        return False
    return line.endswith(b"\n")


def _rewrite_with(path: Path, line: bytes) -> None:
    """Add a line to a new file, or to one that an editor left in another form; or say what is wrong."""
    with replacing(path) as file:
        last = None
        for last in read_lines(path) if is_file(path) else ():
            file.write(last[1].rstrip("\n").encode() + b"\n")
        if last:  # behind a cut-off line, or in a file of something else, the match could not be read
            from_line(last[1], f"{path}, line {last[0]}")
        file.write(line)


def record_of(game: Game) -> Record:
    if not game.has_record:
        raise HanafudaError(
            "This game began in the middle of a match, as a sampled one does, so it has no record."
        )
    setup = game.setup
    return Record(
        game=game.name,
        players=game.players,
        rounds=game.rounds,
        seed=game.read_field("seed"),
        scores=game.scores,
        is_over=game.is_over,
        actions=tuple(game.actions_played),
        dealer_drawn=game.dealer_was_drawn,
        chance=tuple(chance_outcomes(b"".join(game.event_rows))),
        deals=tuple(write_deal(setup, deal) for deal in game.dealt),
        rules=game.rules,
    )


def to_line(record: Record) -> bytes:
    entries = {
        "format": RECORD_FORMAT,
        **vars(record),
        "info": dict(record.info),
        "rules": record.rules.to_dict(),
    }
    try:
        line = json.dumps(entries, separators=(",", ":"), allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise HanafudaError(f"A record's info must be plain JSON: {error}.") from None
    if len(line) >= MAX_LINE_CHARACTERS:
        raise HanafudaError(f"The record is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
    return line.encode() + b"\n"


@functools.lru_cache(maxsize=16)
def _stored_setup(game: str, rules: str, players: int, rounds: int) -> Setup:
    return make_setup(game, tidy_keys(json.loads(rules)) | {"preset": "none"}, players, rounds)


def from_line(text: str, source: str) -> Record:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        raise HanafudaError(
            f"{source} is cut off or is not a match record: it is not one whole line of JSON."
        ) from None
    if not isinstance(data, dict) or "format" not in tidy_keys(data):
        raise HanafudaError(f"{source} is not a match record: it has no format version.")
    check_format(source, tidy_keys(data)["format"], RECORD_FORMAT)
    line = _Line.parse(data, source)
    with found_in(source):
        setup = _stored_setup(line.game, json.dumps(line.rules), line.players, line.rounds)
    if len(line.scores) != setup.players:
        raise HanafudaError(f"{source}: scores needs {setup.players} numbers, not {len(line.scores)}.")
    parts = {name: value for name, value in line if name != "format"}
    parts.update(game=setup.spec.name, rules=setup.rules)
    return Record(**parts)


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    with open_text(path) as file:
        for number, text in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), start=1):
            if len(text) > MAX_LINE_CHARACTERS:
                raise HanafudaError(
                    f"{path}, line {number} is over the limit of {MAX_LINE_CHARACTERS:,} characters."
                )
            # Files joined end to end bring their byte-order marks with them.
            if text.lstrip("\ufeff").strip():
                yield number, text.lstrip("\ufeff")


def read_records(path: PathLike) -> Iterator[Record]:
    """The matches of a file, read one at a time. Their moves are checked when they are replayed."""
    source = as_path(path)
    return (from_line(text, f"{source}, line {number}") for number, text in read_lines(source))
