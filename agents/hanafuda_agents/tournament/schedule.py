"""Going through an arena's chunks: from the record where it has them, and only as far as they are needed."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence

from hanafuda_agents.agent import AgentError
from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_agents.tournament.chunks import Chunk, Job, Outcome
from hanafuda_agents.tournament.journal import Journal
from hanafuda_agents.tournament.tally import Tally
from hanafuda_agents.tournament.workers import Outcomes


def run_schedule(
    chunks: Sequence[Chunk],
    tally: Tally,
    journal: Journal | None,
    play: Callable[[Iterator[Job]], Outcomes],
    with_luck: bool,
    progress: bool,
) -> None:
    """Workers run ahead. What they play past a verdict is dropped, so that their number changes nothing."""
    left = []
    for chunk in chunks:
        if journal and not with_luck and (scores := journal.scores(chunk)) is not None:
            tally.add(chunk, Outcome(scores))
        else:
            left.append(chunk)
    jobs, jobs_done = itertools.tee(
        Job(chunk, journal is not None, with_luck, journal.records(chunk) if journal else ())
        for chunk in left
        if tally.needs(chunk)
    )
    total, to_do = (sum(len(chunk.matches) for chunk in some) for some in (chunks, left))
    with (
        progress_bar("matches", total, total - to_do, progress) as advance,
        contextlib.closing(play(jobs)) as outcomes,
    ):
        for outcome, job in zip(outcomes, jobs_done, strict=True):
            if not tally.needs(job.chunk):
                continue
            if isinstance(outcome, AgentError):
                raise outcome
            if journal and not job.stored:
                journal.add(job.chunk, outcome)
            tally.add(job.chunk, outcome)
            if not tally.is_open:
                break
            if progress:
                advance(len(job.chunk.matches), tally.standing(job.chunk.seating))
    if journal:
        journal.finish()
