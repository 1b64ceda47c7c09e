"""`train`: from a config to a finished run."""

import contextlib
import os
import warnings
from collections.abc import Mapping
from typing import Any

from hanafuda_agents.jobs.cluster import RETRIES, Cluster, connected
from hanafuda_env.core.narrator import joined
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice, flag
from hanafuda_env.support.files import PathLike, as_path, is_file
from hanafuda_training.config.learners import LEARNERS, ReturnSettings
from hanafuda_training.config.loading import load_config
from hanafuda_training.config.opponents import PAST, SELF
from hanafuda_training.config.schema import Config
from hanafuda_training.run.folder import NewFolder, RunFolder, choose_folder
from hanafuda_training.run.result import Run


def train(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    *,
    progress: bool = True,
    cluster: str | None = None,
) -> Run:
    """Train by a config: a TOML file, a bundled name such as "quick", a run's folder, or a dict.

    `overrides` has dotted keys, as in {"ppo.clip": 0.1}. `out` must be new or empty, unless `resume`.
    `cluster` is the address of a Ray cluster, which then shares the work.
    """
    resolved = load_config(config, overrides)
    folder = choose_folder(config, out, flag("resume", resume))
    if isinstance(folder, RunFolder):
        folder.check(resolved, resume)
    if cluster is not None and not resolved.learner_kind.plays_rollouts:
        raise HanafudaError(
            f"The {resolved.learner} learner plays no rollouts, so it has no work for a cluster."
        )
    if cluster is not None and resolved.device != "cpu":
        raise HanafudaError('A cluster plays on its CPUs, so it needs device = "cpu".')
    with connected(cluster) as workers:
        if workers and _suits_ranks(resolved):
            return _train_on_ray_ranks(resolved, folder, resume, progress, workers)
        # Here, since torch takes seconds to import, and bad input should be refused first.
        from hanafuda_training.run.loop import train_to_end

        return train_to_end(resolved, folder, resume, progress, workers)


def _suits_ranks(config: Config) -> bool:
    """An opponent may be a file that only this machine has. Remote rollouts take it along."""
    others = config.opponent or any(one.agent not in (SELF, PAST) for one in config.opponents)
    return config.learner_kind.has_ranks and not others


def _train_on_ray_ranks(
    config: Config, folder: RunFolder | NewFolder, resume: bool, progress: bool, cluster: Cluster
) -> Run:
    """After a lost rank it resumes, with the CPUs that are left."""
    from hanafuda_training.ranks import RankLost
    from hanafuda_training.run.followers import MIN_ROWS, ray_ranks
    from hanafuda_training.run.loop import train_to_end

    settings, losses = config.section(ReturnSettings), 0
    while True:
        try:
            with ray_ranks(
                cluster, config, max(1, min(settings.num_envs, settings.minibatch // MIN_ROWS))
            ) as ranks:
                return train_to_end(config, folder, resume, progress, None, ranks)
        except RankLost as error:
            if (losses := losses + 1) > RETRIES:
                raise
            warnings.warn("A rank was lost. Going on from the last snapshot.", HanafudaNotice, stacklevel=3)
            if error.folder:
                folder, resume = RunFolder(error.folder), True


def is_under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def train_under_torchrun(
    config: PathLike, out: PathLike | None, overrides: Mapping[str, Any], resume: bool
) -> Run | None:
    """One rank's part of `train`. Only rank 0 gets the run. After a restart it resumes what `out` holds."""
    from hanafuda_training.run.followers import follow, torchrun_ranks
    from hanafuda_training.run.loop import train_to_end

    with contextlib.closing(torchrun_ranks()) as ranks:
        if ranks.rank:
            follow(ranks)
            return None
        resolved = load_config(config, overrides)
        if ranks.size > 1 and not resolved.learner_kind.has_ranks:
            able = joined([name for name, kind in LEARNERS.items() if kind.has_ranks], "and")
            raise HanafudaError(
                f"The {resolved.learner} learner trains in one process. Ranks are for {able}."
            )
        if ranks.size > 1 and (envs := resolved.section(ReturnSettings).num_envs) < ranks.size:
            raise HanafudaError(f"{ranks.size} ranks need as many environments, but num_envs is {envs}.")
        if out is not None and int(os.environ["TORCHELASTIC_RESTART_COUNT"]):
            resume |= is_file(RunFolder(as_path(out)).config)
        if isinstance(folder := choose_folder(config, out, resume), RunFolder):
            folder.check(resolved, resume)
        return train_to_end(resolved, folder, resume, True, None, ranks)
