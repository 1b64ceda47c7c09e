"""What Ray costs, on two nodes of one CPU each on loopback: python benchmarks/cluster.py

The CPU time that stays in the process that gives out the work cannot be shared out. The whole job's CPU time
divided by it is the most that any number of machines could gain.
"""

import functools
import time
from collections.abc import Callable, Iterator

import torch
from bars import Bar, report
from loopback import two_nodes

import hanafuda_agents
from hanafuda_agents.jobs.cluster import Cluster, connected
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.base import make_learner

Work = Callable[[Cluster | None], object]


def arena(agent: str, matches: int, cluster: Cluster | None) -> object:
    address, workers = ("auto", None) if cluster else (None, 1)
    return hanafuda_agents.arena([agent, "easy"], matches=matches, workers=workers, cluster=address).pairs


def updates(name: str, count: int, overrides: dict[str, object]) -> Work:
    config = load_config(name, {"threads": 1, **overrides})
    learner = make_learner(config)

    def work(cluster: Cluster | None) -> None:
        learner.cluster = cluster
        for _ in range(count):
            learner.update()

    return work


def timed(work: Work, cluster: Cluster | None) -> tuple[float, float, object]:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work(cluster)
    return time.perf_counter() - wall, time.process_time() - cpu, result


def compare(name: str, work: Work, cluster: Cluster, warm_up: Work | None = None) -> Iterator[Bar]:
    for where in (None, cluster):
        (warm_up or work)(where)
    (wall, cpu, here), (far_wall, far_cpu, there) = timed(work, None), timed(work, cluster)
    yield Bar(f"{name}: speed-up on two nodes", wall / far_wall, note=f"{wall:.2f} s, {far_wall:.2f} s")
    yield Bar("  the most on any number", cpu / far_cpu, note=f"{cpu:.2f} s of CPU, {far_cpu:.2f} s stay")
    if here is not None:
        yield Bar("  results that differ", here != there, at_most=0)


def measure() -> Iterator[Bar]:
    torch.set_num_threads(1)
    with two_nodes() as nodes:
        start = time.perf_counter()
        with connected(nodes.address) as cluster:
            assert cluster
            arena("easy", 64, cluster)
            yield Bar("joining and the first chunks, s", time.perf_counter() - start)
            yield from compare("arena, easy", functools.partial(arena, "easy", 8000), cluster)
            slow, warm_up = (
                functools.partial(arena, "hard", 64),
                functools.partial(arena, "hard,simulations=9", 64),
            )
            yield from compare("arena, hard", slow, cluster, warm_up)
            yield from compare("td", updates("td", 5, {}), cluster)
            against = {"opponent": "hard,simulations=500", "td.num_envs": 256, "td.rollout": 32}
            yield from compare("td against hard", updates("td", 1, against), cluster)


if __name__ == "__main__":
    report(measure())
