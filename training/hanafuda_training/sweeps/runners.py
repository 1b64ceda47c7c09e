"""Doing a sweep's runs: side by side on this machine, or on a cluster."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.networks.run_checkpoints import CHECKPOINTS
from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.files import explained, write_atomically
from hanafuda_training.run.folder import RunFolder

POLL_SECONDS = 0.05

Outcomes = Generator[tuple[int, str | None], None, None]  # each job's number and any error, as they end
Files = dict[str, bytes]


@dataclass(frozen=True)
class Job:
    config: dict[str, Any]
    folder: Path


class _RunProcess:
    _popen: Any

    def __init__(self, job: Job, working_folder: Path) -> None:
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-m", "hanafuda_training.sweeps.run_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=working_folder,
            # Ctrl-C is for the sweep, which then stops its runs. Windows ignores the first of these.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        with contextlib.suppress(OSError):  # it has died, as `finish` tells
            self._popen.stdin.write(
                json.dumps({"config": job.config, "folder": str(job.folder)}).encode() + b"\n"
            )
            self._popen.stdin.flush()

    @property
    def has_ended(self) -> bool:
        return self._popen.poll() is not None

    def stop(self) -> None:
        with contextlib.suppress(OSError):
            self._popen.stdin.close()

    def finish(self) -> str | None:
        """Wait for its end, and give any error."""
        with self._popen.stdout as output:
            message, status = output.read().decode(errors="replace"), self._popen.wait()
        self.stop()
        return (message or f"Its process died, with status {status}.") if status else None


def run_locally(jobs: Sequence[Job], at_once: int) -> Outcomes:
    waiting = list(enumerate(jobs))[::-1]
    running: dict[int, _RunProcess] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                number, job = waiting.pop()
                running[number] = _RunProcess(job, Path.cwd())
            time.sleep(POLL_SECONDS)
            for number in [number for number, process in running.items() if process.has_ended]:
                yield number, running.pop(number).finish()
    finally:
        for process in running.values():
            process.stop()
        for process in running.values():
            process.finish()


def _read_files(folder: Path) -> Files:
    with explained("read", folder):
        paths = [*folder.glob("[!.]*"), *folder.glob(f"{CHECKPOINTS}/[!.]*")]
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()}


def _write_files(folder: Path, files: Files) -> None:
    """In the order in which a run makes them, so that an interruption leaves one that can go on."""
    run = RunFolder(folder)
    order = {run.config.name: -1, run.latest.name: 1, run.results.name: 2}
    for name in sorted(files, key=lambda name: order.get(name, 0)):
        inside = folder / CHECKPOINTS if name.startswith(f"{CHECKPOINTS}/") else folder
        write_atomically(inside / Path(name).name, files[name])


def _run_on_worker(working_folder: Path, job: tuple[dict[str, Any], Files]) -> tuple[str | None, Files]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "run")
        _write_files(folder, job[1])
        error = _RunProcess(
            Job(job[0], folder), working_folder if working_folder.is_dir() else Path(scratch)
        ).finish()
        return error, _read_files(folder)


def run_on_cluster(
    cluster: Cluster, jobs: Sequence[Job], at_once: int, cpus: int, with_gpu: Set[int]
) -> Outcomes:
    """A run's files travel with it, so the machines need share no disk."""
    packed = ((job.config, _read_files(job.folder)) for job in jobs)
    results = cluster.each(_run_on_worker, Path.cwd(), packed, at_once, cpus, with_gpu)
    with contextlib.closing(results):
        for number, result in results:
            error, files = (str(result), {}) if isinstance(result, HanafudaError) else result
            _write_files(jobs[number].folder, files)
            yield number, error
