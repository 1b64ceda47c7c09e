"""`train quick` on two cores, alone and beside one busy process: python benchmarks/busy.py

It needs Linux, takes about three minutes, and exits with 1 if a bar is missed. To try another way for
OpenMP's threads to wait, set its variables.
"""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bars import Bar, report

from hanafuda_training.openmp import SHORT_WAITS
from hanafuda_training.run.curves import read_curves

STEPS = 650_000
SPINNING = {"GOMP_SPINCOUNT": "300000", "KMP_BLOCKTIME": "200"}  # OpenMP's own defaults
COMMAND = "-m", "hanafuda_app"
TORCH_FIRST = "-c", "import torch, hanafuda_app.cli; hanafuda_app.cli.main()"


def speed(program: tuple[str, str], waits: dict[str, str]) -> float:
    """Decisions a second, without the first update, which may have to compile."""
    others = {name: value for name, value in os.environ.items() if name not in SHORT_WAITS}
    settings = f"steps={STEPS}", "evaluation.every=0", "evaluation.final_matches=2"
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, *program, "train", "quick", "--out", folder]
        command += [f"--set={one}" for one in settings]
        subprocess.run(command, env=others | waits, check=True, capture_output=True)
        return statistics.harmonic_mean(list(read_curves(Path(folder))["charts/SPS"].values())[1:])


@contextlib.contextmanager
def busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def measure() -> Iterator[Bar]:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    # Importing the trainer has set its own variables here. The runs must do that for themselves.
    waits = {name: os.environ[name] for name in SHORT_WAITS if name in os.environ}
    waits = {} if waits == SHORT_WAITS else waits

    spinning = speed(COMMAND, SPINNING)
    yield Bar("alone, with spinning threads, decisions/s", spinning)
    alone = speed(COMMAND, waits)
    yield Bar("alone, % of that", 100 * alone / spinning, at_least=90, note=f"{alone:,.0f}/s")
    with busy_process():
        for name, program in ("beside a busy process", COMMAND), ("  with torch imported first", TORCH_FIRST):
            beside = speed(program, waits)
            yield Bar(f"{name}, % of alone", 100 * beside / alone, at_least=45, note=f"{beside:,.0f}/s")


if __name__ == "__main__":
    report(measure())
