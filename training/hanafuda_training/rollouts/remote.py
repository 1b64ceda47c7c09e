"""Remote rollouts: the matches are split among a cluster's CPUs, and played there.

A worker sends back only its decisions. The learner plays them again in its own matches, which costs far
less than sending observations, and leaves nothing on a worker that could be lost.
"""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents import Agent
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_env.envs.matches import Matches, empty_step
from hanafuda_training.rollouts.seats import LearnerSeats

Decisions = tuple[NDArray[Any], ...]  # the actions, then whatever else the learner keeps of them


class RemoteActors(Protocol):
    """What is sent to a worker to decide there."""

    opponent: Agent | None

    def act(self, matches: Matches, by_learner: NDArray[np.bool_], draws: NDArray[np.float64]) -> Decisions:
        """One decision in each of N matches. `by_learner` [N] tells which are the learner's."""


def _play_part(actors: RemoteActors, part: tuple[Matches, LearnerSeats, NDArray[np.float64]]) -> Decisions:
    matches, seats, draws = part
    setup, rows, decisions = matches.setup, matches.rows, []
    if actors.opponent:
        actors.opponent.reseed(int(draws[0, 0] * 2**53))
    step = empty_step(len(rows), setup.layouts(0)[0].size, setup.spec.num_actions, setup.players)
    matches.make_room(len(draws))
    for step_draws in draws:
        decisions.append(actors.act(matches, seats.to_move(matches, rows), step_draws))
        actions = decisions[-1][0]
        matches.check(rows, actions)
        matches.run(rows, actions, False, True, tuple(vars(step).values()))
    return tuple(map(np.stack, zip(*decisions, strict=True)))


def play_remotely(
    cluster: Cluster,
    actors: RemoteActors,
    matches: Matches,
    seats: LearnerSeats,
    draws: NDArray[np.float64],  # [T, N] from 0 to 1; they pick its actions
) -> Decisions:
    """The decisions of the next T steps, [T, N, ...] each. `matches` stay as they are."""
    splits = np.array_split(matches.rows, min(cluster.cpus, len(matches.rows)))
    parts = ((matches.part(rows), seats.part(rows), draws[:, rows]) for rows in splits)
    results = cluster.in_order(_play_part, actors, parts, len(splits))
    return tuple(np.concatenate(arrays, axis=1) for arrays in zip(*results, strict=True))
