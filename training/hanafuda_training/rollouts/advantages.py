"""Crediting rewards to the seat that earned them, when seats take turns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def advantages(
    player: NDArray[np.int64],  # [T, N] who decided
    values: NDArray[Any],  # [T, N] that seat's value estimate
    rewards: NDArray[Any],  # [T, N, seats] what the step paid
    discounts: NDArray[Any],  # [T, N] of all that follows the step; 0 where a match ended
    gamma: float,
    gae_lambda: float,
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Generalised advantages along each seat's own decisions, and where they are known.

    A decision earns all that its seat is paid until that seat decides again, whoever's step paid it.
    A seat's last decision of the rollout has no successor yet; it only lends its value to those before.
    """
    steps, envs, seats = rewards.shape
    # [N, seats] each, about a seat's next decision after the step in hand.
    td_target = np.zeros((envs, seats), np.float32)  # the rewards until then, plus its value there
    next_advantage = np.zeros((envs, seats), np.float32)
    has_next = np.zeros((envs, seats), np.bool_)  # the rollout holds that decision, or the episode's end
    advantage = np.zeros((steps, envs), np.float32)
    known = np.zeros((steps, envs), np.bool_)
    for step in reversed(range(steps)):
        discount = discounts[step, :, None]
        td_target = rewards[step] + discount * td_target
        next_advantage = discount * next_advantage
        has_next |= discount == 0
        mover = np.arange(envs), player[step]
        known[step] = has_next[mover]
        delta = td_target[mover] - values[step]
        advantage[step] = np.where(known[step], delta + gae_lambda * next_advantage[mover], 0)
        td_target[mover] = gamma * values[step]
        next_advantage[mover] = gamma * advantage[step]
        has_next[mover] = True
    return advantage, known
