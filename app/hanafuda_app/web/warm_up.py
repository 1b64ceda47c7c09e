"""Compiling or loading all that the tables themselves call, which would otherwise stop every one of them."""

import asyncio
import gc
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from hanafuda_app.web.messages import position_message
from hanafuda_env import Game
from hanafuda_env.core.registry import GAMES, find_game

_ROUNDS = 12  # enough to reach the phases whose words need compiled code


def _play_through(name: str) -> Iterator[None]:
    """It yields after each step, so that the caller can stop."""
    game, phases = Game(name, rounds=_ROUNDS, seed=0), set()
    while game.player is not None:
        yield
        if game.phase not in phases:
            phases.add(game.phase)
            position_message(game.view(game.player), [""] * game.players, 0, False)
        game.step(game.legal_actions()[-1])


class WarmUp:
    """It works in a thread, so that the server can show its page meanwhile."""

    def __init__(self) -> None:
        self._games_done, self._closing = 0, threading.Event()
        self._thread = ThreadPoolExecutor(1, "hanafuda-warm-up")
        self._work = self._thread.submit(self._run)

    def _run(self) -> None:
        for name in GAMES:
            for _ in _play_through(name):
                if self._closing.is_set():
                    return
            self._games_done += 1
        gc.freeze()  # a full collection over the compiler's objects would stop every table

    def status(self) -> dict[str, object]:
        done, names = self._games_done, list(GAMES)
        working = done < len(names) and not self._work.done()
        return {
            "preparing": find_game(names[done]).title if working else None,
            "done": done,
            "games": len(names),
        }

    async def finished(self) -> None:
        if not self._work.done():
            await asyncio.shield(asyncio.wrap_future(self._work))

    def close(self) -> None:
        self._closing.set()
        self._thread.shutdown()
