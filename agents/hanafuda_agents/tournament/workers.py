"""Playing chunks on several cores or machines, with the outcomes in the chunks' order."""

import copy
import functools
import itertools
import tempfile
import warnings
from collections import deque
from collections.abc import Generator, Sequence
from pathlib import Path

from hanafuda_agents.agent import Agent, AgentError
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.jobs.processes import worker_pool
from hanafuda_agents.tournament.chunks import Chunk, Outcome, play_chunk
from hanafuda_agents.tournament.slow_decisions import AgentInterrupted, Watch, reported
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


@functools.cache
def _watch_of_this_worker(reports: Path) -> Watch:
    watch = Watch()
    watch.report_to(reports)
    return watch


def _in_worker(
    reports: Path, chunk: Chunk, agents: tuple[Agent, Agent], keep_records: bool
) -> Outcome | AgentError:
    """A fault is returned: raised, it would come back chained to the pool's own traceback."""
    try:
        return play_chunk(chunk, agents, keep_records, watch=_watch_of_this_worker(reports))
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

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as reports, worker_pool(workers) as submit:
        futures = (submit(_in_worker, Path(reports), *job) for job in jobs)
        waiting = deque([next(futures)])
        while waiting:
            waiting.extend(itertools.islice(futures, CHUNKS_AHEAD * workers - len(waiting)))
            try:
                outcome = waiting.popleft().result()
            except KeyboardInterrupt:
                if fault := reported(Path(reports)):
                    raise AgentInterrupted(fault) from None
                raise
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
