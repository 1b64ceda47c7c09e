"""A chunk: some deals between two agents, each played from every side. It is the unit of work.

A chunk's result depends on nothing that ran before it, so neither the number of workers nor an
interruption changes it.
"""

import contextlib
import copy
import random
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.agent import Agent, AgentError, blaming
from hanafuda_agents.tournament.slow_decisions import AgentInterrupted, Decision, Watch
from hanafuda_env import Record
from hanafuda_env.core.setup import Setup
from hanafuda_env.envs.matches import Matches, Rows
from hanafuda_env.support.seeds import derive_seed

DEALS_PER_CHUNK = 16


@dataclass(frozen=True)
class Chunk:
    setup: Setup
    seed: int
    pair: tuple[int, int]  # a and b, as places in the arena's list
    labels: tuple[str, str]
    deals: range

    @property
    def matches(self) -> range:
        """Their numbers within the pair. In match n, a has the side n % sides and b all the others."""
        return range(self.deals.start * self.setup.sides, self.deals.stop * self.setup.sides)

    def is_b(self, matches: Sequence[int]) -> NDArray[np.bool_]:
        """[matches, seats]"""
        differs: NDArray[np.bool_] = (
            np.subtract.outer(matches, np.arange(self.setup.players)) % self.setup.sides != 0
        )
        return differs

    def names_by_seat(self, match: int) -> list[str]:
        return [self.labels[is_b] for is_b in self.is_b([match])[0].tolist()]


@dataclass(frozen=True)
class Outcome:
    scores: NDArray[np.int64]  # [matches, seats]
    seconds: tuple[float, float] = (0, 0)  # that a and b spent deciding
    moves: tuple[int, int] = (0, 0)
    records: tuple[Record, ...] = ()


@contextlib.contextmanager
def _repeatable(seed: int) -> Iterator[None]:
    """Seed the global generators that a user's agent may draw from, and put them back afterwards."""
    with contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
            undo.callback(torch.set_num_threads, torch.get_num_threads())
            torch.default_generator.manual_seed(seed)
            torch.set_num_threads(1)  # a sum's last bits depend on how it is split
        yield


def _decides_in_batches(agent: Agent) -> bool:
    return type(agent).act_in_matches is not Agent.act_in_matches


def _ask(agent: Agent, chunk: Chunk, matches: Matches, rows: Rows, watch: Watch) -> Rows:
    """The agent's actions. One that decides match by match is asked so, to let the watch know which."""
    actions = []
    try:
        for part in [rows] if _decides_in_batches(agent) else rows[:, None]:
            watch.decision = Decision(
                lambda row: chunk.names_by_seat(chunk.matches[row]), matches, part, time.perf_counter()
            )
            actions.append(agent.act_in_matches(matches, part))
    except KeyboardInterrupt:
        if watch.decision and (fault := watch.decision.report()):
            raise AgentInterrupted(fault) from None
        raise
    finally:
        watch.decision = None
    return np.concatenate(actions)


def _seats_by_copy(agent: Agent, own: NDArray[np.bool_], sides: int) -> list[NDArray[np.bool_]]:
    """For each copy of an agent, [matches, seats]: where it plays, of the agent's `own` seats.

    A user's agent may remember what it was shown, so no copy of it meets one deal from two seats.
    """
    if _decides_in_batches(agent):
        return [own]
    seats = np.arange(own.shape[1])
    turn = np.arange(len(own))[:, None] % sides  # of the rotation
    return [(turn == number) & (seats == seat) for number in range(sides) for seat in seats[own[number]]]


def _ready_copy(agent: Agent, setup: Setup, seed: int, in_place: bool) -> Agent:
    agent = agent if in_place else copy.deepcopy(agent)
    with blaming(agent, passing=AgentError):
        agent.reseed(seed)
    agent.prepare_for_setup(setup)
    return agent


def play_chunk(
    chunk: Chunk,
    agents: tuple[Agent, Agent],
    keep_records: bool,
    in_place: bool = False,
    watch: Watch | None = None,
) -> Outcome:
    """Play with copies of the agents, or with `in_place` with the agents themselves."""
    setup = chunk.setup
    matches = Matches(
        setup, [derive_seed(chunk.seed, "deal", number // setup.sides) for number in chunk.matches]
    )
    chunk_seed = derive_seed(chunk.seed, "chunk", chunk.deals.start)
    is_b = chunk.is_b(chunk.matches)
    seconds, moves = [0.0, 0.0], [0, 0]
    with _repeatable(chunk_seed):
        players = [
            (side, seats, _ready_copy(agent, setup, derive_seed(chunk_seed, side, number), in_place))
            for side, agent in enumerate(agents)
            for number, seats in enumerate(_seats_by_copy(agent, is_b == side, setup.sides))
        ]
        while (matches.player >= 0).any():
            for side, seats, agent in players:
                rows = np.flatnonzero(seats[matches.rows, matches.player] & (matches.player >= 0))
                if not len(rows):
                    continue
                start = time.perf_counter()
                try:
                    actions = _ask(agent, chunk, matches, rows, watch or Watch())
                except AgentError as error:
                    raise _with_seat_names(error, chunk, matches, rows) from error.__cause__
                seconds[side] += time.perf_counter() - start
                moves[side] += len(rows)
                matches.step(rows, actions)
    records = tuple(matches.game(row).record() for row in matches.rows) if keep_records else ()
    scores = matches.states["scores"][:, : setup.players].copy()
    return Outcome(scores, (seconds[0], seconds[1]), (moves[0], moves[1]), records)


def _with_seat_names(
    error: AgentError, chunk: Chunk, matches: Matches, rows: NDArray[np.int64]
) -> AgentError:
    """The error with the seats' names and the fault written into its record."""
    for row in rows:
        if (record := matches.game(row).record()) == error.record:
            names = chunk.names_by_seat(chunk.matches[row])
            return AgentError(str(error), record.with_info(agents=names, fault=str(error)))
    return error
