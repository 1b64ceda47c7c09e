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

THREADS = 32  # far more than cores, so that a quick move does not queue behind slow ones
Result = TypeVar("Result")


def _lower_priority() -> None:
    if sys.platform == "linux":  # only there is a priority a thread's own
        with contextlib.suppress(OSError):
            os.nice(5)


class AgentPool:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._loading = catalogue, threading.Lock()
        self._pool = ThreadPoolExecutor(THREADS, "hanafuda-bot", _lower_priority)
        self._agent = functools.lru_cache(maxsize=24)(self._load)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    async def run(self, job: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._pool, job, *arguments)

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
        network = self._agent("champion" if opponent in AGENTS else opponent, view.setup)
        advice, policy = Adviser(self._agent("master", view.setup)).advise(view), network.policy(view)
        options = [
            {"action": action, "chance": chance, "preference": float(policy[action])}
            for action, chance in advice.chances.items()
        ]
        return {"best": advice.best, "forced": advice.is_forced, "agent": network.name, "options": options}
