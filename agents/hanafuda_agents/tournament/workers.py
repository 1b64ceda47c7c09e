"""Playing chunks on several cores or machines, with the outcomes in the chunks' order."""

import contextlib
import copy
import functools
import itertools
import tempfile
import warnings
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from hanafuda_agents.agent import Agent, AgentError
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.jobs.processes import worker_pool
from hanafuda_agents.tournament.chunks import Job, Outcome, do_job
from hanafuda_agents.tournament.slow_decisions import AgentInterrupted, Watch, reported
from hanafuda_agents.user_code import describe
from hanafuda_env.support.errors import HanafudaNotice

CHUNKS_AHEAD = 16  # a worker; so many keep it busy while a slow chunk holds up the order
CHUNKS_AHEAD_OF_A_VERDICT = 2  # those under way when it comes are played in vain

# A fault is a value, because the chunk that has it may turn out to be past its pair's verdict.
Outcomes = Generator[Outcome | AgentError, None, None]


def can_be_copied(agent: Agent) -> bool:
    import cloudpickle

    try:
        copy.deepcopy(agent)
        cloudpickle.dumps(agent)
    except Exception as error:
        notice = f"{agent.name} cannot be copied, so it is used as it is, on one core. {describe(error)}"
        warnings.warn(notice, HanafudaNotice, stacklevel=2)
        return False
    return True


@functools.cache
def _watch_of_this_worker(reports: Path) -> Watch:
    watch = Watch()
    watch.report_to(reports)
    return watch


def _members(job: Job, agents: Sequence[Agent]) -> list[Agent]:
    return [agents[place] for place in job.chunk.seating.members]


def _in_worker(reports: Path, job: Job, members: Sequence[Agent]) -> Outcome | AgentError:
    try:
        return do_job(job, members, watch=_watch_of_this_worker(reports))
    except AgentError as error:
        return error


def play_all(jobs: Iterator[Job], agents: Sequence[Agent], workers: int, ahead: int) -> Outcomes:
    """At most `ahead` jobs a worker are taken before their outcomes are due."""
    in_place = not all(map(can_be_copied, agents))
    first = list(itertools.islice(jobs, 1 if in_place else workers))
    jobs, workers = itertools.chain(first, jobs), len(first)
    if workers < 2:
        yield from (do_job(job, _members(job, agents), in_place) for job in jobs)
        return

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as reports, worker_pool(workers) as submit:
        futures = (submit(_in_worker, Path(reports), job, _members(job, agents)) for job in jobs)
        waiting = deque(itertools.islice(futures, ahead * workers))
        while waiting:
            try:
                outcome = waiting.popleft().result()
            except KeyboardInterrupt:
                if fault := reported(Path(reports)):
                    raise AgentInterrupted(fault) from None
                raise
            yield outcome
            waiting.extend(itertools.islice(futures, 1))


def _on_cluster(agents: Sequence[Agent], job: Job) -> tuple[Outcome | AgentError]:
    """In a tuple, since the cluster raises a result that is an error."""
    try:
        return (do_job(job, _members(job, agents)),)
    except AgentError as error:
        return (error,)


def play_on(cluster: Cluster, jobs: Iterator[Job], agents: Sequence[Agent], at_once: int) -> Outcomes:
    with contextlib.closing(cluster.in_order(_on_cluster, agents, jobs, at_once)) as results:
        yield from (outcome for (outcome,) in results)
