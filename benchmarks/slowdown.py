"""Classic Koi-Koi's speed beside an earlier commit's: python benchmarks/slowdown.py [COMMIT]

Both run the same loops in turns, on one core. It exits with 1 if any has lost more than 5% of its speed.
"""

import argparse
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bars import Bar, report
from earlier import RELEASE, ROOT, answer, start, unpack
from speed import on_one_core

LOOPS = "batch", "game", "aec", "easy", "champion", "hard"
REPEATS = 41

# For each loop named on standard input, the CPU time of the same work. It uses only released names.
TIMER = """
import random, sys, time
import hanafuda_agents, hanafuda_env

envs, env = hanafuda_env.vector("koikoi", num_envs=1024, seed=0, copy=False), hanafuda_env.env("koikoi")
agents = {name: hanafuda_agents.load(name, seed=0) for name in ("easy", "champion", "hard")}

def batch(choose=lambda envs: envs.sample_actions(), steps=500):
    envs.reset(seed=0)
    for _ in range(steps):
        envs.step(choose(envs))

def game(choose=lambda game, rng=random: rng.choice(game.legal_actions()), matches=100, rounds=6):
    for seed in range(matches):
        one = hanafuda_env.Game(seed=seed, rounds=rounds)
        while not one.is_over:
            one.step(choose(one))

def aec():
    for seed in range(50):
        env.reset(seed=seed)
        for _ in env.agent_iter():
            observation, _, ended, _, _ = env.last()
            env.step(None if ended else int(observation["action_mask"].argmax()))

easy = lambda: batch(agents["easy"].act_batch, 100)
champion = lambda: batch(agents["champion"].act_batch, 5)
hard = lambda: game(agents["hard"].act, 1, 1)

for line in sys.stdin:
    random.seed(0), agents["hard"].reseed(0)
    began = time.process_time()
    globals()[line.strip()]()
    print(time.process_time() - began)
"""


def bars(commit: str) -> Iterator[Bar]:
    with (
        tempfile.TemporaryDirectory() as folder,
        on_one_core(),
        start(unpack(commit, Path(folder)), Path(folder, "cache"), "-c", TIMER) as old,
        start(ROOT, Path(folder, "cache"), "-c", TIMER) as new,
    ):
        for loop in LOOPS:
            ratios = [answer(old, loop) / answer(new, loop) for _ in range(REPEATS + 1)]
            low, median, high = statistics.quantiles(ratios[1:])  # the first compiles
            note = f"quartiles {low:.2f} and {high:.2f}"
            yield Bar(f"{loop}: speed / {commit}'s", median, at_least=0.95, note=note)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=RELEASE)
    report(bars(parser.parse_args().commit))
