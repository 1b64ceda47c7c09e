"""The training loop: update, log, evaluate, checkpoint."""

import contextlib
import math
import sys
import time
import warnings
from collections.abc import Callable

from hanafuda_agents import Agent
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice, printable, shell_word
from hanafuda_env.support.files import FileInUseError, exclusive, explained, is_file
from hanafuda_training.config.schema import Config
from hanafuda_training.learners.base import Learner, make_learner
from hanafuda_training.learners.snapshots import load_snapshot, save_snapshot
from hanafuda_training.openmp import torch_threads
from hanafuda_training.rollouts.memory import lack_of_memory_explained
from hanafuda_training.run.curves import CurveWriter
from hanafuda_training.run.evaluation import evaluate, exact_measure, load_opponents
from hanafuda_training.run.folder import NewFolder, RunFolder
from hanafuda_training.run.result import Results, Run
from hanafuda_training.run.signals import stop_requests


def train_to_end(
    config: Config, place: RunFolder | NewFolder, resume: bool, progress: bool, cluster: Cluster | None
) -> Run:
    """Train to the config's end, and play the closing matches."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(lack_of_memory_explained())
        stack.enter_context(torch_threads(config.threads))
        learner = make_learner(config, resume and isinstance(place, RunFolder) and is_file(place.snapshot))
        stack.callback(learner.close)
        learner.cluster, evaluation = cluster, config.evaluation
        opponents = load_opponents([*evaluation.opponents, *evaluation.final_opponents], learner)
        folder = place.claim()
        stack.enter_context(exclusive(folder.config))
        folder.check(config, resume)  # again, now that no other run can be starting here
        if resume and is_file(folder.snapshot):
            load_snapshot(learner, folder.snapshot)
        if not config.cpu_seconds and learner.steps >= config.steps + learner.steps_per_update:
            raise HanafudaError(f"Cannot resume: steps is {config.steps:,}, but {learner.steps:,} are done.")
        folder.write_config(config)
        if progress:
            unit, total, done = _run_length(learner)
            start = f"Resuming at {done:,} of" if learner.steps else "Training for"
            where = printable(shell_word(folder.path))
            print(f"{start} {total:,} {unit}. Curves: tensorboard --logdir {where}", file=sys.stderr)
        writer = CurveWriter(folder.path, first_step=learner.steps + 1)
        stack.callback(writer.flush)
        measure = exact_measure(learner, progress)
        _update_until_done(learner, folder, opponents, measure, writer, progress)
        pairs = [
            evaluate(learner, opponents[name], evaluation.final_matches, "final", progress)
            for name in evaluation.final_opponents
        ]
        held_out, exploitability = learner.held_out(), measure() if measure else None
        Results(learner.steps, pairs, held_out, exploitability).write(folder.results)
    return Run(folder.path, folder.latest, learner.steps, pairs, held_out, config, exploitability)


def _run_length(learner: Learner) -> tuple[str, int, int]:
    """The run's unit, its length, and how much of that is done."""
    if seconds := learner.config.cpu_seconds:
        return "CPU seconds", math.ceil(seconds), int(learner.cpu_seconds)
    return "decisions", learner.config.steps, learner.steps


def _update_until_done(
    learner: Learner,
    folder: RunFolder,
    opponents: dict[str, Agent],
    measure: Callable[[], float] | None,
    writer: CurveWriter,
    progress: bool,
) -> None:
    config = learner.config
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
            scalars = learner.update()
            scalars["charts/SPS"] = speed = learner.steps_per_update / (time.perf_counter() - start)
            finished = learner.progress >= 1
            if config.evaluation.every and (learner.just_passed(config.evaluation.every) or finished):
                for name in config.evaluation.opponents:
                    pair = evaluate(learner, opponents[name], config.evaluation.matches, "curves")
                    scalars |= {f"win_rate/{name}": pair.win_rate, f"margin/{name}": pair.margin}
                    last_evaluation = f", wins {pair.win_rate:.0%} of {pair.matches} against {name}"
                if measure:
                    scalars["charts/exploitability"] = measure()
                    last_evaluation = f", exploitability {measure():.3g}"
            writer.add(scalars, learner.steps)
            if learner.just_passed(config.checkpoint_every):
                try:
                    _save(learner, folder, writer)
                except FileInUseError as error:
                    warnings.warn(f"{error} Training goes on.", HanafudaNotice, stacklevel=1)
            advance(_run_length(learner)[2] - done, f"{speed:,.0f}/s{last_evaluation}")
        _save(learner, folder, writer)
    if stop:
        raise KeyboardInterrupt(f"Saved at {learner.steps:,} decisions. To go on: {folder.resume_command}")


def _save(learner: Learner, folder: RunFolder, writer: CurveWriter) -> None:
    writer.flush()  # first: a resumed run does not log again what came before its snapshot
    save_snapshot(learner, folder.snapshot)
    learner.save_checkpoint(folder.latest)
