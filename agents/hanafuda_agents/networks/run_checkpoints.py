"""The checkpoints that a run has kept, as RUN/checkpoints/STEPS.safetensors, in agents' names."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.files import explained, is_file

LATEST, CHECKPOINTS = "latest.safetensors", "checkpoints"

_FOLDER = re.compile(rf"((?:.*[/\\])?{CHECKPOINTS})[/\\]?(,.*)?", re.DOTALL)
_FILE = re.compile(rf"(.*[/\\])?{CHECKPOINTS}[/\\]([0-9]{{1,15}})\.safetensors(,.*)?", re.DOTALL)


class RunCheckpoint(NamedTuple):
    run: str  # its folder as it was named, with the agent's options
    steps: int

    @property
    def short_name(self) -> str:
        folder, comma, options = self.run.partition(",")
        return f"{PureWindowsPath(folder).name} {self.steps:,}{comma}{options}".strip()


def checkpoint_path(run: Path, steps: int) -> Path:
    return run / CHECKPOINTS / f"{steps}.safetensors"


def run_checkpoint(name: str) -> RunCheckpoint | None:
    """From an agent's name, which may be of another machine. None if it is no such checkpoint."""
    found = _FILE.fullmatch(name)
    return found and RunCheckpoint((found[1] or "").rstrip("/\\") + (found[3] or ""), int(found[2]))


def with_checkpoints(agents: Iterable[Any]) -> Iterator[Any]:
    """The agents, with each run's `checkpoints` folder replaced by its files in the order of their steps."""
    for agent in agents:
        found = _FOLDER.fullmatch(os.fspath(agent)) if isinstance(agent, str | os.PathLike) else None
        if not found or is_file(found[1]) or is_file(f"{found[1]}/{LATEST}"):
            yield agent
            continue
        with explained("read", folder := Path(found[1])):
            names = [f"{path}{found[2] or ''}" for path in folder.glob("*.safetensors")]
        by_steps = sorted((kept.steps, name) for name in names if (kept := run_checkpoint(name)))
        if not by_steps:
            raise HanafudaError(f"There are no checkpoints in {folder}. A run keeps them with keep_every.")
        yield from (name for _, name in by_steps)
