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
    ahead = np.zeros((envs, seats), np.float32)  # rewards until a seat's next decision, plus its value there
    carried = np.zeros((envs, seats), np.float32)  # that decision's advantage
    reached = np.zeros((envs, seats), np.bool_)
    result = np.zeros((steps, envs), np.float32)
    known = np.zeros((steps, envs), np.bool_)
    for step in reversed(range(steps)):
        discount = discounts[step, :, None]
        ahead = rewards[step] + discount * ahead
        carried = discount * carried
        reached |= discount == 0
        mover = np.arange(envs), player[step]
        known[step] = reached[mover]
        result[step] = np.where(known[step], ahead[mover] - values[step] + gae_lambda * carried[mover], 0)
        ahead[mover], carried[mover], reached[mover] = gamma * values[step], gamma * result[step], True
    return result, known
