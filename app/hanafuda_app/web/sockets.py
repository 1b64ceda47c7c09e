"""A seat's WebSocket."""

import asyncio
import contextlib
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable

from fastapi import WebSocket, WebSocketDisconnect

from hanafuda_app.web import limits
from hanafuda_app.web.limits import RateLimit, Refusal
from hanafuda_app.web.lobby import Lobby
from hanafuda_app.web.messages import (
    AboutAbsent,
    Analyse,
    AtOwnTurn,
    Json,
    Message,
    Move,
    Review,
    Sit,
    read_message,
)
from hanafuda_app.web.security import address_of
from hanafuda_app.web.store import Locked, patiently
from hanafuda_app.web.table import Table
from hanafuda_env import HanafudaError

CLOSE_NO_RETRY = 4000  # the code of a closing after which it is no use to connect again
CLOSE_TRY_LATER = 1013


class Socket:
    """Messages leave through a queue, so that a slow reader holds up nobody else."""

    def __init__(self, socket: WebSocket, lobby: Lobby) -> None:
        self._socket, self._lobby = socket, lobby
        self._outbox: asyncio.Queue[Json | int] = asyncio.Queue()
        self._rate = RateLimit("messages", *limits.MESSAGES)
        self._jobs: dict[str, asyncio.Task[None]] = {}
        self._is_behind = asyncio.Event()

    def send(self, message: Json) -> None:
        if self._outbox.qsize() < limits.MAX_UNSENT:
            self._outbox.put_nowait(message)
        else:
            self._is_behind.set()

    def disconnect(self, reason: str, gone: bool) -> None:
        self._outbox.put_nowait({"type": "closed", "message": reason, "gone": gone})
        self._outbox.put_nowait(CLOSE_NO_RETRY)

    async def run(self, key: str) -> None:
        await self._socket.accept()
        parts = self._read(key), self._write(), self._is_behind.wait()
        tasks = [asyncio.create_task(part) for part in parts]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            done.pop().result()
        finally:
            for task in *tasks, *self._jobs.values():
                task.cancel()

    async def _write(self) -> None:
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):  # the other end has gone
            while isinstance(message := await self._outbox.get(), dict):
                await self._socket.send_text(json.dumps(message, separators=(",", ":")))
            await self._socket.close(message)

    async def _receive(self) -> Message:
        frame = await self._socket.receive()
        if frame["type"] == "websocket.disconnect":
            raise WebSocketDisconnect
        self._rate.spend()
        return read_message(frame.get("text"))

    async def _sit(self, key: str) -> Table:
        try:
            first = await asyncio.wait_for(self._receive(), limits.SECONDS_TO_SIT)
        except TimeoutError:
            first = None
        if not isinstance(first, Sit):
            raise Refusal(f"The first message must be sit, within {limits.SECONDS_TO_SIT} seconds.")
        table = self._lobby.table(key)
        await patiently(table.connect, self, first.token)
        return table

    async def _read(self, key: str) -> None:
        with contextlib.suppress(WebSocketDisconnect):
            try:
                table = await self._sit(key)
            except HanafudaError as error:
                if isinstance(error, Locked):
                    self._outbox.put_nowait(CLOSE_TRY_LATER)
                else:
                    self.disconnect(str(error), getattr(error, "status", None) in (403, 404))
                await asyncio.Future()  # until that has been written
            try:
                while True:
                    try:
                        await self._handle(table, await self._receive())
                    except HanafudaError as error:
                        self.send({"type": "error", "message": str(error)})
                    await asyncio.sleep(0)  # a flood is already buffered, and would never yield
            finally:
                table.disconnect(self)
                self._lobby.store.touch(table.stored, time.time())

    def _seat_at(self, table: Table) -> int:
        if (seat := table.seating.connections.get(self)) is None:
            raise Refusal("This socket has no seat any more.")
        return seat

    async def _handle(self, table: Table, message: Message) -> None:
        seat = self._seat_at(table)
        if isinstance(message, Sit):
            raise Refusal("A socket takes one seat, once.")
        if message.type == "ping":
            self.send({"type": "pong"})
        elif isinstance(message, Analyse):
            await self._review(table, seat, message)
        elif message.type == "hint":
            self._in_background("advice", _once(table.referee.hint, seat))
        elif message.type == "rematch":
            await self._lobby.offer_rematch(table, seat, address_of(self._socket))
        else:
            await patiently(self._change, table, message)

    def _change(self, table: Table, message: Message) -> None:
        seat = self._seat_at(table)
        if isinstance(message, Move):
            table.referee.move(seat, message.number, message.action)
        elif isinstance(message, AtOwnTurn):
            (table.referee.undo if message.type == "undo" else table.referee.step)(seat, message.number)
        elif isinstance(message, AboutAbsent):
            (table.replace_absent if message.type == "replace" else table.end_without)(seat, message.seat)
        elif message.type == "resign":
            table.referee.resign(seat)
        elif message.type == "start":
            table.fill_with_bots(seat)
        elif table.is_waiting and table.seating.people == [seat]:
            self._lobby.remove(table, "You have left the table.")
        else:
            table.leave(seat)

    async def _review(self, table: Table, reader: int, message: Analyse) -> None:
        reviewer, seat = table.referee.reviewer(), reader if message.seat is None else message.seat
        if not isinstance(message, Review):
            self._in_background("analysis", reviewer.analysis(seat))
            return
        self.send(position := await reviewer.position(reader, seat, message.step))
        if position["played"] is not None:
            self._in_background("advice", _once(reviewer.advice, seat, message.step))

    def _in_background(self, kind: str, answers: AsyncIterator[Json]) -> None:
        """Advice takes a while, in which the seat may move. A request ends the last one of its kind."""

        async def send_all() -> None:
            try:
                async for answer in answers:
                    self.send(answer)
                    await asyncio.sleep(0)  # answers that are known already would fill the outbox
            except HanafudaError as error:
                self.send({"type": "error", "message": str(error)})

        if kind in self._jobs:
            self._jobs[kind].cancel()
        self._jobs[kind] = asyncio.create_task(send_all())


async def _once(answer: Callable[..., Awaitable[Json]], *arguments: int) -> AsyncIterator[Json]:
    yield await answer(*arguments)
