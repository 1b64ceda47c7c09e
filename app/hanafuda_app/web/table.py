"""One table: its seats, its match, and what each seat is sent."""

import asyncio
import functools
import hashlib
import secrets
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Protocol
from weakref import WeakKeyDictionary

from hanafuda_app.web.agent_pool import AgentPool
from hanafuda_app.web.catalogue import CHECKPOINT
from hanafuda_app.web.limits import MAX_SOCKETS_PER_SEAT, Refusal
from hanafuda_app.web.messages import Json, position_message
from hanafuda_app.web.review_steps import ReviewStep, steps_by_seat
from hanafuda_app.web.store import Seat, Store, StoredTable
from hanafuda_env import Game, HanafudaError, Record, View
from hanafuda_env.core.game import illegal_action
from hanafuda_env.render.scene import narrator_of


class Connection(Protocol):
    """A seat's socket. Neither call waits."""

    def send(self, message: Json) -> None: ...
    def disconnect(self, reason: str, gone: bool) -> None: ...


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def new_seat(name: str) -> tuple[Seat, str]:
    token = secrets.token_urlsafe(24)
    return Seat(name, _hashed(token)), token


class Table:
    """Only the event loop touches it, and no change waits for anything between its check and its end."""

    def __init__(self, stored: StoredTable, store: Store, agents: AgentPool) -> None:
        self.stored, self._store, self._agents = stored, store, agents
        self.connections: dict[Connection, int] = {}  # the seat of each
        # Counted by seat, since the number of another seat's actions may be a secret.
        self._moves_made: Counter[int | None] = Counter()
        self._last_sent: dict[int, View] = {}
        self._bot_task: asyncio.Task[None] | None = None
        self._round_end: dict[int, Game] = {}  # for each seat that has not moved since
        self._advice_locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._latest_request: WeakKeyDictionary[Connection, Json] = WeakKeyDictionary()
        self._review_steps: list[list[ReviewStep]] = []

    @property
    def is_waiting(self) -> bool:
        return len(self.stored.seats) < self.stored.setup.players

    @property
    def _is_alone(self) -> bool:
        return sum(seat.token_hash is not None for seat in self.stored.seats) == 1

    @functools.cached_property
    def _game(self) -> Game:
        game = Game.from_setup(self.stored.setup, self.stored.seed)
        for action in self.stored.actions:
            self._advance(game, action)
        return game

    def _started(self) -> Game:
        if self.is_waiting:
            raise Refusal("The match has not begun.", 409)
        return self._game

    def _finished(self) -> Game:
        if not self._started().is_over:
            raise Refusal("That has to wait until the match is over.", 409)
        return self._game

    def summary(self) -> Json:
        stored = self.stored
        names = [seat.name for seat in stored.seats]
        return {
            "table": stored.id,
            "company": stored.company,
            "settings": stored.settings.model_dump(),
            "names": names,
        }

    def seat_of(self, token: str) -> int:
        for number, seat in enumerate(self.stored.seats):
            if seat.token_hash and secrets.compare_digest(seat.token_hash, _hashed(token)):
                return number
        raise Refusal("That token has no seat at this table.", 403)

    def join(self, name: str) -> str:
        if not self.is_waiting:
            raise Refusal("This table is full.", 409)
        seat, token = new_seat(name)
        self._reseat([*self.stored.seats, seat])
        return token

    def fill_with_bots(self, seat: int) -> None:
        if seat or not self.is_waiting:
            raise Refusal("Only the first player can start a table, and only while it waits.", 409)
        self._reseat(with_bots(self.stored))

    def leave(self, seat: int) -> None:
        if not self.is_waiting:
            raise Refusal("A seat cannot be given up once the match has begun.", 409)
        self._store.set_seats(self.stored, self.stored.seats[:seat] + self.stored.seats[seat + 1 :])
        for connection in [connection for connection, own in self.connections.items() if own == seat]:
            self._drop(connection, "You have left the table.")
        self.connections = {connection: own - (own > seat) for connection, own in self.connections.items()}
        self._reseat(self.stored.seats)

    def _reseat(self, seats: list[Seat]) -> None:
        self._store.set_seats(self.stored, seats)
        for connection in self.connections:
            self._greet(connection)

    def _drop(self, connection: Connection, reason: str, gone: bool = True) -> None:
        del self.connections[connection]
        connection.disconnect(reason, gone)

    def connect(self, connection: Connection, token: str) -> None:
        seat = self.seat_of(token)
        same = [other for other, own in self.connections.items() if own == seat]
        if len(same) >= MAX_SOCKETS_PER_SEAT:
            self._drop(same[0], "This seat is now open in another window.", gone=False)
        self.connections[connection] = seat
        self._greet(connection)

    def _greet(self, connection: Connection) -> None:
        seat = self.connections[connection]
        hints = not self.is_waiting and self._is_alone
        connection.send(
            {"type": "seated", **self.summary(), "seat": seat, "waiting": self.is_waiting, "hints": hints}
        )
        if not self.is_waiting:
            self._last_sent[seat] = view = self._game.view(seat)
            if seat in self._round_end and not self._game.is_over:
                connection.send(self._position(self._round_end[seat].view(seat), 0))
            connection.send(self._position(view, 0))
            if self._is_automatic(view):  # the server was stopped just before that move
                self._play(view.legal_actions()[0])
            self._let_bots_move()

    def _names(self) -> list[str]:
        names = [seat.name for seat in self.stored.seats]
        return [
            f"{name} #{n}" if names.count(name) > 1 or name == "You" else name for n, name in enumerate(names)
        ]

    def _is_automatic(self, view: View) -> bool:
        """Whether the table makes this seat's only move for it.

        Not among people, where the speed of such a move would tell that there was no other.
        """
        return self._is_alone and narrator_of(view).goes_without_saying(view)

    def _position(self, view: View, events_shown: int) -> Json:
        message = position_message(view, self._names(), events_shown, self._game.is_over)
        message |= {"moves": []} if self._is_automatic(view) else {}
        return {"type": "position", "number": self._moves_made[view.seat], **message}

    def _broadcast(self, game: Game) -> None:
        """A seat whose view has not changed is sent nothing, as that would tell it of a secret action."""
        for seat in set(self.connections.values()):
            view, before = game.view(seat), self._last_sent[seat]
            if view != before:
                message = self._position(view, len(before.history) if before.round == view.round else 0)
                self._last_sent[seat] = view
                for connection in [connection for connection, own in self.connections.items() if own == seat]:
                    connection.send(message)

    def _advance(self, game: Game, action: int) -> bool:
        """True if that dealt another round."""
        self._moves_made[game.mover] += 1
        self._round_end.pop(game.mover, None)
        ended = game.step_to_round_end(action)
        if ended is None or game.is_over:
            return False
        self._round_end = dict.fromkeys(range(game.players), ended)
        return True

    def _play(self, action: int) -> None:
        game = self._game
        self._store.add_move(self.stored, action)
        if self._advance(game, action):
            self._broadcast(self._round_end[0])
        self._broadcast(game)
        if game.player == 0 and self._is_automatic(game.view(0)):
            self._play(game.legal_actions()[0])

    def move(self, seat: int, number: int, action: int) -> None:
        game = self._started()
        if game.player != seat:
            raise Refusal("The match is over." if game.is_over else "It is not your turn.")
        if number != self._moves_made[seat]:
            raise Refusal(
                f"That move is repeated or out of date: your next is number {self._moves_made[seat]}."
            )
        if action not in game.legal_actions():
            raise illegal_action(game.setup, action, game.legal_actions())
        self._play(action)
        self._let_bots_move()

    def _is_bots_turn(self) -> bool:
        player = self._game.player
        return player is not None and self.stored.seats[player].token_hash is None

    def _let_bots_move(self) -> None:
        if self._is_bots_turn() and (self._bot_task is None or self._bot_task.done()):
            self._bot_task = asyncio.create_task(self._move_bots())

    async def _move_bots(self) -> None:
        agents, opponent = self._agents, self.stored.settings.opponent
        try:
            while self._is_bots_turn():
                self._play(await agents.run(agents.move, opponent, self._game.clone()))
        except HanafudaError as error:  # the next connection tries again
            for connection in list(self.connections):
                connection.send({"type": "error", "message": str(error)})

    async def _advise(self, connection: Connection, view: View, about: Json) -> None:
        """A seat gets one piece of advice at a time, and none that its socket has since asked past."""
        self._latest_request[connection] = about
        async with self._advice_locks[view.seat]:
            if self._latest_request.get(connection) is about:
                advice = await self._agents.run(self._agents.advice, view, self.stored.settings.opponent)
                connection.send({"type": "advice", **about, **advice})

    async def hint(self, connection: Connection, seat: int) -> None:
        if self._started().player != seat or not self._is_alone:
            raise Refusal("It is not your turn." if self._is_alone else "There are no hints between people.")
        await self._advise(
            connection, self._game.view(seat), {"number": self._moves_made[seat], "step": None}
        )

    async def review(self, connection: Connection, seat: int, step: int) -> None:
        if not self._review_steps:
            self._review_steps = await self._agents.run(steps_by_seat, self.record())
        steps = self._review_steps[seat]
        if not 0 <= step < len(steps):
            raise Refusal(f"The review has the steps 0 to {len(steps) - 1}.")
        view, events_shown, action = steps[step]
        message = position_message(view, self._names(), events_shown, step == len(steps) - 1)
        connection.send({"type": "review", "step": step, "steps": len(steps), "played": action, **message})
        if action is not None:
            await self._advise(connection, view, {"number": None, "step": step})

    def record(self) -> Record:
        return replace(self._finished().record(), seed=None).with_info(
            agents=[seat.name for seat in self.stored.seats]
        )

    def close(self, reason: str) -> None:
        if self._bot_task:
            self._bot_task.cancel()
        for connection in list(self.connections):
            self._drop(connection, reason)


def with_bots(stored: StoredTable) -> list[Seat]:
    bot = Seat(stored.settings.opponent.removeprefix(CHECKPOINT))
    return stored.seats + [bot] * (stored.setup.players - len(stored.seats))
