"""One table: its waiting room, and people's coming and going."""

from dataclasses import asdict, replace

from hanafuda_app.web import limits
from hanafuda_app.web.agent_pool import AgentPool
from hanafuda_app.web.limits import Refusal
from hanafuda_app.web.messages import Json
from hanafuda_app.web.referee import Referee
from hanafuda_app.web.rulebook import rulebook
from hanafuda_app.web.seating import Connection, Seating, hashed, with_bots
from hanafuda_app.web.store import Seat, Store, StoredTable


class Table:
    """Only the event loop touches it.

    A change is checked, stored and then made, and waits for nothing in between. So one that could not be
    stored has changed nothing, and can be tried again.
    """

    def __init__(self, stored: StoredTable, store: Store, agents: AgentPool) -> None:
        self.stored, self._store, self.seating = stored, store, Seating(stored)
        self.referee = Referee(stored, store, agents, self.seating)

    @property
    def is_waiting(self) -> bool:
        return not self.stored.started

    @property
    def has_room(self) -> bool:
        return len(self.stored.seats) < self.stored.setup.players

    def summary(self) -> Json:
        stored = self.stored
        return {
            "table": stored.id,
            "company": stored.company,
            "settings": stored.settings.model_dump(),
            "names": [seat.name for seat in stored.seats],
            "kept": self.seconds_kept,
        }

    @property
    def seconds_kept(self) -> int:
        in_lobby = self.is_waiting and self.stored.company == "lobby"
        return limits.WAITING_SECONDS if in_lobby else limits.PLAYING_SECONDS

    def standing(self, seat: int) -> Json:
        """What a list of one's tables shows."""
        if self.is_waiting:
            return {"seat": seat}
        view, ending = self.referee.match.game.view(seat), self.stored.ending
        player = None if ending else view.player
        self.referee.forget_if_idle()
        return {
            "seat": seat,
            "round": view.round,
            "scores": view.scores,
            "sides": view.sides,
            "player": player,
            "ending": ending and asdict(ending),
        }

    def join(self, name: str, token: str) -> None:
        """A token that has a seat already keeps it, so a request whose answer was lost can be repeated."""
        if self.seating.find(hashed(token)) is not None:
            return
        if not self.has_room:
            raise Refusal("This table is full.", 409)
        seats = [*self.stored.seats, Seat(name, hashed(token))]
        is_complete = len(seats) == self.stored.setup.players and not self.seating.missing()
        self._store.update(self.stored, seats=seats, started=is_complete)
        self.seating.expect(seats[-1])
        self._greet_all()

    def fill_with_bots(self, seat: int) -> None:
        if not self.is_waiting or seat != min(self.seating.connections.values()):
            raise Refusal(
                "Only the first player who is here can start a table, and only while it waits.", 409
            )
        stand_ins = [self.referee.new_stand_in(one, "away") for one in self.seating.missing()]
        self._store.update(self.stored, seats=with_bots(self.stored), started=True, stand_ins=stand_ins)
        self._greet_all()

    def leave(self, seat: int) -> None:
        if not self.is_waiting:
            raise Refusal("A seat cannot be given up once the match has begun. Resign instead.", 409)
        sockets = self.seating.sockets_of(seat)
        self._store.update(self.stored, seats=self.stored.seats[:seat] + self.stored.seats[seat + 1 :])
        for connection in sockets:
            self.seating.dismiss(connection, "You have left the table.")
        self._greet_all()

    def connect(self, connection: Connection, token: str) -> None:
        stored, seat = self.stored, self.seating.seat_of(token)
        starts = self.is_waiting and not self.has_room and set(self.seating.missing()) <= {seat}
        stand_in = self.seating.stand_in(seat)
        if starts:
            self._store.update(stored, started=True)
        elif stand_in and stand_in.reason == "away" and not self.referee.is_over:
            ended = replace(stand_in, stop=len(stored.actions))
            self._store.update(
                stored, stand_ins=[ended if one is stand_in else one for one in stored.stand_ins]
            )
        self.seating.enter(connection, seat)
        self._greet_all(None if starts else connection)

    def disconnect(self, connection: Connection) -> None:
        self.seating.exit(connection)
        self.seating.tell_presence()
        self.referee.forget_if_idle()

    def _greet_all(self, only: Connection | None = None) -> None:
        self.referee.start_clock()
        for connection, seat in self.seating.connections.items():
            if only in (None, connection):
                self._greet(connection, seat)
        self.seating.tell_presence()
        self.referee.let_bots_move()

    def _greet(self, connection: Connection, seat: int) -> None:
        stored = self.stored
        hints = stored.started and self.referee.is_alone and stored.company not in ("lesson", "record")
        rules = (
            {"rulebook": rulebook(self.referee.match.game.view(seat))} if stored.company == "record" else {}
        )
        connection.send(
            {
                "type": "seated",
                **self.summary(),
                "seat": seat,
                "waiting": self.is_waiting,
                "hints": hints,
                **rules,
            }
        )
        if stored.started:
            self.referee.catch_up(connection, seat)
        if stored.rematch:
            connection.send({"type": "rematch", "table": stored.rematch, "seat": None})

    def _require_away(self, seat: int) -> None:
        away = self.seating.seconds_away(seat) if self.seating.is_person_playing(seat) else None
        if away is None or away < limits.AWAY_SECONDS:
            raise Refusal(
                f"That is only for a player who has been away for {limits.AWAY_SECONDS} seconds.", 409
            )

    def replace_absent(self, seat: int, absent: int) -> None:
        self.referee.require_playing(seat)
        self._require_away(absent)
        if not self.is_waiting:
            self.referee.in_play()
            self.referee.hand_over(absent, "away")
        elif absent:
            self.leave(absent)
        else:
            raise Refusal("The host's seat cannot be freed. Start without them, or leave.", 409)

    def end_without(self, seat: int, absent: int) -> None:
        self.referee.in_play()
        self.referee.require_playing(seat)
        self._require_away(absent)
        self.referee.end(absent, "away")

    def close(self, reason: str) -> None:
        self.referee.close()
        for connection in self.seating.connections:
            self.seating.dismiss(connection, reason)
