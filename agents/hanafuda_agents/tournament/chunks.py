"""A chunk: some deals of one seating, each played from every side. It is the unit of work.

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
from numba.core.event import install_timer
from numpy.typing import NDArray

from hanafuda_agents.agent import Agent, AgentError, blaming
from hanafuda_agents.luck.adjustment import luck_by_side
from hanafuda_agents.networks.devices import seeded_generators
from hanafuda_agents.tournament.seatings import Seating
from hanafuda_agents.tournament.slow_decisions import AgentInterrupted, Decision, Watch
from hanafuda_env import Record
from hanafuda_env.core.setup import Setup
from hanafuda_env.envs.matches import Matches, Rows
from hanafuda_env.support.seeds import derive_seed

DEALS_PER_CHUNK = 16


@dataclass(frozen=True)
class Chunk:
    seating: Seating
    deals: range

    @property
    def matches(self) -> range:
        """Their numbers within the seating."""
        per_deal = self.seating.matches_per_deal
        return range(self.deals.start * per_deal, self.deals.stop * per_deal)


@dataclass(frozen=True)
class Job:
    chunk: Chunk
    keep_records: bool
    with_luck: bool
    stored: tuple[Record, ...] = ()  # the chunk's matches, if only their luck is still needed


@dataclass(frozen=True)
class Outcome:
    scores: NDArray[np.int64]  # [matches, seats]
    luck: NDArray[np.float64] | None = None  # [matches, sides]
    seconds: NDArray[np.float64] | float = 0  # [members]: that each spent deciding, compiling aside
    moves: NDArray[np.int64] | int = 0
    records: tuple[Record, ...] = ()


def chunks_of(seatings: Sequence[Seating], deals: int) -> Iterator[Chunk]:
    """In the order of play and of the record. Mixed tables go on together, as a pair meets at several."""
    parts = [range(start, min(deals, start + DEALS_PER_CHUNK)) for start in range(0, deals, DEALS_PER_CHUNK)]
    if seatings[0].mixed:
        return (Chunk(seating, part) for part in parts for seating in seatings)
    return (Chunk(seating, part) for seating in seatings for part in parts)


@contextlib.contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed the global generators that a user's agent may draw from, and put them back afterwards."""
    with contextlib.ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if torch := sys.modules.get("torch"):
            undo.enter_context(seeded_generators(seed))
            undo.callback(torch.set_num_threads, torch.get_num_threads())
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
                lambda row: chunk.seating.names_by_seat(chunk.matches[row]),
                matches,
                part,
                time.perf_counter(),
            )
            actions.append(agent.act_in_matches(matches, part))
    except KeyboardInterrupt:
        if watch.decision and (fault := watch.decision.report()):
            raise AgentInterrupted(fault) from None
        raise
    finally:
        watch.decision = None
    return np.concatenate(actions)


def _seats_by_copy(agent: Agent, own: NDArray[np.bool_], per_deal: int) -> list[NDArray[np.bool_]]:
    """For each copy of an agent, [matches, seats]: where it plays, of the agent's `own` seats.

    A user's agent may remember what it was shown, so no copy of it meets one deal from two seats.
    """
    if _decides_in_batches(agent):
        return [own]
    turn = np.arange(len(own))[:, None] % per_deal
    nth = own.cumsum(axis=1) * own  # 1 at a match's first own seat, 2 at its second
    return [
        (turn == number) & (nth == count)
        for number in range(per_deal)
        for count in range(1, nth[number::per_deal].max() + 1)
    ]


def _ready_copy(agent: Agent, setup: Setup, seed: int, in_place: bool) -> Agent:
    if not in_place:
        agent = copy.deepcopy(agent, {id(part): part for part in agent.read_only_parts()})
    with blaming(agent, passing=AgentError):
        agent.reseed(seed)
    agent.prepare_for_setup(setup)
    return agent


def _luck_of(records: Sequence[Record], agents: Sequence[Agent]) -> NDArray[np.float64]:
    """From records even for matches just played, so that a resumed arena gets the same."""
    stock_is_seen = any(agent.sees_all for agent in agents)
    return np.array([luck_by_side(record.final(), stock_is_seen) for record in records], np.float64)


def do_job(job: Job, agents: Sequence[Agent], in_place: bool = False, watch: Watch | None = None) -> Outcome:
    """`agents` are the seating's members. Copies of them play, or with `in_place` they themselves."""
    if job.stored:
        scores = np.array([record.scores for record in job.stored])
        return Outcome(scores, _luck_of(job.stored, agents))
    matches, seconds, moves = _play(job.chunk, agents, in_place, watch or Watch())
    wanted = job.keep_records or job.with_luck
    records = tuple(matches.game(row).record() for row in matches.rows) if wanted else ()
    return Outcome(
        matches.states["scores"][:, : matches.setup.players].copy(),
        _luck_of(records, agents) if job.with_luck else None,
        seconds,
        moves,
        records if job.keep_records else (),
    )


def _play(
    chunk: Chunk, agents: Sequence[Agent], in_place: bool, watch: Watch
) -> tuple[Matches, NDArray[np.float64], NDArray[np.int64]]:
    """The finished matches, and each agent's seconds and moves."""
    setup, seed, per_deal = chunk.seating.setup, chunk.seating.seed, chunk.seating.matches_per_deal
    matches = Matches(setup, [derive_seed(seed, "deal", number // per_deal) for number in chunk.matches])
    chunk_seed = derive_seed(seed, "chunk", chunk.deals.start)
    members = chunk.seating.members_by_seat(chunk.matches)
    seconds, moves = np.zeros(len(agents)), np.zeros(len(agents), np.int64)
    with repeatable(chunk_seed):
        players = [
            (member, seats, _ready_copy(agent, setup, derive_seed(chunk_seed, member, number), in_place))
            for member, agent in enumerate(agents)
            for number, seats in enumerate(_seats_by_copy(agent, members == member, per_deal))
        ]
        while (matches.player >= 0).any():
            for member, seats, agent in players:
                rows = np.flatnonzero(seats[matches.rows, matches.player] & (matches.player >= 0))
                if not len(rows):
                    continue
                start = time.perf_counter()
                compiling: list[float] = []
                try:
                    with install_timer("numba:compiler_lock", compiling.append):
                        actions = _ask(agent, chunk, matches, rows, watch)
                except AgentError as error:
                    raise _with_seat_names(error, chunk, matches, rows) from error.__cause__
                seconds[member] += time.perf_counter() - start - sum(compiling)
                moves[member] += len(rows)
                matches.step(rows, actions)
    return matches, seconds, moves


def _with_seat_names(
    error: AgentError, chunk: Chunk, matches: Matches, rows: NDArray[np.int64]
) -> AgentError:
    """The error with the seats' names and the fault written into its record."""
    for row in rows:
        if (record := matches.game(row).record()) == error.record:
            names = chunk.seating.names_by_seat(chunk.matches[row])
            return AgentError(str(error), record.with_info(agents=names, fault=str(error)))
    return error
