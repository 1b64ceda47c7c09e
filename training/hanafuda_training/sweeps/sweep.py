"""`sweep`: from a plan to its runs and their summary."""

import contextlib
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hanafuda_agents.jobs.cluster import Cluster, connected
from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_agents.tournament.arena import MAX_WORKERS, count_cores
from hanafuda_agents.tournament.plots import save_figure
from hanafuda_env.support.errors import HanafudaError, brief, flag, printable, shell_word, whole
from hanafuda_env.support.files import PathLike, as_path, exclusive, explained, is_file
from hanafuda_training.config.loading import load_config
from hanafuda_training.config.schema import Config
from hanafuda_training.run.curves import LOGS, read_curves
from hanafuda_training.run.folder import (
    MACHINE_KEYS,
    RunFolder,
    claim_numbered_folder,
    is_used,
    last_numbered_folder,
)
from hanafuda_training.run.result import Results
from hanafuda_training.run.signals import sigterm_interrupts
from hanafuda_training.sweeps.head_to_head import TrainedCell, compare_cells
from hanafuda_training.sweeps.plans import MAX_RUNS, PLAN_NAME, Cell, Plan, make_plan, name_of, read_plan
from hanafuda_training.sweeps.runners import Job, run_locally, run_on_cluster
from hanafuda_training.sweeps.summaries import Failure, Sweep, means_of, write_summary

PLOT_NAME = "summary.png"


def sweep(
    config: PathLike | Mapping[str, Any] | Sequence[PathLike | Mapping[str, Any]],
    out: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    *,
    grid: Mapping[str, Any] | None = None,
    seeds: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = True,
) -> Sweep:
    """Train a config, or each of a list, with every combination of the grid's values and several seeds.

    `grid` has dotted keys, as in {"ppo.clip": [0.1, 0.2]}. `workers` is how many runs go at once. A run
    that fails is among the result's `failures`, and the others finish. The cells then play each other.
    """
    at_once = None if workers is None else whole("workers", workers, 1, MAX_WORKERS)
    plan, folder = _plan_and_folder(config, out, overrides, resume, grid, seeds)
    seeds_of_cells = [_seeds(plan, cell) for cell in plan.cells]
    with contextlib.ExitStack() as stack:
        machines = stack.enter_context(connected(cluster))
        folder = folder or claim_numbered_folder(_default_name(config))
        stack.enter_context(exclusive(folder / PLAN_NAME))
        _check_folder(folder, resume)  # again, now that no other sweep can be starting here
        jobs = {
            (number, seed): _job(cell, folder, seed)
            for number, cell in enumerate(plan.cells)
            for seed in seeds_of_cells[number]
        }
        if resume:
            _check_extends(plan, folder)
        to_do = {key: job for key, job in jobs.items() if not is_file(RunFolder(job.folder).results)}
        plan.save(folder)
        if progress:
            where = printable(shell_word(folder))
            print(
                f"{len(to_do):,} of {len(jobs):,} runs to do. Curves: tensorboard --logdir {where}",
                file=sys.stderr,
            )
        try:
            errors = dict(
                zip(
                    to_do,
                    _run_jobs(list(to_do.values()), len(jobs), at_once, machines, progress),
                    strict=True,
                )
            )
            with sigterm_interrupts():
                return _summarise(
                    plan, folder, jobs, errors, min(at_once or MAX_WORKERS, count_cores()), progress
                )
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f"To go on: {_resume_command(folder)}") from None


def plan_sweep(
    config: Any, out: PathLike | None, overrides: Any, resume: bool, grid: Any, seeds: int | None
) -> list[Path]:
    """Write a sweep's plan and its runs' configs, for a scheduler to train. Returns the unfinished runs."""
    plan, folder = _plan_and_folder(config, out, overrides, resume, grid, seeds)
    if invalid := next((cell for cell in plan.cells if cell.config is None), None):
        raise HanafudaError(f"{invalid.label}: {invalid.error}")
    folder = folder or claim_numbered_folder(_default_name(config))
    with exclusive(folder / PLAN_NAME):
        _check_folder(folder, resume)
        if resume:
            _check_extends(plan, folder)
        plan.save(folder)
        jobs = [_job(cell, folder, seed) for cell in plan.cells for seed in _seeds(plan, cell)]
        for job in jobs:
            if not is_file(RunFolder(job.folder).config):
                RunFolder(job.folder).write_config(load_config(job.config))
    return [job.folder for job in jobs if not is_file(RunFolder(job.folder).results)]


def _default_name(config: Any) -> str:
    return f"sweep-{name_of(config[0] if isinstance(config, list | tuple) else config)}"


