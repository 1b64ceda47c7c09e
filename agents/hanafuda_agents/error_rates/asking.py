"""Asking an agent for its moves in many positions, on several cores if it is slow."""

import copy
import time
from collections.abc import Generator

import numpy as np

from hanafuda_agents.agent import Agent, AgentError, blaming
from hanafuda_agents.error_rates.positions import Floats, Positions
from hanafuda_agents.jobs.processes import worker_pool
from hanafuda_agents.players.policy import PolicyAgent, sample_actions
from hanafuda_agents.search.evaluator import policies
from hanafuda_agents.tournament.chunks import repeatable
from hanafuda_agents.tournament.workers import can_be_copied
from hanafuda_env.envs.matches import Matches, Rows, as_actions
from hanafuda_env.support.seeds import derive_seed

POSITIONS_PER_CHUNK = 100
WORTH_WORKERS_SECONDS = 20  # starting them takes a few

Answer = tuple[Rows, Floats]  # for each position of a chunk: the agent's action, and what it loses there


def _answer(agent: Agent, matches: Matches, losses: Floats, seed: int) -> Answer:
    """A network that samples loses the mean over its policy, which has less noise than one draw."""
    with repeatable(seed), blaming(agent):
        agent.reseed(seed)
        agent.prepare_for_setup(matches.setup)
        if isinstance(agent, PolicyAgent) and not agent.greedy:
            policy = policies(agent, matches.setup, matches.states, matches.rows, 0, matches.histories)
            return sample_actions(policy, agent.rng.random(len(policy))), (policy * losses).sum(axis=1)
        actions = as_actions(agent.act_in_matches(matches, matches.rows), len(losses))
    matches.check(matches.rows, actions)
    return actions, losses[matches.rows, actions]


def _in_worker(agent: Agent, matches: Matches, losses: Floats, seed: int) -> Answer | AgentError:
    try:
        return _answer(agent, matches, losses, seed)
    except AgentError as error:
        return error


def answers(
    agent: Agent, positions: Positions, asked: Rows, seed: int, workers: int
) -> Generator[Answer, None, None]:
    """For the positions with those numbers. Each chunk has its own seed, so `workers` changes nothing."""
    chunks = np.split(asked, range(POSITIONS_PER_CHUNK, len(asked), POSITIONS_PER_CHUNK))
    is_copied = can_be_copied(agent)
    agent = copy.deepcopy(agent) if is_copied else agent

    def job(rows: Rows) -> tuple[Agent, Matches, Floats, int]:
        return agent, positions.matches.part(rows), positions.losses[rows], derive_seed(seed, int(rows[0]))

    for done, rows in enumerate(chunks, start=1):
        start = time.perf_counter()
        answer = _answer(*job(rows))
        seconds_left = (time.perf_counter() - start) * (len(chunks) - done)
        yield answer
        # The first chunk's time may be that of loading or compiling.
        if is_copied and workers > 1 and done > 1 and seconds_left > WORTH_WORKERS_SECONDS:
            break
    else:
        return
    with worker_pool(min(workers, len(chunks) - done)) as submit:
        for future in [submit(_in_worker, *job(rows)) for rows in chunks[done:]]:
            if isinstance(found := future.result(), AgentError):
                raise found
            yield found
