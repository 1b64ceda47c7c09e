"""Telling, after Ctrl-C, which agent the arena was waiting for and in which position."""

import contextlib
import os
import pickle
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hanafuda_agents.agent import AgentError
from hanafuda_env import HanafudaError
from hanafuda_env.envs.matches import Matches, Rows
from hanafuda_env.support.files import write_atomically

SLOW_SECONDS = 2  # a decision that has taken less is not worth a word


class AgentInterrupted(KeyboardInterrupt):
    """Ctrl-C came during a slow decision. `fault` names the agent, and has the match's record."""

    def __init__(self, fault: AgentError) -> None:
        super().__init__(str(fault))
        self.fault = fault


@dataclass(frozen=True)
class Decision:
    """One call of an agent."""

    names_by_seat: Callable[[int], list[str]]  # of a row's match
    matches: Matches
    rows: Rows
    started: float  # by time.perf_counter

    def report(self) -> AgentError | None:
        """None unless it is slow."""
        if (seconds := time.perf_counter() - self.started) < SLOW_SECONDS:
            return None
        game, names = self.matches.part(self.rows[:1]).game(0), self.names_by_seat(self.rows[0])
        others = f", and in {len(self.rows) - 1} other matches" if len(self.rows) > 1 else ""
        message = (
            f"The agent {names[game.mover]} had been deciding for {seconds:.0f} s, "
            f"at seat {game.mover} in round {game.round + 1}, phase {game.phase}{others}."
        )
        return AgentError(message, game.record().with_info(agents=names))


class Watch:
    """Holds the decision that a process is making."""

    decision: Decision | None = None

    def report_to(self, folder: Path) -> None:
        """From here on, keep a file in `folder` for as long as a decision is slow. It is for the parent."""
        path = folder / f"{os.getpid()}.pickle"

        def keep_reporting() -> None:
            while True:
                time.sleep(SLOW_SECONDS / 4)
                with contextlib.suppress(HanafudaError, OSError):
                    if (decision := self.decision) and (fault := decision.report()) and folder.is_dir():
                        write_atomically(path, pickle.dumps(fault))
                    else:
                        path.unlink(missing_ok=True)

        threading.Thread(target=keep_reporting, daemon=True).start()


def reported(folder: Path) -> AgentError | None:
    """A slow decision of one of the workers that report to a folder of this process's own."""
    for path in sorted(folder.glob("*.pickle")):
        with contextlib.suppress(FileNotFoundError):
            fault: AgentError = pickle.loads(path.read_bytes())
            return fault
    return None
