"""All the tables: making, finding and expiring them."""

import time
import unicodedata
from collections.abc import Mapping

from hanafuda_app.web import lesson, limits
from hanafuda_app.web.agent_pool import AgentPool
from hanafuda_app.web.catalogue import Catalogue
from hanafuda_app.web.limits import RateLimit, Refusal
from hanafuda_app.web.messages import Json, NewTable, Settings
from hanafuda_app.web.opened_records import table_for_record
from hanafuda_app.web.seating import agent_name, hashed, new_token, with_bots
from hanafuda_app.web.store import Seat, Store, StoredTable, patiently
from hanafuda_app.web.table import Table
from hanafuda_env.core.records import to_line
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
        self._rate = RateLimit("new tables", *limits.NEW_TABLES)

    def close(self) -> None:
        self._agents.close()

    def table(self, key: str) -> Table:
        if key not in self._tables:
            raise Refusal("There is no such table. It may have expired.", 404)
        return self._tables[key]

    async def open(self, asked: NewTable, address: str) -> Json:
        self._rate.spend(address)
        token, is_lesson = new_token(), asked.company == "lesson"
        settings, setup = self.catalogue.check(Settings(rounds=1) if is_lesson else asked.settings)
        if settings.watched and (asked.company != "alone" or settings.clock):
            raise Refusal("An agent is watched alone, and without a clock.")
        seat = Seat(agent_name(settings.watched) if settings.watched else asked.name, hashed(token))
        stored = StoredTable.new(
            asked.company,
            settings,
            setup,
            resolve_seed(None),
            [seat],
            started=is_lesson or asked.company == "alone",
        )
        if is_lesson:
            stored.seats, stored.record = [seat, Seat(lesson.OPPONENT)], to_line(lesson.opening()).decode()
        elif stored.started:
            stored.seats = with_bots(stored)
        (await patiently(self._add, stored)).seating.expect(seat)
        return {"table": stored.id, "token": token}

    async def open_record(self, content: bytes, address: str) -> Json:
        self._rate.spend(address)
        token = new_token()
        stored = await self._agents.in_turn(table_for_record, content, hashed(token))
        await patiently(self._add, stored)
        return {"table": stored.id, "token": token}

    async def offer_rematch(self, table: Table, seat: int, address: str) -> None:
        """A new table with the same seats and tokens, which starts once all its people have come."""
        table.referee.require_over()
        if table.stored.company in ("lesson", "record"):
            raise Refusal(f"A {table.stored.company} has no rematch.", 409)
        self._rate.spend(address)
        await patiently(self._prepare_rematch, table.stored, seat)
        table.seating.tell_all({"type": "rematch", "table": table.stored.rematch, "seat": seat})

    def _prepare_rematch(self, old: StoredTable, seat: int) -> None:
        offered = self._tables.get(old.rematch or "")
        if (
            offered is None
            or offered.referee.is_over
            or offered.seating.find(old.seats[seat].token_hash) is None
        ):
            is_alone = old.company == "alone"
            company = "alone" if is_alone else "invitation"
            offered = self._add(
                StoredTable.new(
                    company, old.settings, old.setup, resolve_seed(None), old.seats, started=is_alone
                )
            )
            self.store.update(old, rematch=offered.stored.id)

    def _add(self, stored: StoredTable) -> Table:
        self._make_room()
        self.store.add(stored)
        table = self._tables[stored.id] = Table(stored, self.store, self._agents)
        return table

    def _make_room(self) -> None:
        """Past a limit, the table that has been empty for longest gives way."""
        unfinished = [table for table in self._tables.values() if table.stored.ending is None]
        if len(self._tables) - len(unfinished) >= limits.MAX_FINISHED:
            self._remove_oldest([table for table in self._tables.values() if table.stored.ending], 0)
        # Only a replay tells whether a match from a database of format 1 is over.
        is_full = len(unfinished) >= limits.MAX_TABLES and not any(
            table.referee.is_over for table in unfinished
        )
        if is_full and not self._remove_oldest(unfinished, limits.CROWDED_SECONDS):
            raise Refusal(f"The server is full, with {limits.MAX_TABLES:,} tables. Try again later.", 503)

    def _remove_oldest(self, tables: list[Table], seconds_empty: float) -> bool:
        for table in sorted(tables, key=lambda table: table.stored.touched):
            if not table.seating.connections and time.time() - table.stored.touched >= seconds_empty:
                self.remove(table, "The table has expired.")
                return True
        return False

    def search(self, query: Mapping[str, str]) -> list[Json]:
        """The lobby's tables at which somebody waits, the longest-waiting first."""
        for key in query.keys() - {"name", *Settings.model_fields}:
            raise unknown("filter", key, ["name", *Settings.model_fields])
        name, found = _folded(query.get("name", "").strip()), []
        for table in self._tables.values():
            stored = table.stored
            if stored.company == "lobby" and table.has_room and table.seating.connections:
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
            if table.seating.connections:
                self.store.touch(table.stored, now)
            elif now - table.stored.touched > table.seconds_kept:
                self.remove(table, "The table has expired.")
