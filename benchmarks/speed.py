"""Speed on one core, in one run beside the peers, and the batch on two: python benchmarks/speed.py

Every figure counts decisions of random legal play, and is the median of several interleaved timings.
It needs the `benchmarks` extra, and exits with 1 if a bar is missed.

Two more bars are checked by hand, against the C++ peer that docs/reference/benchmarks.md names: the batch is
to be 2.5 times as fast as its loop with features, and playouts 5 times as fast as its bare loop.
"""

import contextlib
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
from hanafuda_env.core.setup import make_setup
from hanafuda_env.engine import many

REPEATS, SECONDS = 5, 1.5
THREADED_ENVS = 65_536  # a step takes milliseconds, beside which waking a thread costs little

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


def batch(num_envs: int = 1024, threads: int = 1, game: str = "koikoi", version: int = 0) -> Loop:
    envs = hanafuda_env.vector(game, num_envs=num_envs, version=version, seed=0, threads=threads, copy=False)
    envs.reset()
    while True:
        envs.step(envs.sample_actions())
        yield envs.num_envs


def playouts() -> Loop:
    setup, rng = make_setup("koikoi"), random.Random(0)
    while True:
        yield many.play_out(setup.new_states(1), setup.compiled_rules, np.uint64(rng.getrandbits(64)), 1000)


def per_second(loop: Loop) -> float:
    start, decisions = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < SECONDS:
        decisions += next(loop)
    return decisions / elapsed


def median_speeds(loops: dict[str, Loop]) -> dict[str, float]:
    for loop in loops.values():
        next(loop)
    timings = [{name: per_second(loop) for name, loop in loops.items()} for _ in range(REPEATS)]
    return {name: statistics.median(timing[name] for timing in timings) for name in loops}


def threads_agree() -> bool:
    batches = [hanafuda_env.vector("koikoi", THREADED_ENVS, rounds=2, seed=0, threads=n) for n in (1, 2)]
    for number in range(50):  # by then most environments are in their second match
        one, two = (envs.step(envs.sample_actions()) if number else envs.reset() for envs in batches)
        if not all(map(np.array_equal, vars(one).values(), vars(two).values())):
            return False
    return True


def two_threads() -> Iterator[Bar]:
    speed = median_speeds(
        {f"batch of {THREADED_ENVS:,}, threads={n}": batch(THREADED_ENVS, n) for n in (1, 2)}
    )
    yield from (Bar(f"{name}, decisions/s", value) for name, value in speed.items())
    one, two = speed.values()
    yield Bar("two threads / one", two / one, at_least=1.7)
    yield Bar("two threads give the same results", float(threads_agree()), at_least=1)


@contextlib.contextmanager
def on_one_core() -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        if hasattr(os, "sched_setaffinity"):
            cores = os.sched_getaffinity(0)
            undo.callback(os.sched_setaffinity, 0, cores)
            os.sched_setaffinity(0, {max(cores)})
        yield


def run_python(code: str, **environment: str) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True, check=True
    )
    return time.perf_counter() - start, done


TRAINING = """
import time, torch
from hanafuda_training.learners.ppo import PPOLearner
from hanafuda_training.config.loading import load_config
torch.set_num_threads(1)
learner = PPOLearner(load_config("quick", {{"precision": "{}"}}))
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


def beside_peers() -> Iterator[Bar]:
    loops = {
        "gin_rummy": gin_rummy(),
        "leduc_holdem": aec(pettingzoo.make("aec", "classic/leduc_holdem-v4")),
        "batch": batch(),
        "playouts": playouts(),
        "AEC loop": aec(hanafuda_env.env("koikoi")),
    }
    speed = median_speeds(loops)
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


def measure() -> Iterator[Bar]:
    with on_one_core():
        yield from beside_peers()
        yield from start_up()
    yield from two_threads()


if __name__ == "__main__":
    report(measure())
