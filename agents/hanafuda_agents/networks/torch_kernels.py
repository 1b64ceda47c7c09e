"""Calling kernels on torch's tensors, with as many threads as torch is given."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from hanafuda_env.support.threads import Job, ThreadPool

DECISIONS_PER_THREAD = 256  # their work takes longer than waking a thread


def as_array(tensor: Tensor) -> NDArray[np.float32]:
    """It shares the memory of a contiguous float32 tensor."""
    return tensor.detach().float().contiguous().numpy()


@functools.lru_cache(maxsize=8)
def _pool(threads: int, size: int) -> ThreadPool:
    """Starting a thread takes about as long as its share of a call."""
    return ThreadPool(threads, size)


def in_threads(size: int, job: Job) -> None:
    """Call `job` on slices that cover so many decisions."""
    _pool(torch.get_num_threads(), size).run_light(job, DECISIONS_PER_THREAD)


def summed_in_threads(
    size: int, like: Sequence[Tensor], add: Callable[[slice, tuple[NDArray[np.float32], ...]], None]
) -> list[Tensor]:
    """Gradients with the shapes of `like`. Each thread adds to its own, which are summed in a fixed order."""
    by_part = {}

    def run(part: slice) -> None:
        by_part[part.start] = gradients = tuple(np.zeros(one.shape, np.float32) for one in like)
        add(part, gradients)

    in_threads(size, run)
    parts = zip(*(by_part[start] for start in sorted(by_part)), strict=True)
    return [torch.from_numpy(functools.reduce(np.add, one)) for one in parts]
