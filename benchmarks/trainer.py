"""PPO beside release b7d90cb's, in float32 on two cores: python benchmarks/trainer.py [PART]...

`updates` has both make the updates of that release's `quick` in turns. `quickstart` times what each one's
scripts/quickstart.sh runs after installing, with nothing compiled yet. It exits with 1 if a bar is missed.
"""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bars import Bar, report_parts, win_rate
from earlier import RELEASE, ROOT, answer, start, unpack
from learning import ARENA_SEED

import hanafuda_agents

REPEATS, SEEDS = 15, (0, 1, 2)

# For each line on standard input, the decisions a second of one update, with that many threads.
TIMER = """
import sys, time
from hanafuda_training.ppo import PPOLearner
from hanafuda_training.sources import load_config
import torch

learner = PPOLearner(load_config(sys.argv[1], {"precision": "float32"}))
for line in sys.stdin:
    torch.set_num_threads(int(line))
    steps, began = learner.steps, time.perf_counter()
    learner.update()
    print((learner.steps - steps) / (time.perf_counter() - began))
"""


def updates(_: Path) -> Iterator[Bar]:
    with tempfile.TemporaryDirectory() as folder:
        earlier, cache = unpack(RELEASE, Path(folder)), Path(folder, "cache")
        arguments = "-c", TIMER, str(earlier / "configs" / "quick.toml")
        with start(earlier, cache, *arguments) as old, start(ROOT, cache, *arguments) as new:
            for threads in "1", "2":
                pairs = [(answer(old, threads), answer(new, threads)) for _ in range(REPEATS + 1)][1:]
                before, now = map(statistics.median, zip(*pairs, strict=True))
                ratio = statistics.median(one / other for other, one in pairs)
                note = f"{now:,.0f} and {before:,.0f} decisions/s"
                yield Bar(f"threads={threads}: speed / {RELEASE}'s", ratio, at_least=1.5, note=note)


def first_run(tree: Path, folder: Path, seed: int) -> tuple[float, Bar]:
    """Its seconds, and how it plays."""
    settings = "--set=precision=float32", f"--set={seed=}", f"--out={folder / 'run'}"
    began = time.perf_counter()
    with start(tree, folder / "cache", "-m", "hanafuda_app", "train", "quick", *settings) as process:
        errors = process.communicate()[1]
    seconds = time.perf_counter() - began
    if process.returncode:
        raise subprocess.SubprocessError(errors)
    pair = hanafuda_agents.arena([folder / "run", "easy"], matches=10_000, seed=ARENA_SEED).pairs[0]
    return seconds, Bar("its low end against easy, %", 100 * pair.win_rate_low, 50, note=win_rate(pair))


def quickstart(_: Path) -> Iterator[Bar]:
    with tempfile.TemporaryDirectory() as folder:
        before, wins = first_run(unpack(RELEASE, Path(folder)), Path(folder), SEEDS[0])
        yield from (Bar(f"{RELEASE}, s", before), wins)
        for seed in SEEDS:
            seconds, wins = first_run(ROOT, Path(folder, str(seed)), seed)
            yield Bar(f"seed {seed}: time / that", seconds / before, at_most=0.5, note=f"{seconds:.0f} s")
            yield wins


if __name__ == "__main__":
    report_parts(__doc__, {"updates": updates, "quickstart": quickstart})
