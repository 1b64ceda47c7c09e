"""Playing chunks on several cores or machines, with the outcomes in the chunks' order."""

import contextlib
import copy
import itertools
import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterator, Sequence

from hanafuda_agents.agent import Agent, AgentError
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.tournament.chunks import Chunk, Outcome, play_chunk
from hanafuda_agents.user_code import describe
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice

CHUNKS_AHEAD = 16  # a worker; so many keep it busy while a slow chunk holds up the order
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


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


@contextlib.contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    """A process started inside inherits this, so Ctrl-C cannot break into its imports."""
    with contextlib.ExitStack() as undo:
        handler = signal.getsignal(signal.SIGINT)  # None: not Python's, so it could not be put back
        if handler is not None and threading.current_thread() is threading.main_thread():
            undo.callback(signal.signal, signal.SIGINT, handler)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        yield


def _start_worker(parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends the workers
    os.dup2(2, 1)  # an agent's module may print as it is imported
    sys.stdout = sys.stderr
    if os.name == "posix":  # elsewhere an orphan keeps its parent's number
        threading.Thread(target=end_with_parent, daemon=True).start()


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

    from joblib.externals import loky

    # New processes every time: kept ones would hold the modules and the search path of an earlier arena.
    pool = loky.ProcessPoolExecutor(
        workers, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    try:
        futures = (pool.submit(_in_worker, *job) for job in jobs)
        with _ignoring_interrupts():
            waiting = deque([next(futures)])  # the first job starts every process
        while waiting:
            waiting.extend(itertools.islice(futures, CHUNKS_AHEAD * workers - len(waiting)))
            outcome = waiting.popleft().result()
            if isinstance(outcome, AgentError):
                raise outcome
            yield outcome
    except loky.BrokenProcessPool as error:
        raise HanafudaError(
            "A worker process died, or could not rebuild an agent. Use one worker to see the cause."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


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
