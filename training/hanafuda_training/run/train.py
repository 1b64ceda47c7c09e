"""`train`: from a config to a finished run."""

from collections.abc import Mapping
from typing import Any

from hanafuda_agents.jobs.cluster import connected
from hanafuda_env.support.errors import HanafudaError, flag
from hanafuda_env.support.files import PathLike
from hanafuda_training.config.loading import load_config
from hanafuda_training.run.folder import RunFolder, choose_folder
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
    `cluster` is the address of a Ray cluster, on which the rollouts are then played.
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
        # Here, since torch takes seconds to import, and bad input should be refused first.
        from hanafuda_training.run.loop import train_to_end

        return train_to_end(resolved, folder, resume, progress, workers)
