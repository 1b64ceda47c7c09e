"""The agents' decisions, in threads. The searches release the GIL, so the tables go on meanwhile."""

import asyncio
import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import hanafuda_agents
from hanafuda_agents.agent import Agent, checked_act
from hanafuda_agents.analysis.advice import Adviser
from hanafuda_agents.loading import SHIPPED
from hanafuda_app.web.catalogue import AGENTS, Catalogue
from hanafuda_env import Game, HanafudaError, View
from hanafuda_env.core.setup import Setup

SEARCHERS = "hard", "nightmare", "master"
QUICK_THREADS, SEARCH_THREADS = 4, 32
Result = TypeVar("Result")


def _lower_priority() -> None:
    if sys.platform == "linux":  # only there is a priority a thread's own
        with contextlib.suppress(OSError):
            os.nice(5)


async def _run(pool: ThreadPoolExecutor, job: Callable[..., Result], *arguments: Any) -> Result:
    return await asyncio.get_running_loop().run_in_executor(pool, job, *arguments)


class AgentPool:
    """Quick moves, searches and advice each have their own threads, so that none queues behind another."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._loading = catalogue, threading.Lock()
        self._quick = ThreadPoolExecutor(QUICK_THREADS, "hanafuda-bot")
        self._searching = ThreadPoolExecutor(SEARCH_THREADS, "hanafuda-search", _lower_priority)
        self._advising = ThreadPoolExecutor(1, "hanafuda-advice", _lower_priority)
        self._agent = functools.lru_cache(maxsize=24)(self._load)
        self._adviser = functools.lru_cache(maxsize=12)(self._load)  # advice reseeds its agent

    def close(self) -> None:
        for pool in self._quick, self._searching, self._advising:
            pool.shutdown(wait=False, cancel_futures=True)

    async def quickly(self, job: Callable[..., Result], *arguments: Any) -> Result:
        return await _run(self._quick, job, *arguments)

    async def in_turn(self, job: Callable[..., Result], *arguments: Any) -> Result:
        """For slow work that no match waits for."""
        return await _run(self._advising, job, *arguments)

    async def choose(self, name: str, game: Game) -> int:
        return await _run(self._searching if name in SEARCHERS else self._quick, self.move, name, game)

    async def advise(self, view: View, opponent: str) -> dict[str, Any]:
        return await self.in_turn(self.advice, view, opponent)

    def _load(self, name: str, setup: Setup) -> Agent:
        if name not in self._catalogue.opponents(setup):
            raise HanafudaError(f"The opponent {name} is no longer on offer. The match goes on once it is.")
        if name not in AGENTS:
            return self._catalogue.checkpoints[name]
        with self._loading if name in SHIPPED else contextlib.nullcontext():
            agent = hanafuda_agents.load(name)
        agent.prepare_for_setup(setup)
        return agent

    def move(self, name: str, game: Game) -> int:
        return checked_act(self._agent(name, game.setup), game)

    def advice(self, view: View, opponent: str) -> dict[str, Any]:
        """The master's chances, and the policy of the checkpoint at the table or else of the champion."""
        is_checkpoint = opponent not in AGENTS and opponent in self._catalogue.opponents(view.setup)
        network = self._agent(opponent if is_checkpoint else "champion", view.setup)
        advice, policy = Adviser(self._adviser("master", view.setup)).advise(view), network.policy(view)
        options = [
            {"action": action, "chance": chance, "preference": float(policy[action])}
            for action, chance in advice.chances.items()
        ]
        return {"best": advice.best, "forced": advice.is_forced, "agent": network.name, "options": options}
