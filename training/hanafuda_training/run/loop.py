"""The training loop: update, log, evaluate, checkpoint."""

import contextlib
import math
import sys
import time
import warnings
from collections.abc import Iterator

from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_agents.networks.run_checkpoints import checkpoint_path
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice, printable, shell_word
from hanafuda_env.support.files import FileInUseError, exclusive, explained, is_file
from hanafuda_training.config.schema import Config
from hanafuda_training.learners.base import Learner, make_learner
from hanafuda_training.learners.hooks import HookError
from hanafuda_training.learners.snapshots import copy_to_other_ranks, load_snapshot, save_snapshot
from hanafuda_training.openmp import torch_threads
from hanafuda_training.ranks import RankLost, Ranks
from hanafuda_training.rollouts.memory import lack_of_memory_explained
from hanafuda_training.run.best import BestCheckpoint
from hanafuda_training.run.curves import CurveWriter
from hanafuda_training.run.evaluation import EXPLOITABILITY, Evaluator
from hanafuda_training.run.folder import NewFolder, RunFolder
from hanafuda_training.run.result import Results, Run
from hanafuda_training.run.signals import stop_requests


def train_to_end(
    config: Config,
    place: RunFolder | NewFolder,
    resume: bool,
    progress: bool,
    cluster: Cluster | None,
    ranks: Ranks | None = None,
) -> Run:
    """Train to the config's end, and play the closing matches. This process is rank 0."""
    ranks = ranks or Ranks()
    ranks.exchange(config)
    with contextlib.ExitStack() as stack:
        stack.enter_context(lack_of_memory_explained())
        stack.enter_context(torch_threads(config.threads))
        learner = make_learner(
            config, resume and isinstance(place, RunFolder) and is_file(place.snapshot), ranks
        )
        stack.callback(learner.close)
        learner.cluster, evaluator = cluster, Evaluator(learner, progress)
        folder = place.claim()
        stack.enter_context(exclusive(folder.config))
        folder.check(config, resume)  # again, now that no other run can be starting here
        if resume and is_file(folder.snapshot):
            load_snapshot(learner, folder.snapshot)
        else:
            copy_to_other_ranks(learner)
        if not config.cpu_seconds and learner.steps >= config.steps + learner.steps_per_update:
            raise HanafudaError(f"Cannot resume: steps is {config.steps:,}, but {learner.steps:,} are done.")
        folder.write_config(config)
        if progress:
            unit, total, done = _run_length(learner)
            start = f"Resuming at {done:,} of" if learner.steps else "Training for"
            where = printable(shell_word(folder.path))
            unit += f" on {ranks.size} ranks" * (ranks.size > 1)
            print(f"{start} {total:,} {unit}. Curves: tensorboard --logdir {where}", file=sys.stderr)
        writer = CurveWriter(folder.path, first_step=learner.steps + 1)
        stack.callback(writer.flush)
        try:
            last = _update_until_done(learner, folder, evaluator, writer, progress)
        except HookError as error:
            raise HookError(f"{error} Once it is mended: {folder.resume_command}") from error.__cause__
        except RankLost as error:
            raise RankLost(f"{error} To go on: {folder.resume_command}", folder.path) from None
        pairs, held_out = evaluator.closing_matches(learner.network), learner.held_out()
        exploitability = last.get(EXPLOITABILITY) or evaluator.exploitability(learner.network)
        Results(learner.steps, pairs, held_out, exploitability).write(folder.results)
    return Run(folder.path, folder.latest, learner.steps, pairs, held_out, config, exploitability)


def _run_length(learner: Learner) -> tuple[str, int, int]:
    """The run's unit, its length, and how much of that is done."""
    if seconds := learner.config.cpu_seconds:
        return "CPU seconds", math.ceil(seconds), int(learner.cpu_seconds)
    return "decisions", learner.config.steps, learner.steps


def _update_until_done(
    learner: Learner, folder: RunFolder, evaluator: Evaluator, writer: CurveWriter, progress: bool
) -> dict[str, float]:
    """Returns the last update's numbers, by TensorBoard tag."""
    config, best = learner.config, BestCheckpoint(folder.best, learner, evaluator.for_curves)
    scalars: dict[str, float] = {}
    last_evaluation = ""
    if learner.progress < 1:  # any results are of weights that are about to change
        with explained("remove", folder.results):
            folder.results.unlink(missing_ok=True)
    with (
        progress_bar(*_run_length(learner), progress) as advance,
        stop_requests() as stop,
    ):
        while learner.progress < 1 and not stop:
            start, done = time.perf_counter(), _run_length(learner)[2]
            scalars = learner.on_all_ranks(type(learner).update)
            scalars["charts/SPS"] = speed = learner.steps_per_update / (time.perf_counter() - start)
            if _is_due(learner, config.keep_every):
                with _unless_in_use():
                    learner.save_checkpoint(checkpoint_path(folder.path, learner.steps))
            if _is_due(learner, config.evaluation.every) and (found := evaluator.for_curves(learner.network)):
                scalars, last_evaluation = scalars | found, f", {evaluator.in_words(found)}"
                with _unless_in_use():
                    best.offer(found)
            writer.add(scalars, learner.steps)
            if learner.just_passed(config.checkpoint_every):
                with _unless_in_use():
                    _save(learner, folder, writer)
            advance(_run_length(learner)[2] - done, f"{speed:,.0f}/s{last_evaluation}")
        _save(learner, folder, writer)
    if stop:
        raise KeyboardInterrupt(f"Saved at {learner.steps:,} decisions. To go on: {folder.resume_command}")
    return scalars


def _is_due(learner: Learner, every: int) -> bool:
    """At this interval and at the run's end, or never for 0."""
    return every > 0 and (learner.just_passed(every) or learner.progress >= 1)


@contextlib.contextmanager
def _unless_in_use() -> Iterator[None]:
    try:
        yield
    except FileInUseError as error:
        warnings.warn(f"{error} Training goes on.", HanafudaNotice, stacklevel=1)


def _save(learner: Learner, folder: RunFolder, writer: CurveWriter) -> None:
    writer.flush()  # first: a resumed run does not log again what came before its snapshot
    save_snapshot(learner, folder.snapshot)
    learner.save_checkpoint(folder.latest)
