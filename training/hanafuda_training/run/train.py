"""`train`, and what it returns."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from hanafuda_agents.analysis.agreement import Agreement
from hanafuda_agents.jobs.cluster import connected
from hanafuda_agents.tournament.rows import Pair
from hanafuda_env.support.errors import HanafudaError, flag
from hanafuda_env.support.files import PathLike, write_atomically
from hanafuda_training.config.loading import load_config
from hanafuda_training.config.schema import Config
from hanafuda_training.run.folder import choose_folder

RESULTS_FORMAT = 1


@dataclass(frozen=True)
class Run:
    folder: Path
    checkpoint: Path
    steps: int
    pairs: list[Pair]  # the closing matches
    held_out: dict[str, Agreement]  # of a clone, by kind of decision
    _config: Config = field(repr=False)

    @property
    def config(self) -> Config:
        return self._config

    @property
    def agent(self) -> str:
        """The name by which the checkpoint loads, with the user's network if it has one."""
        network = self._config.network
        return f"{self.checkpoint}" + ("" if network.shape else f",network={network.kind}")

    def _write(self, path: Path) -> None:
        results = {
            "format": RESULTS_FORMAT,
            "steps": self.steps,
            "pairs": [asdict(one) for one in self.pairs],
        }
        if self.held_out:
            results["held_out"] = {kind: asdict(one) for kind, one in self.held_out.items()}
        write_atomically(path, json.dumps(results, indent=2).encode() + b"\n")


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
    folder.check(resolved, resume)
    if cluster is not None and resolved.learner == "bc":
        raise HanafudaError("The bc learner plays no rollouts, so it has no work for a cluster.")
    if cluster is not None and resolved.device != "cpu":
        raise HanafudaError('A cluster plays on its CPUs, so it needs device = "cpu".')
    with connected(cluster) as workers:
        from hanafuda_training.run.loop import (
            run,  # torch takes seconds to import, so bad input is refused first
        )

        return run(resolved, folder, resume, progress, workers)
