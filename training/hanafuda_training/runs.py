"""`train`, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hanafuda_agents.tournament.results import Pair
from hanafuda_env.errors import flag
from hanafuda_env.files import PathLike
from hanafuda_training.folders import choose_folder
from hanafuda_training.sources import load_config


@dataclass(frozen=True)
class Run:
    folder: Path
    checkpoint: Path
    steps: int
    pairs: list[Pair]  # the closing matches


def train(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    overrides: Mapping[str, Any] | None = None,
    resume: bool = False,
    *,
    progress: bool = True,
) -> Run:
    """Train by a config: a TOML file, a bundled name such as "quick", a run's folder, or a dict.

    `overrides` has dotted keys, as in {"ppo.clip": 0.1}. `out` must be new or empty, unless `resume`.
    """
    resolved = load_config(config, overrides)
    folder = choose_folder(config, out, flag("resume", resume))
    folder.check(resolved, resume)

    from hanafuda_training.loop import run  # torch takes seconds to import, so bad input is refused first

    return Run(folder.path, folder.latest, *run(resolved, folder, resume, progress))
