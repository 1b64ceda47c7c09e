"""Speed on one core, in one run beside the peers: python benchmarks/speed.py

Every figure counts decisions of random legal play, and is the median of several interleaved timings.
It needs the `benchmarks` extra, and exits with 1 if a bar is missed.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pettingzoo
import pyspiel
from bars import Bar, children_peak_gib, report

import hanafuda_env
from hanafuda_env.engine import many
from hanafuda_env.setups import make_setup

REPEATS, SECONDS = 5, 1.5

Loop = Iterator[int]  # plays a little at each turn, and gives the number of decisions


def gin_rummy() -> Loop:
    game, rng = pyspiel.load_game("gin_rummy"), random.Random(0)
    while True:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():  # its chance outcomes are uniform
                state.observation_tensor()
                decisions += 1
            state.apply_action(rng.choice(state.legal_actions()))
        yield decisions


def aec(env: Any) -> Loop:
    rng = random.Random(0)
    env.reset(seed=0)
    while True:
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(rng.choice(observation["action_mask"].nonzero()[0].tolist()))
                decisions += 1
        env.reset()
        yield decisions


def batch() -> Loop:
    envs = hanafuda_env.vector("koikoi", num_envs=1024, seed=0, threads=1, copy=False)
    envs.reset()
    while True:
        envs.step(envs.sample_actions())
        yield envs.num_envs


def playouts() -> Loop:
    setup, rng = make_setup("koikoi"), random.Random(0)
    while True:
        yield many.play_out(setup.new_states(1), setup.table, np.uint64(rng.getrandbits(64)), 1000)


def per_second(loop: Loop) -> float:
    start, decisions = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < SECONDS:
        decisions += next(loop)
    return decisions / elapsed


def run_python(code: str, **environment: str) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True, check=True
    )
    return time.perf_counter() - start, done


TRAINING = """
import time, torch
from hanafuda_training.learner import Learner
from hanafuda_training.sources import load_config
torch.set_num_threads(1)
learner = Learner(load_config("quick", {{"precision": "{}"}}))
learner.update()
steps, start = learner.steps, time.perf_counter()
while time.perf_counter() - start < 15:
    learner.update()
print((learner.steps - steps) / (time.perf_counter() - start))
"""
FIRST_STEP = """
import sys, hanafuda_env
env = hanafuda_env.env("koikoi")
env.reset(seed=0)
env.step(int(env.last()[0]["action_mask"].argmax()))
assert "torch" not in sys.modules
"""
EVERY_KERNEL = """
import hanafuda_agents, hanafuda_env
bots = ["random", "easy", "hard,simulations=10", "nightmare,nodes=100"]
hanafuda_agents.arena(bots, rounds=1, matches=2, workers=1)
batch = hanafuda_env.vector("koikoi", num_envs=2)
batch.reset(), batch.step(batch.sample_actions()), batch.state()
view = batch.game(0).view(0)
view.sample(0), view.yaku, view.observation()
"""


def start_up() -> Iterator[Bar]:
    with tempfile.TemporaryDirectory() as cache:
        cold, done = run_python(FIRST_STEP, NUMBA_CACHE_DIR=cache)
        yield Bar("first use: says that it compiles", float("compiling" in done.stderr), at_least=1)
        yield Bar("first use: import and a step, s", cold, at_most=45)
        rest, _ = run_python(FIRST_STEP + EVERY_KERNEL, NUMBA_CACHE_DIR=cache)
        yield Bar("first use: that, the batch and all bots, s", cold + rest, at_most=45)
        warm = statistics.median(run_python(FIRST_STEP, NUMBA_CACHE_DIR=cache)[0] for _ in range(REPEATS))
        yield Bar("later: import and a step, without torch, s", warm, at_most=2)


def measure() -> Iterator[Bar]:
    loops = {
        "gin_rummy": gin_rummy(),
        "leduc_holdem": aec(pettingzoo.make("aec", "classic/leduc_holdem-v4")),
        "batch": batch(),
        "playouts": playouts(),
        "AEC loop": aec(hanafuda_env.env("koikoi")),
    }
    for loop in loops.values():
        next(loop)
    timings = [{name: per_second(loop) for name, loop in loops.items()} for _ in range(REPEATS)]
    speed = {name: statistics.median(timing[name] for timing in timings) for name in loops}
    speed["PPO"] = float(run_python(TRAINING.format("auto"))[1].stdout)
    speed["PPO in float32"] = float(run_python(TRAINING.format("float32"))[1].stdout)
    yield from (Bar(f"{name}, decisions/s", value) for name, value in speed.items())
    for name, peer, times in [
        ("batch", "gin_rummy", 100),
        ("playouts", "gin_rummy", 375),
        ("AEC loop", "leduc_holdem", 5),
        ("PPO", "leduc_holdem", 2),
        ("PPO in float32", "leduc_holdem", 2),
    ]:
        yield Bar(f"{name} / {peer}", speed[name] / speed[peer], at_least=times)
    yield Bar("PPO's peak memory, GiB", children_peak_gib(), at_most=2)
    yield from start_up()


if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    report(measure())