def _plan_and_folder(
    config: Any, out: PathLike | None, overrides: Any, resume: bool, grid: Any, seeds: int | None
) -> tuple[Plan, Path | None]:
    """The folder is None if a new one is still to be claimed."""
    sources = list(config) if isinstance(config, list | tuple) else [config]
    whole("The number of configs", len(sources), 1, MAX_RUNS)
    if not isinstance(overrides, Mapping | None):
        raise HanafudaError(f"overrides is a dict of dotted keys and values, not {brief(overrides)}.")
    flag("resume", resume)
    folder: Path | None
    if len(sources) == 1 and not isinstance(sources[0], Mapping) and is_file(as_path(sources[0]) / PLAN_NAME):
        folder = as_path(sources[0])
        if out or overrides or grid:
            raise HanafudaError(f"{folder} is a sweep's folder. To change its grid, name its config again.")
        plan = read_plan(folder)
        plan = Plan(
            seeds=whole("seeds", plan.seeds if seeds is None else seeds, 1, MAX_RUNS // len(plan.cells)),
            cells=plan.cells,
        )
    else:
        plan = make_plan(sources, {} if grid is None else grid, seeds, overrides or {})
        folder = (
            as_path(out)
            if out is not None
            else last_numbered_folder(_default_name(config))
            if resume
            else None
        )
    if folder:
        _check_folder(folder, resume)
    return plan, folder


def _check_folder(folder: Path, resume: bool) -> None:
    planned = is_file(folder / PLAN_NAME)
    if resume and not planned:
        raise HanafudaError(f"There is no sweep to resume in {folder}: it has no {PLAN_NAME}.")
    if not resume and is_used(folder):
        advice = "Add --resume to go on with its sweep, or name" if planned else "Name"
        raise HanafudaError(f"{folder} is not empty. {advice} another folder with --out.")


def _seeds(plan: Plan, cell: Cell) -> range:
    if cell.config is None:
        return range(0)
    first = load_config(cell.config).seed
    return range(first, first + plan.seeds)


def _job(cell: Cell, folder: Path, seed: int) -> Job:
    return Job({**(cell.config or {}), "seed": seed}, folder.absolute() / cell.folder / f"seed-{seed}")


def _check_extends(plan: Plan, folder: Path) -> None:
    """A resumed sweep may grow. It may not drop or change what was begun, as a forgotten flag would."""
    stored, cells = read_plan(folder), {cell.folder: cell.config for cell in plan.cells}
    advice = f"To go on as before: {_resume_command(folder)}"
    if plan.seeds < stored.seeds:
        raise HanafudaError(f"Cannot resume: seeds was {stored.seeds} and is now {plan.seeds}. {advice}")
    for cell in stored.cells:
        if cell.config is None or not is_used(folder / cell.folder):
            continue
        if (config := cells.get(cell.folder)) is None:
            raise HanafudaError(f"Cannot resume: the sweep no longer has the cell {cell.label}. {advice}")
        before = load_config(cell.config).flat()
        for key, value in load_config(config).flat().items():
            if value != before[key] and key not in MACHINE_KEYS:
                raise HanafudaError(
                    f"Cannot resume: {key} was {brief(before[key])} and is now {brief(value)}. {advice}"
                )


def _resume_command(folder: Path) -> str:
    return f"hanafuda sweep {shell_word(folder)} --resume"


def _takes_a_gpu(config: Config, cluster: Cluster) -> bool:
    if config.device == "auto":
        return cluster.has_gpus and not config.learner_kind.cpu_only
    return config.device == "cuda"


def _run_jobs(
    jobs: list[Job], total: int, at_once: int | None, cluster: Cluster | None, progress: bool
) -> list[str | None]:
    errors: list[str | None] = [None] * len(jobs)
    configs = [load_config(job.config) for job in jobs]
    threads = max((config.threads for config in configs), default=1)
    if cluster:
        at_once = at_once or 2 * cluster.cpus
        with_gpu = {number for number, config in enumerate(configs) if _takes_a_gpu(config, cluster)}
        outcomes = run_on_cluster(cluster, jobs, at_once, min(threads, cluster.largest), with_gpu)
    else:
        at_once = at_once or max(1, count_cores() // threads)
        outcomes = run_locally(jobs, at_once)
    with (
        sigterm_interrupts(),  # the sweep waits for its runs to save: its end may end the whole job
        progress_bar("runs", total, total - len(jobs), progress, at_once) as advance,
        contextlib.closing(outcomes),
    ):
        for number, error in outcomes:
            errors[number], name = error, "/".join(jobs[number].folder.parts[-2:])
            if error and progress:
                print(printable(f"{name} failed. {error}"), file=sys.stderr)
            advance(1, name)
    return errors


def _summarise(
    plan: Plan,
    folder: Path,
    jobs: Mapping[tuple[int, int], Job],
    errors: Mapping[tuple[int, int], str | None],
    workers: int,
    progress: bool,
) -> Sweep:
    from hanafuda_training.sweeps.plots import draw

    summary = Sweep(folder, [], [Failure(cell.label, None, cell.error) for cell in plan.cells if cell.error])
    curves: dict[str, list[Any]] = {cell.label: [] for cell in plan.cells}
    trained = []
    for number, cell in enumerate(plan.cells):
        runs, folders = [], {}
        for nth, seed in enumerate(_seeds(plan, cell)):
            run = RunFolder(jobs[number, seed].folder)
            try:
                if error := errors.get((number, seed)):
                    raise HanafudaError(error)
                runs.append(Results.read(run.results))
            except HanafudaError as failure:
                summary.failures.append(Failure(cell.label, seed, str(failure)))
            else:
                if is_file(run.latest):
                    folders[nth] = run.path
                logged = read_curves(run.path) if any(run.path.glob(LOGS)) else {}
                curves[cell.label].append(
                    {tag: one for tag, one in logged.items() if tag.startswith("win_rate/")}
                )
        summary.means.extend(means_of(cell, runs))
        if folders:
            trained.append(TrainedCell(cell.label, load_config(cell.config), folders))
    head_to_head, failures = compare_cells(trained, folder, workers, progress)
    summary.head_to_head.extend(head_to_head)
    summary.failures.extend(failures)
    write_summary(summary)
    if summary.means:
        save_figure(draw(summary.means, curves, head_to_head), folder / PLOT_NAME)
    else:
        with explained("remove", folder / PLOT_NAME):
            (folder / PLOT_NAME).unlink(missing_ok=True)
    return summary
