"""Running code on an earlier commit, which is taken from the clone's git history."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT, RELEASE = Path(__file__).parents[1], "b7d90cb"


def unpack(commit: str, folder: Path) -> Path:
    archive, tree = folder / "earlier.tar", folder / "earlier"
    subprocess.run(["git", "archive", "--output", archive, commit], cwd=ROOT, check=True)
    shutil.unpack_archive(archive, tree)
    return tree


def start(tree: Path, cache: Path, *arguments: str) -> subprocess.Popen[str]:
    """Python with that tree's packages, and its three standard streams as pipes."""
    path = os.pathsep.join(str(tree / folder) for folder in (".", "agents", "training", "app"))
    environment = os.environ | {"PYTHONPATH": path, "NUMBA_CACHE_DIR": str(cache), "PYTHONUNBUFFERED": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command, pipe = [sys.executable, *arguments], subprocess.PIPE
    return subprocess.Popen(
        command, cwd=tree, env=environment, text=True, stdin=pipe, stdout=pipe, stderr=pipe
    )


def answer(process: subprocess.Popen[str], line: str) -> float:
    """The number that a started program prints for a line of input."""
    assert process.stdin and process.stdout
    print(line, file=process.stdin, flush=True)
    if not (printed := process.stdout.readline()):
        raise subprocess.SubprocessError(process.communicate()[1])
    return float(printed)
