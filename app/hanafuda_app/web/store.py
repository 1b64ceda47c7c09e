"""The tables on disk, in SQLite. docs/reference/formats.md describes the file."""

import asyncio
import contextlib
import functools
import json
import secrets
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar

from hanafuda_app.web import limits
from hanafuda_app.web.limits import Refusal
from hanafuda_app.web.messages import Settings
from hanafuda_env import HanafudaError
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.support.schema import check_format

DATABASE_FORMAT = 2
FILE_NAME = "tables.sqlite"

# The script that makes each format of the one before it.
_MIGRATIONS = (
    """
    CREATE TABLE tables (
        id TEXT PRIMARY KEY, company TEXT NOT NULL, settings TEXT NOT NULL, rules TEXT NOT NULL,
        seed TEXT NOT NULL, seats TEXT NOT NULL, touched REAL NOT NULL
    );
    CREATE TABLE moves (
        table_id TEXT REFERENCES tables ON DELETE CASCADE, number INTEGER, action INTEGER NOT NULL,
        PRIMARY KEY (table_id, number)
    ) WITHOUT ROWID;
    """,
    """
    ALTER TABLE tables ADD COLUMN started INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tables ADD COLUMN stand_ins TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE tables ADD COLUMN ending TEXT;
    ALTER TABLE tables ADD COLUMN rematch TEXT;
    ALTER TABLE tables ADD COLUMN record TEXT;
    UPDATE tables SET started = json_array_length(seats) >= json_extract(settings, '$.players');
    """,
)
_CHANGING = (
    "seats",
    "touched",
    "started",
    "stand_ins",
    "ending",
    "rematch",
    "record",
)  # columns, in their order
Result = TypeVar("Result")


class Locked(Refusal):
    """Another program is writing to the database."""


async def patiently(change: Callable[..., Result], *arguments: Any) -> Result:
    """Try a change again while the database is locked. SQLite's own waiting would stop every table."""
    deadline = time.monotonic() + limits.LOCK_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(Locked):
            return change(*arguments)
        await asyncio.sleep(0.05)
    return change(*arguments)


@dataclass(frozen=True)
class Seat:
    name: str
    token_hash: str | None = None  # None for a bot


@dataclass(frozen=True)
class StandIn:
    """An agent that played a person's seat, for the actions from `start` up to `stop`."""

    seat: int
    agent: str
    reason: str  # away, resigned or time
    start: int
    stop: int | None = None


@dataclass(frozen=True)
class Ending:
    reason: str  # played; away, resigned or time, for `seat`; or unfinished, for a record that breaks off
    seat: int | None
    winners: list[int]


@dataclass
class StoredTable:
    """All of a table that outlives a restart."""

    id: str
    company: str
    settings: Settings
    setup: Setup
    seed: int
    seats: list[Seat]
    touched: float  # when somebody was last at it
    actions: list[int] = field(default_factory=list)
    started: bool = False
    stand_ins: list[StandIn] = field(default_factory=list)
    ending: Ending | None = None
    rematch: str | None = None  # that table's id
    record: str | None = None  # a record's line, after which `actions` go on; else the seed deals

    @classmethod
    def new(
        cls, company: str, settings: Settings, setup: Setup, seed: int, seats: list[Seat], **more: Any
    ) -> Self:
        return cls(secrets.token_urlsafe(12), company, settings, setup, seed, seats, time.time(), **more)


@functools.lru_cache(maxsize=256)
def _setup(game: str, rules: str, players: int | None, rounds: int | None) -> Setup:
    return make_setup(game, dict(json.loads(rules)), players, rounds)


def _as_column(value: object) -> object:
    return json.dumps(value, default=vars) if isinstance(value, list | Ending) else value


class Store:
    """Each call is one transaction, and is in the operating system's hands when it returns."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        with self._reading():
            self.path.touch(0o600)  # it holds the seeds
            self._db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
            version = self._db.execute("PRAGMA user_version").fetchone()[0]
            if version or self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                check_format(str(self.path), version, DATABASE_FORMAT)
            if scripts := "".join(_MIGRATIONS[version:]):
                self._db.executescript(f"BEGIN; {scripts} PRAGMA user_version = {DATABASE_FORMAT}; COMMIT;")
            for pragma in (
                "journal_mode = WAL",
                "synchronous = NORMAL",
                "foreign_keys = ON",
                "busy_timeout = 0",
            ):
                self._db.execute(f"PRAGMA {pragma}")

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, json.JSONDecodeError, TypeError) as error:
            raise HanafudaError(f"Cannot open {self.path}: {error}.") from None

    def close(self) -> None:
        self._db.close()

    def tables(self) -> list[StoredTable]:
        found, moves = [], defaultdict(list)
        with self._reading():
            for key, action in self._db.execute(
                "SELECT table_id, action FROM moves ORDER BY table_id, number"
            ):
                moves[key].append(action)
            for row in self._db.execute("SELECT * FROM tables"):
                key, company, chosen, rules, seed, seats, touched, started, stand_ins, ending, *texts = row
                settings = Settings.parse(json.loads(chosen), str(self.path))
                setup = _setup(settings.game, rules, settings.players, settings.rounds)
                taken = [Seat(**seat) for seat in json.loads(seats)]
                table = StoredTable(
                    key, company, settings, setup, int(seed), taken, touched, moves[key], bool(started)
                )
                table.stand_ins = [StandIn(**one) for one in json.loads(stand_ins)]
                table.ending = ending and Ending(**json.loads(ending))
                table.rematch, table.record = texts
                found.append(table)
        return found

    def _write(self, statement: str, *values: object) -> None:
        try:
            self._db.execute(statement, [*map(_as_column, values)])
        except sqlite3.Error as error:
            kind = Locked if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY") else Refusal
            raise kind(f"The server could not store that, so nothing has changed: {error}.", 503) from None

    def add(self, table: StoredTable) -> None:
        settings, rules = table.settings.model_dump_json(), json.dumps(table.setup.rules.to_dict())
        row = (
            table.id,
            table.company,
            settings,
            rules,
            str(table.seed),
            *(getattr(table, name) for name in _CHANGING),
        )
        self._write(f"INSERT INTO tables VALUES ({', '.join('?' * len(row))})", *row)

    def update(self, table: StoredTable, **changes: object) -> None:
        """In the file first, and then in `table`."""
        columns = ", ".join(f"{name} = ?" for name in changes)
        self._write(f"UPDATE tables SET {columns} WHERE id = ?", *changes.values(), table.id)
        vars(table).update(changes)

    def add_move(self, table: StoredTable, action: int) -> None:
        self._write("INSERT INTO moves VALUES (?, ?, ?)", table.id, len(table.actions), action)
        table.actions.append(action)

    def drop_moves_from(self, table: StoredTable, number: int) -> None:
        self._write("DELETE FROM moves WHERE table_id = ? AND number >= ?", table.id, number)
        del table.actions[number:]

    def touch(self, table: StoredTable, now: float) -> None:
        table.touched = now
        with contextlib.suppress(Refusal):  # at worst a restart finds it a little older
            self.update(table, touched=now)

    def remove(self, table: StoredTable) -> None:
        self._write("DELETE FROM tables WHERE id = ?", table.id)
