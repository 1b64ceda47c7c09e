"""Playing chunks on several cores, with the outcomes in the chunks' order."""

import contextlib
import copy
import signal
import sys
import warnings
from collections.abc import Generator, Sequence

from hanafuda_agents.agent import Agent, AgentError, describe
from hanafuda_agents.tournament.chunks import Chunk, Outcome, play_chunk
from hanafuda_env.errors import HanafudaError, HanafudaNotice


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
    """A fault is returned, so that the one reported is the first in order and not the first in time."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends the workers
    with contextlib.redirect_stdout(sys.stderr):
        try:
            return play_chunk(chunk, agents, keep_records)
        except AgentError as error:
            return error


def play_all(
    chunks: Sequence[Chunk], agents: Sequence[Agent], workers: int, keep_records: bool
) -> Generator[Outcome, None, None]:
    in_place = not all(map(_can_be_copied, agents))
    jobs = [(chunk, (agents[chunk.pair[0]], agents[chunk.pair[1]]), keep_records) for chunk in chunks]
    if in_place or workers == 1 or len(jobs) < 2:
        yield from (play_chunk(*job, in_place) for job in jobs)
        return

    import joblib
    from joblib.externals.loky import BrokenProcessPool

    pool = joblib.Parallel(min(workers, len(jobs)), backend="loky", return_as="generator", max_nbytes=None)
    outcomes = pool(joblib.delayed(_in_worker)(*job) for job in jobs)
    try:
        for outcome in outcomes:
            if isinstance(outcome, AgentError):
                raise outcome
            yield outcome
    except BrokenProcessPool as error:
        raise HanafudaError(
            "A worker process died, or could not rebuild an agent. Use one worker to see the cause."
        ) from error
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the jobs that an early end cancels
            outcomes.close()
