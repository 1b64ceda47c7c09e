"""The tables on disk, in SQLite. docs/reference/formats.md describes the file."""

import contextlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from hanafuda_app.web.limits import Refusal
from hanafuda_app.web.messages import Settings
from hanafuda_env import HanafudaError
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.support.schema import check_format

DATABASE_FORMAT = 1
FILE_NAME = "tables.sqlite"

_SCHEMA = f"""
BEGIN;
CREATE TABLE tables (
    id TEXT PRIMARY KEY, company TEXT NOT NULL, settings TEXT NOT NULL, rules TEXT NOT NULL,
    seed TEXT NOT NULL, seats TEXT NOT NULL, touched REAL NOT NULL
);
CREATE TABLE moves (
    table_id TEXT REFERENCES tables ON DELETE CASCADE, number INTEGER, action INTEGER NOT NULL,
    PRIMARY KEY (table_id, number)
) WITHOUT ROWID;
PRAGMA user_version = {DATABASE_FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Seat:
    name: str
    token_hash: str | None = None  # None for a bot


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
            else:
                self._db.executescript(_SCHEMA)
            for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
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
            for key, company, chosen, rules, seed, seats, touched in self._db.execute("SELECT * FROM tables"):
                settings = Settings.parse(json.loads(chosen), str(self.path))
                setup = make_setup(settings.game, dict(json.loads(rules)), settings.players, settings.rounds)
                taken = [Seat(**seat) for seat in json.loads(seats)]
                found.append(
                    StoredTable(key, company, settings, setup, int(seed), taken, touched, moves[key])
                )
        return found

    def _write(self, statement: str, *values: object) -> None:
        try:
            self._db.execute(statement, values)
        except sqlite3.Error as error:
            raise Refusal(f"The server could not store that, so nothing has changed: {error}.", 503) from None

    def add(self, table: StoredTable) -> None:
        settings, rules = table.settings.model_dump_json(), json.dumps(table.setup.rules.to_dict())
        row = table.id, table.company, settings, rules, str(table.seed), _as_json(table.seats), table.touched
        self._write("INSERT INTO tables VALUES (?, ?, ?, ?, ?, ?, ?)", *row)

    def set_seats(self, table: StoredTable, seats: list[Seat]) -> None:
        self._write("UPDATE tables SET seats = ? WHERE id = ?", _as_json(seats), table.id)
        table.seats = seats

    def add_move(self, table: StoredTable, action: int) -> None:
        self._write("INSERT INTO moves VALUES (?, ?, ?)", table.id, len(table.actions), action)
        table.actions.append(action)

    def touch(self, table: StoredTable, now: float) -> None:
        table.touched = now
        with contextlib.suppress(Refusal):  # at worst a restart finds it a little older
            self._write("UPDATE tables SET touched = ? WHERE id = ?", now, table.id)

    def remove(self, table: StoredTable) -> None:
        self._write("DELETE FROM tables WHERE id = ?", table.id)


def _as_json(seats: list[Seat]) -> str:
    return json.dumps([vars(seat) for seat in seats])
