"""A run's folder: choosing it, claiming it, and the names of its files."""

import contextlib
import itertools
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from hanafuda_agents.networks.run_checkpoints import LATEST
from hanafuda_env.support.errors import HanafudaError, brief, shell_word
from hanafuda_env.support.files import PathLike, as_path, explained, is_file, write_atomically
from hanafuda_training.config.loading import CONFIG_NAME, find_config, load_config
from hanafuda_training.config.schema import Config
from hanafuda_training.run.curves import LOGS

MACHINE_KEYS = "format", "device", "precision", "threads", "checkpoint_every"
# Keys that a resumed run may change. The others shape what the snapshot holds or has learnt.
MAY_CHANGE = *MACHINE_KEYS, "steps", "cpu_seconds", "keep_every", "evaluation"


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
    def best(self) -> Path:
        return self.path / "best.safetensors"

    @property
    def snapshot(self) -> Path:
        return self.path / "resume.safetensors"

    @property
    def results(self) -> Path:
        return self.path / "results.json"

    @property
    def resume_command(self) -> str:
        return f"hanafuda train {shell_word(self.path)} --resume"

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

    def claim(self) -> "RunFolder":
        return self

    def write_config(self, config: Config) -> None:
        write_atomically(self.config, tomli_w.dumps(config.model_dump(mode="json")).encode())
        with explained("write", self.path):
            for draft in self.path.rglob(".*.safetensors.*.tmp"):  # left by a kill in mid-write
                draft.unlink()


@dataclass(frozen=True)
class NewFolder:
    """One that gets its number only when the run is about to write, so that a refused run leaves nothing."""

    name: str

    def claim(self) -> RunFolder:
        return RunFolder(claim_numbered_folder(self.name))


def choose_folder(source: object, out: PathLike | None, resume: bool) -> RunFolder | NewFolder:
    if out is not None:
        return RunFolder(as_path(out))
    name = "run"
    if not isinstance(source, Mapping):
        path = find_config(source)
        in_run = path.name == CONFIG_NAME and any(path.parent.glob(LOGS))
        if resume and (in_run or is_file(RunFolder(path.parent).snapshot)):
            return RunFolder(path.parent)
        name = path.resolve().parent.name if in_run else path.stem
    return RunFolder(last_numbered_folder(name)) if resume else NewFolder(name)


def _numbered_folders(name: str) -> Iterator[Path]:
    return (Path("runs", name if number == 1 else f"{name}-{number}") for number in itertools.count(1))


def last_numbered_folder(name: str) -> Path:
    """The last of runs/NAME, runs/NAME-2, ... that is in use, or else the first."""
    return [Path("runs", name), *itertools.takewhile(os.path.lexists, _numbered_folders(name))][-1]


def claim_numbered_folder(name: str) -> Path:
    """Make the first of them that is free. Of processes that try at once, only one can make a folder."""
    with explained("make", Path("runs")):
        Path("runs").mkdir(exist_ok=True)
    folders = _numbered_folders(name)
    while True:
        with explained("make", folder := next(folders)), contextlib.suppress(FileExistsError):
            folder.mkdir()
            return folder
