"""All the tables: making, finding and expiring them."""

import secrets
import time
import unicodedata
from collections.abc import Mapping

from hanafuda_app.web import limits
from hanafuda_app.web.agent_pool import AgentPool
from hanafuda_app.web.catalogue import Catalogue
from hanafuda_app.web.limits import Refusal
from hanafuda_app.web.messages import Json, NewTable, Settings
from hanafuda_app.web.store import Store, StoredTable
from hanafuda_app.web.table import Table, new_seat, with_bots
from hanafuda_env.support.errors import unknown
from hanafuda_env.support.seeds import resolve_seed

MAX_LISTED = 50


def _folded(text: str) -> str:
    """So that a search minds neither case, accents nor the width of letters."""
    return "".join(
        char for char in unicodedata.normalize("NFKD", text).casefold() if not unicodedata.combining(char)
    )


class Lobby:
    def __init__(self, store: Store, catalogue: Catalogue) -> None:
        self.store, self.catalogue, self._agents = store, catalogue, AgentPool(catalogue)
        self._tables = {one.id: Table(one, store, self._agents) for one in store.tables()}

    def close(self) -> None:
        self._agents.close()

    def table(self, key: str) -> Table:
        if key not in self._tables:
            raise Refusal("There is no such table. It may have expired.", 404)
        return self._tables[key]

    def open(self, asked: NewTable) -> Json:
        settings, setup = self.catalogue.check(asked.settings)
        if len(self._tables) >= limits.MAX_TABLES:
            raise Refusal(f"The server is full, with {limits.MAX_TABLES:,} tables. Try again later.", 503)
        seat, token = new_seat(asked.name)
        stored = StoredTable(
            secrets.token_urlsafe(12), asked.company, settings, setup, resolve_seed(None), [seat], time.time()
        )
        if asked.company == "alone":
            stored.seats = with_bots(stored)
        self.store.add(stored)
        self._tables[stored.id] = Table(stored, self.store, self._agents)
        return {"table": stored.id, "token": token}

    def search(self, query: Mapping[str, str]) -> list[Json]:
        """The lobby's tables at which somebody waits, the longest-waiting first."""
        for key in query.keys() - {"name", *Settings.model_fields}:
            raise unknown("filter", key, ["name", *Settings.model_fields])
        name, found = _folded(query.get("name", "").strip()), []
        for table in self._tables.values():
            stored = table.stored
            if stored.company == "lobby" and table.is_waiting and table.connections:
                fits = all(query.get(key, "") in ("", str(value)) for key, value in stored.settings)
                if fits and any(name in _folded(seat.name) for seat in stored.seats):
                    found.append(table.summary())
        return found[:MAX_LISTED]

    def remove(self, table: Table, reason: str) -> None:
        self.store.remove(table.stored)
        del self._tables[table.stored.id]
        table.close(reason)

    def expire(self, now: float) -> None:
        for table in list(self._tables.values()):
            kept = limits.WAITING_SECONDS if table.is_waiting else limits.PLAYING_SECONDS
            if table.connections:
                self.store.touch(table.stored, now)
            elif now - table.stored.touched > kept:
                self.remove(table, "The table has expired.")
