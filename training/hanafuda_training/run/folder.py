"""A run's folder: choosing it, claiming it, and the names of its files."""

import itertools
import os
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from hanafuda_agents.loading import LATEST
from hanafuda_env.support.errors import HanafudaError, brief
from hanafuda_env.support.files import PathLike, as_path, explained, is_file, write_atomically
from hanafuda_training.config.loading import CONFIG_NAME, find_config, load_config
from hanafuda_training.config.schema import Config
from hanafuda_training.run.curves import LOGS

MACHINE_KEYS = "format", "device", "precision", "threads", "checkpoint_every"
# Keys that a resumed run may change. The others shape what the snapshot holds or has learnt.
MAY_CHANGE = *MACHINE_KEYS, "steps", "cpu_seconds", "evaluation"


def is_used(folder: Path) -> bool:
    with explained("use", folder):
        return folder.exists() and any(not one.name.endswith(".lock") for one in folder.iterdir())


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def config(self) -> Path:
        return self.path / CONFIG_NAME

    @property
    def latest(self) -> Path:
        return self.path / LATEST

    @property
    def snapshot(self) -> Path:
        return self.path / "resume.safetensors"

    @property
    def results(self) -> Path:
        return self.path / "results.json"

    @property
    def resume_command(self) -> str:
        return f"hanafuda train {shlex.quote(str(self.path))} --resume"

    def check(self, config: Config, resume: bool) -> None:
        """Refuse to overwrite anything, or to resume one run with another's config."""
        used = is_used(self.path)
        if not resume:
            if used:
                advice = "Add --resume to go on with its run, or name" if is_file(self.config) else "Name"
                raise HanafudaError(f"{self.path} is not empty. {advice} another folder with --out.")
            return
        if not is_file(self.config):
            raise HanafudaError(f"There is no run to resume in {self.path}: it has no {CONFIG_NAME}.")
        if is_file(self.latest) and not is_file(self.snapshot):
            raise HanafudaError(f"Cannot resume: {self.snapshot} is missing.")
        before = load_config(self.config).flat()
        for key, value in config.flat().items():
            if value != before[key] and key.partition(".")[0] not in MAY_CHANGE:
                raise HanafudaError(
                    f"Cannot resume: {key} was {brief(before[key])} and is now {brief(value)}. "
                    f"To go on as before: {self.resume_command}"
                )

    def write_config(self, config: Config) -> None:
        write_atomically(self.config, tomli_w.dumps(config.model_dump(mode="json")).encode())
        with explained("write", self.path):
            for draft in self.path.glob(".*.safetensors.*.tmp"):  # left by a kill in mid-write
                draft.unlink()


def choose_folder(source: object, out: PathLike | None, resume: bool) -> RunFolder:
    if out is not None:
        return RunFolder(as_path(out))
    name = "run"
    if not isinstance(source, Mapping):
        path = find_config(source)
        in_run = path.name == CONFIG_NAME and any(path.parent.glob(LOGS))
        if resume and (in_run or is_file(RunFolder(path.parent).snapshot)):
            return RunFolder(path.parent)
        name = path.resolve().parent.name if in_run else path.stem
    return RunFolder(numbered_folder(name, resume))


def numbered_folder(name: str, resume: bool) -> Path:
    """The first free one of runs/NAME, runs/NAME-2, ...; to resume, the last one in use."""
    last = Path("runs", name)
    for number in itertools.count(1):
        folder = Path("runs", name if number == 1 else f"{name}-{number}")
        if not os.path.lexists(folder):
            break
        last = folder
    return last if resume else folder
