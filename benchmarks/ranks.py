"""What a second rank gains, and what more would: python benchmarks/ranks.py

It trains `quick` in float32 with one thread a rank, and exits with 1 if two have under 1.7 times the speed
of one. For more machines it times one rank's share of an update, and adds a model of the network.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from bars import Bar, report, win_rate

import hanafuda_agents
import hanafuda_training
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.base import make_learner

SETTINGS = {"threads": 1, "precision": "float32", "seed": 1, "evaluation.every": 0}
STEPS, ENVS, ROLLOUT = 2_000_000, 2048, 32
LATENCY, BYTES_A_SECOND = 50e-6, 1.25e9  # assumed: 10 Gbit/s Ethernet
EXCHANGES = 11  # of small arrays, in an update


def trained(ranks: int, folder: Path) -> tuple[float, Bar]:
    """Its decisions a second, and how it plays."""
    command = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command += [f"--nproc-per-node={ranks}", "-m", "hanafuda_app", "train", "quick", "--out", str(folder)]
    for key, value in (SETTINGS | {"steps": STEPS, "evaluation.final_opponents": []}).items():
        command += ["--set", f"{key}={value}"]
    subprocess.run(command, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}, check=True, capture_output=True)
    pair = hanafuda_agents.arena([folder, "easy"], matches=10_000, seed=20261229).pairs[0]
    speed = hanafuda_training.curves(folder)["charts/SPS"].median()
    return speed, Bar(f"{ranks} ranks: decisions/s", speed, note=f"against easy {win_rate(pair)}")


def share_of_an_update(envs: int) -> tuple[float, int]:
    """The seconds that it takes with so many environments and rows a minibatch, and the gradient's bytes."""
    learner, seconds = (
        make_learner(load_config("quick", SETTINGS | {"ppo.num_envs": envs, "ppo.minibatch": envs})),
        [],
    )
    for _ in range(4):
        start = time.perf_counter()
        learner.update()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:]), sum(one.nbytes for one in learner.network.parameters())


def expected(alone: float, envs: int, ranks: int) -> float:
    """Gloo sums in a ring: 2 (n - 1) hops, which carry the gradient twice in all."""
    seconds, size = share_of_an_update(envs // ranks)
    hops = 2 * (ranks - 1)
    network = (ROLLOUT + EXCHANGES) * hops * LATENCY + ROLLOUT * hops * size / ranks / BYTES_A_SECOND
    return alone / (seconds + network)


def bars() -> Iterator[Bar]:
    with tempfile.TemporaryDirectory() as folder:
        (one, first), (two, second) = (trained(ranks, Path(folder, str(ranks))) for ranks in (1, 2))
    yield from (first, second, Bar("two ranks / one", two / one, at_least=1.7))
    torch.set_num_threads(1)
    alone = share_of_an_update(ENVS)[0]
    for times in (1, 8):  # as many environments and rows
        for ranks in (2, 8, 16, 32, 64, 128)[times > 1 :]:
            speed_up = expected(times * alone, times * ENVS, ranks)
            yield Bar(f"expected speed-up, minibatch {times * ENVS:,}, {ranks} machines", speed_up)


if __name__ == "__main__":
    report(bars())
