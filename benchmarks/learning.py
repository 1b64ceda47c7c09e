"""`hanafuda train quick` for three seeds, timed and played against easy: python benchmarks/learning.py

It takes about a quarter of an hour on two cores, and exits with 1 if a bar is missed.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from bars import Bar, children_peak_gib, report, win_rate

import hanafuda_agents

SEEDS = (0, 1, 2)  # neither these nor the arena's were used for tuning
ARENA_SEED = 20261226
MATCHES = 10_000


def measure() -> Iterator[Bar]:
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            command = [
                sys.executable,
                "-m",
                "hanafuda_app",
                "train",
                "quick",
                "--out",
                folder,
                "--set",
                f"seed={seed}",
            ]
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            yield Bar(f"seed {seed}: the whole command, s", time.perf_counter() - start, at_most=300)
            pair = hanafuda_agents.arena([folder, "easy"], matches=MATCHES, seed=ARENA_SEED, workers=1).pairs[
                0
            ]
        yield Bar(
            f"seed {seed}: low end against easy, %", 100 * pair.win_rate_low, at_least=50, note=win_rate(pair)
        )
    yield Bar("peak memory, GiB", children_peak_gib(), at_most=2)


if __name__ == "__main__":
    report(measure())
