"""Playing chunks on several cores or machines, with the outcomes in the chunks' order."""

import contextlib
import copy
import functools
import itertools
import pickle
import tempfile
import warnings
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from hanafuda_agents.agent import Agent, AgentError
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.jobs.processes import WORKER_FAILED, worker_pool
from hanafuda_agents.tournament.chunks import Job, Outcome, do_job
from hanafuda_agents.tournament.slow_decisions import AgentInterrupted, Watch, reported
from hanafuda_agents.user_code import describe
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice
from hanafuda_env.support.files import write_atomically

CHUNKS_AHEAD = 16  # a worker; so many keep it busy while a slow chunk holds up the order
CHUNKS_AHEAD_OF_A_VERDICT = 2  # those under way when it comes are played in vain
_AGENTS_FILE = "agents"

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


@functools.cache
def _agents_of_this_worker(folder: Path) -> Sequence[Agent]:
    """They are sent once and not with each job, since one may hold hundreds of megabytes."""
    try:
        agents: Sequence[Agent] = pickle.loads((folder / _AGENTS_FILE).read_bytes())
    except (Exception, SystemExit) as error:
        raise HanafudaError(WORKER_FAILED) from error
    return agents


def _in_worker(folder: Path, job: Job) -> Outcome | AgentError:
    members = _members(job, _agents_of_this_worker(folder))
    try:
        return do_job(job, members, watch=_watch_of_this_worker(folder))
    except AgentError as error:
        return error


def play_all(jobs: Iterator[Job], agents: Sequence[Agent], workers: int, ahead: int) -> Outcomes:
    """At most `ahead` jobs a worker are taken before their outcomes are due."""
    import cloudpickle

    in_place = not all(map(can_be_copied, agents))
    first = list(itertools.islice(jobs, 1 if in_place else workers))
    jobs, workers = itertools.chain(first, jobs), len(first)
    if workers < 2:
        yield from (do_job(job, _members(job, agents), in_place) for job in jobs)
        return

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, worker_pool(workers) as submit:
        write_atomically(Path(folder, _AGENTS_FILE), cloudpickle.dumps(agents))
        futures = (submit(_in_worker, Path(folder), job) for job in jobs)
        waiting = deque(itertools.islice(futures, ahead * workers))
        while waiting:
            try:
                outcome = waiting.popleft().result()
            except KeyboardInterrupt:
                if fault := reported(Path(folder)):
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
