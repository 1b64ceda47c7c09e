"""A seat's WebSocket."""

import asyncio
import contextlib
import json
import time
from collections.abc import Coroutine
from typing import Any

from fastapi import WebSocket, WebSocketDisconnect

from hanafuda_app.web import limits
from hanafuda_app.web.limits import RateLimit, Refusal
from hanafuda_app.web.lobby import Lobby
from hanafuda_app.web.messages import Json, Message, Move, Review, Sit, read_message
from hanafuda_app.web.table import Table
from hanafuda_env import HanafudaError

CLOSE_NO_RETRY = 4000  # the code of a closing after which it is no use to connect again


class Socket:
    """Messages leave through a queue, so that a slow reader holds up nobody else."""

    def __init__(self, socket: WebSocket, lobby: Lobby) -> None:
        self._socket, self._lobby = socket, lobby
        self._outbox: asyncio.Queue[Json | int] = asyncio.Queue()
        self._rate = RateLimit("messages", *limits.MESSAGES)
        self._jobs: set[asyncio.Task[None]] = set()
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
            for task in tasks:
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
        table.connect(self, first.token)
        return table

    async def _read(self, key: str) -> None:
        with contextlib.suppress(WebSocketDisconnect):
            try:
                table = await self._sit(key)
            except HanafudaError as error:
                self.disconnect(str(error), getattr(error, "status", None) in (403, 404))
                await asyncio.Future()  # until that has been written
            try:
                while True:
                    try:
                        self._handle(table, await self._receive())
                    except HanafudaError as error:
                        self.send({"type": "error", "message": str(error)})
                    await asyncio.sleep(0)  # a flood is already buffered, and would never yield
            finally:
                table.connections.pop(self, None)
                self._lobby.store.touch(table.stored, time.time())

    def _handle(self, table: Table, message: Message) -> None:
        seat = table.connections.get(self)
        if seat is None or isinstance(message, Sit):
            raise Refusal("A socket takes one seat, once.")
        if isinstance(message, Move):
            table.move(seat, message.number, message.action)
        elif isinstance(message, Review):
            self._in_background(table.review(self, seat, message.step))
        elif message.type == "hint":
            self._in_background(table.hint(self, seat))
        elif message.type == "start":
            table.fill_with_bots(seat)
        elif table.is_waiting and len(table.stored.seats) == 1:
            self._lobby.remove(table, "You have left the table.")
        else:
            table.leave(seat)

    def _in_background(self, job: Coroutine[Any, Any, None]) -> None:
        """Advice takes a while, in which the seat may move."""

        async def answered() -> None:
            try:
                await job
            except HanafudaError as error:
                self.send({"type": "error", "message": str(error)})

        self._jobs.add(task := asyncio.create_task(answered()))
        task.add_done_callback(self._jobs.discard)
