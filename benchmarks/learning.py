"""Short runs, timed and played against easy and random: python benchmarks/learning.py [PART]...

All of it takes about twenty minutes on two cores, and exits with 1 if a bar is missed.
"""

import functools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bars import Bar, children_peak_gib, report_parts, win_rate

import hanafuda_agents
from hanafuda_env.core.registry import GAMES
from hanafuda_training.config.loading import load_config

ARENA_SEED = 20261226
# The seeds, none used for tuning; the matches a pair; and the bar in seconds.
RUNS = {
    "quick": ((0, 1, 2), 10_000, 300),
    "ppo-minute": ((1, 2), 20_000, 60),
    "td": ((1,), 20_000, 120),
    **{f"quick-{game}": ((1,), 3000, 300) for game in GAMES if game != "koikoi"},
    "quick-hachihachi": ((1,), 12_000, 300),  # skill counts for little, so a lead takes more matches to show
}


def train(config: str, folder: str, *settings: str) -> float:
    """The seconds that the whole command takes."""
    command = [sys.executable, "-m", "hanafuda_app", "train", config, "--out", folder]
    start = time.perf_counter()
    subprocess.run([*command, *(f"--set={one}" for one in settings)], check=True, capture_output=True)
    return time.perf_counter() - start


def measure(config: str, _: Path) -> Iterator[Bar]:
    (seeds, matches, bar), game = RUNS[config], load_config(config).game
    with tempfile.TemporaryDirectory() as folder:
        train(config, folder, "steps=1", "evaluation.final_matches=2")  # so that nothing is left to compile
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            seconds = train(config, folder, f"seed={seed}")
            found = hanafuda_agents.arena(
                [folder, "easy", "random"], game, matches=matches, seed=ARENA_SEED, one_way=True
            )
        yield Bar(f"{config}, seed {seed}: the whole command, s", seconds, at_most=bar)
        for pair in found.pairs[:2]:
            equal = 100 * found.equal_share
            yield Bar(f"its low end against {pair.b}, %", 100 * pair.win_rate_low, equal, note=win_rate(pair))
    yield Bar("peak memory, GiB", children_peak_gib(), at_most=2)


if __name__ == "__main__":
    report_parts(__doc__, {config: functools.partial(measure, config) for config in RUNS})
