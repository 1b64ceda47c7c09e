"""The server under load, on loopback: python benchmarks/serving.py

It takes about a minute, and needs Linux. The clients run in this process, so their own delays count too.
"""

import asyncio
import contextlib
import json
import random
import re
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bars import Bar, report
from served import Served, call, socket_of
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

TABLES, BOT_TABLES, SECONDS = 200, 5, 40
HINTS, MOVES_BESIDE_HINTS = 64, 40
BOT_TABLES_PAUSE = 0.25  # before a person answers hard, so that it thinks four times as often


@dataclass
class Seat:
    table: str
    token: str
    against_bot: bool
    confirmed: int = 0


def take_seats(url: str) -> list[Seat]:
    seats = []
    for number in range(TABLES + BOT_TABLES):
        alone = number >= TABLES
        settings = {"rounds": 12, "opponent": "hard"}
        host = call(url, "tables", {"company": "alone" if alone else "invitation", "settings": settings})
        guests = [] if alone else [call(url, f"tables/{host['table']}/seats", {"name": "Guest"})]
        seats += [Seat(**one, against_bot=alone) for one in (host, *guests)]
    return seats


async def sit(url: str, seat: Seat, phase: float, start: float, delays: list[float]) -> None:
    """A table of people moves at `phase` within each second, until the server is gone."""
    with contextlib.suppress(ConnectionClosed):
        async with connect(socket_of(url, seat.table), proxy=None, open_timeout=60) as line:
            await line.send(json.dumps({"type": "sit", "token": seat.token}))
            sent = None
            async for text in line:
                message: Any = json.loads(text)
                if message["type"] == "error":
                    raise RuntimeError(message["message"])
                if sent and message.get("number", 0) > seat.confirmed:
                    delays += [] if seat.against_bot else [time.monotonic() - sent]
                    seat.confirmed, sent = message["number"], None
                if message.get("moves"):
                    due = BOT_TABLES_PAUSE if seat.against_bot else (phase - time.monotonic()) % 1
                    await asyncio.sleep(due + max(0, int(start - time.monotonic())))
                    sent, action = time.monotonic(), random.choice(message["moves"])["action"]
                    await line.send(json.dumps({"type": "move", "number": seat.confirmed, "action": action}))


async def moves_kept(url: str, seat: Seat) -> int:
    async with connect(socket_of(url, seat.table), proxy=None) as line:
        await line.send(json.dumps({"type": "sit", "token": seat.token}))
        await line.recv()
        return int(json.loads(await line.recv())["number"])


async def load(server: Served, seats: list[Seat]) -> tuple[list[float], float]:
    """The delays, and the server's peak memory in GiB. It ends with kill -9, while the moves still come."""
    delays: list[float] = []
    phases, start = {seat.table: random.random() for seat in seats}, time.monotonic() + 4
    playing = asyncio.gather(*(sit(server.url, seat, phases[seat.table], start, delays) for seat in seats))
    await asyncio.sleep(start - time.monotonic())
    delays.clear()
    await asyncio.sleep(SECONDS)
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())
    server.kill()
    await asyncio.wait_for(playing, 30)
    return delays, int(peak[0]) / 2**20


async def moves_beside_hints(url: str) -> tuple[list[float], int]:
    """How long easy takes to answer while every other table keeps asking for a hint, and the hints given."""
    hints, delays = 0, []

    async def own_turn(line: ClientConnection) -> Any:
        while not (message := json.loads(await line.recv())).get("moves"):
            pass
        return message

    async def seated() -> tuple[ClientConnection, Any]:
        seat = call(url, "tables", {"settings": {"rounds": 12}})
        line = await connect(socket_of(url, seat["table"]), proxy=None)
        await line.send(json.dumps({"type": "sit", "token": seat["token"]}))
        return line, await own_turn(line)

    async def keep_asking(line: ClientConnection) -> None:
        nonlocal hints
        while True:
            await line.send(json.dumps({"type": "hint"}))
            answer = json.loads(await line.recv())
            hints += answer["type"] == "advice"

    (line, position), *others = [await seated() for _ in range(1 + HINTS)]
    asking = [asyncio.create_task(keep_asking(other)) for other, _ in others]
    while not hints:  # the first may have to be compiled
        await asyncio.sleep(0.1)
    for _ in range(MOVES_BESIDE_HINTS):
        await asyncio.sleep(BOT_TABLES_PAUSE)
        sent, action = time.monotonic(), position["moves"][0]["action"]
        await line.send(json.dumps({"type": "move", "number": position["number"], "action": action}))
        position = await own_turn(line)
        delays.append(time.monotonic() - sent)
    for task in asking:
        task.cancel()
    return delays, hints


def measure() -> Iterator[Bar]:
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        server = Served(Path(folder, "data"))
        stack.callback(server.kill)
        seats = take_seats(server.url)
        delays, memory = asyncio.run(load(server, seats))
        median, slow, most = 1000 * np.percentile(delays, [50, 99, 100])
        yield Bar("moves a second, by people's tables", len(delays) / SECONDS, at_least=0.98 * TABLES)
        yield Bar(
            "a move's answer, 99th percentile, ms",
            slow,
            at_most=100,
            note=f"median {median:.1f}, most {most:.0f}",
        )
        yield Bar(
            "moves against hard", sum(seat.confirmed for seat in seats if seat.against_bot), at_least=SECONDS
        )
        yield Bar("the server's peak memory, GiB", memory, at_most=1)
        server.start()
        lost = sum(max(0, seat.confirmed - asyncio.run(moves_kept(server.url, seat))) for seat in seats)
        note = f"of {sum(seat.confirmed for seat in seats):,}"
        yield Bar("confirmed moves lost to kill -9", lost, at_most=0, note=note)
        delays, hints = asyncio.run(moves_beside_hints(server.url))
        note = f"median {np.median(delays):.3f}; {hints} hints were given meanwhile"
        yield Bar(f"easy's slowest answer with {HINTS} hints waiting, s", max(delays), at_most=1, note=note)


if __name__ == "__main__":
    report(measure())
