"""Refusing settings that do not fit in memory, with the size that they need."""

import contextlib
import re
from collections.abc import Iterator

import torch

from hanafuda_env.support.errors import HanafudaError
from hanafuda_training.config.learners import RolloutSettings

_TORCH_HAS_NO_MEMORY = re.compile("DefaultCPUAllocator|bad_alloc|out of memory")  # in a plain RuntimeError
_SIZE = re.compile(r"allocate ([0-9.]+ \w+)")  # as torch and NumPy give it


def check_room(
    settings: RolloutSettings, bytes_per_decision: int, device: torch.device | str, envs: int | None = None
) -> None:
    """Ask for the whole rollout at once: the system may grant its parts one by one, and kill us later.

    `envs` is how many of the environments are played here, by default all.
    """
    size = (envs or settings.num_envs) * settings.rollout * bytes_per_decision
    try:
        torch.empty(size, dtype=torch.uint8, device=device)
    except RuntimeError:
        raise HanafudaError(
            f"A rollout of {settings.num_envs:,} x {settings.rollout:,} decisions needs "
            f"{size / 2**30:.1f} GiB, and there is not enough memory. Lower num_envs or rollout."
        ) from None


@contextlib.contextmanager
def lack_of_memory_explained() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not _TORCH_HAS_NO_MEMORY.search(str(error)):
            raise
        more = f" for another {size[1]}" if (size := _SIZE.search(str(error))) else ""
        raise HanafudaError(
            f"There is not enough memory{more}. Lower num_envs, rollout, minibatch or the network's size."
        ) from None
