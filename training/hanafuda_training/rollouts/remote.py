"""A rollout played on a cluster, in one share of the matches for each CPU.

A worker sends back only its decisions. The learner plays them again in its own matches, which costs far
less than sending observations, and leaves nothing on a worker that could be lost.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents import Agent
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_env.envs.matches import Matches, empty_step

Decided = tuple[NDArray[Any], ...]  # the actions, then whatever else the learner keeps of them


class Decider(Protocol):
    opponent: Agent | None

    def __call__(self, matches: Matches, own: NDArray[np.bool_], draws: NDArray[np.float64]) -> Decided:
        """One decision in each match. `own` tells which are the learner's."""


def _play_share(decider: Decider, share: tuple[Matches, NDArray[np.bool_], NDArray[np.float64]]) -> Decided:
    matches, seats, draws = share
    setup, rows, decided = matches.setup, matches.rows, []
    if decider.opponent:
        decider.opponent.reseed(int(draws[0, 0] * 2**53))
    step = empty_step(len(rows), setup.layouts(0)[0].size, setup.spec.num_actions, setup.players)
    matches.make_room(len(draws))
    for now in draws:
        decided.append(decider(matches, seats[rows, matches.player], now))
        matches.check(rows, decided[-1][0])
        matches.run(rows, decided[-1][0], False, True, tuple(vars(step).values()))
    return tuple(map(np.stack, zip(*decided, strict=True)))


def play_on(
    cluster: Cluster, decider: Decider, matches: Matches, seats: NDArray[np.bool_], draws: NDArray[np.float64]
) -> Decided:
    """[T, N, ...] each. `seats` [N, seats] are the learner's, and `draws` [T, N] pick its actions."""
    parts = np.array_split(matches.rows, min(cluster.cpus, len(matches.rows)))
    shares = ((matches.part(rows), seats[rows], draws[:, rows]) for rows in parts)
    results = cluster.in_order(_play_share, decider, shares, len(parts))
    return tuple(np.concatenate(arrays, axis=1) for arrays in zip(*results, strict=True))
