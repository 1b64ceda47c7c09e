"""Playing chunks on several cores or machines, with the outcomes in the chunks' order."""

import copy
import itertools
import warnings
from collections import deque
from collections.abc import Generator, Sequence

from hanafuda_agents.agent import Agent, AgentError
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.jobs.processes import worker_pool
from hanafuda_agents.tournament.chunks import Chunk, Outcome, play_chunk
from hanafuda_agents.user_code import describe
from hanafuda_env.support.errors import HanafudaNotice

CHUNKS_AHEAD = 16  # a worker; so many keep it busy while a slow chunk holds up the order


def _can_be_copied(agent: Agent) -> bool:
    import cloudpickle

    try:
        copy.deepcopy(agent)
        cloudpickle.dumps(agent)
    except Exception as error:
        notice = (
            f"{agent.name} cannot be copied, so the arena uses it as it is, on one core. {describe(error)}"
        )
        warnings.warn(notice, HanafudaNotice, stacklevel=2)
        return False
    return True


def _in_worker(chunk: Chunk, agents: tuple[Agent, Agent], keep_records: bool) -> Outcome | AgentError:
    """A fault is returned: raised, it would come back chained to the pool's own traceback."""
    try:
        return play_chunk(chunk, agents, keep_records)
    except AgentError as error:
        return error


def play_all(
    chunks: Sequence[Chunk], agents: Sequence[Agent], workers: int, keep_records: bool
) -> Generator[Outcome, None, None]:
    in_place = not all(map(_can_be_copied, agents))
    jobs = ((chunk, (agents[chunk.pair[0]], agents[chunk.pair[1]]), keep_records) for chunk in chunks)
    workers = min(workers, len(chunks))
    if in_place or workers < 2:
        yield from (play_chunk(*job, in_place) for job in jobs)
        return

    with worker_pool(workers) as submit:
        futures = (submit(_in_worker, *job) for job in jobs)
        waiting = deque([next(futures)])
        while waiting:
            waiting.extend(itertools.islice(futures, CHUNKS_AHEAD * workers - len(waiting)))
            outcome = waiting.popleft().result()
            if isinstance(outcome, AgentError):
                raise outcome
            yield outcome


def _on_cluster(shared: tuple[Sequence[Agent], bool], chunk: Chunk) -> Outcome:
    agents, keep_records = shared
    return play_chunk(chunk, (agents[chunk.pair[0]], agents[chunk.pair[1]]), keep_records)


def play_on(
    cluster: Cluster,
    chunks: Sequence[Chunk],
    agents: Sequence[Agent],
    at_once: int | None,
    keep_records: bool,
) -> Generator[Outcome, None, None]:
    return cluster.in_order(
        _on_cluster, (agents, keep_records), chunks, at_once or CHUNKS_AHEAD * cluster.cpus
    )
