"""Who sits at a table: their tokens and sockets, who is away, and for whom an agent stands in."""

import hashlib
import secrets
import time
from typing import Protocol

from hanafuda_app.web import limits
from hanafuda_app.web.catalogue import CHECKPOINT
from hanafuda_app.web.limits import Refusal
from hanafuda_app.web.messages import Json
from hanafuda_app.web.store import Seat, StandIn, StoredTable


class Connection(Protocol):
    """A seat's socket. Neither call waits."""

    def send(self, message: Json) -> None: ...
    def disconnect(self, reason: str, gone: bool) -> None: ...


def hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def new_token() -> str:
    return secrets.token_urlsafe(24)


def agent_name(offered: str) -> str:
    return offered.removeprefix(CHECKPOINT)


def with_bots(stored: StoredTable) -> list[Seat]:
    return stored.seats + [Seat(agent_name(stored.settings.opponent))] * (
        stored.setup.players - len(stored.seats)
    )


class Seating:
    """A person is known by the token's hash, since seat numbers change while a table waits."""

    def __init__(self, stored: StoredTable) -> None:
        self._stored = stored
        self._people: dict[Connection, str | None] = {}
        self._left_at = dict.fromkeys((seat.token_hash for seat in stored.seats), time.monotonic())
        self._arriving: set[str | None] = set()  # those who have taken a seat, and not connected yet

    @property
    def connections(self) -> dict[Connection, int]:
        """The seat of each."""
        hashes = [seat.token_hash for seat in self._stored.seats]
        return {connection: hashes.index(person) for connection, person in self._people.items()}

    @property
    def people(self) -> list[int]:
        return [number for number, seat in enumerate(self._stored.seats) if seat.token_hash]

    def find(self, token_hash: str | None) -> int | None:
        own = [
            n
            for n in self.people
            if secrets.compare_digest(str(self._stored.seats[n].token_hash), str(token_hash))
        ]
        return own[0] if own else None

    def seat_of(self, token: str) -> int:
        if (seat := self.find(hashed(token))) is None:
            raise Refusal("That token has no seat at this table.", 403)
        return seat

    def sockets_of(self, seat: int) -> list[Connection]:
        return [one for one, person in self._people.items() if person == self._stored.seats[seat].token_hash]

    def expect(self, seat: Seat) -> None:
        self._arriving.add(seat.token_hash)
        self._left_at[seat.token_hash] = time.monotonic()

    def enter(self, connection: Connection, seat: int) -> None:
        if len(same := self.sockets_of(seat)) >= limits.MAX_SOCKETS_PER_SEAT:
            self.dismiss(same[0], "This seat is now open in another window.", gone=False)
        self._people[connection] = self._stored.seats[seat].token_hash
        self._arriving.discard(self._people[connection])

    def exit(self, connection: Connection) -> None:
        if connection in self._people:
            self._left_at[self._people.pop(connection)] = time.monotonic()

    def dismiss(self, connection: Connection, reason: str, gone: bool = True) -> None:
        self.exit(connection)
        connection.disconnect(reason, gone)

    def missing(self) -> list[int]:
        """The people who have been here and left."""
        here = {*self._people.values(), *self._arriving}
        return [seat for seat in self.people if self._stored.seats[seat].token_hash not in here]

    def seconds_away(self, seat: int) -> float | None:
        if seat not in self.people or self.sockets_of(seat):
            return None
        return round(time.monotonic() - self._left_at[self._stored.seats[seat].token_hash], 1)

    def stand_in(self, seat: int) -> StandIn | None:
        return next((one for one in self._stored.stand_ins if one.seat == seat and one.stop is None), None)

    def is_person_playing(self, seat: int) -> bool:
        return seat in self.people and self.stand_in(seat) is None

    def tell_presence(self) -> None:
        if self._stored.company not in ("lobby", "invitation"):
            return
        seats = range(self._stored.setup.players)
        away = [self.seconds_away(seat) for seat in seats]
        presence = {
            "type": "presence",
            "connected": [seat < len(self._stored.seats) and away[seat] is None for seat in seats],
            "away": away,
            "patience": float(limits.AWAY_SECONDS),
            "stand_ins": [one and one.reason for one in map(self.stand_in, seats)],
        }
        self.tell_all(presence)

    def tell_all(self, message: Json) -> None:
        for connection in self._people:
            connection.send(message)
