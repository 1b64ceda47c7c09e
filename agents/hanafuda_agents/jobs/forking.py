"""Keeps torch working in a forked child, where GNU OpenMP would wait for ever for its parent's threads."""

import ctypes
import os
import sys
from typing import Any

_OMP_PAUSE_SOFT = 1


def _openmp_pause() -> Any:
    """The function that ends OpenMP's threads until they are next needed. Older builds of torch lack it."""
    library = sys.modules.get("torch._C")
    return library and getattr(ctypes.CDLL(library.__file__), "omp_pause_resource_all", None)


def _before_fork() -> None:
    if pause := _openmp_pause():
        pause(_OMP_PAUSE_SOFT)


def _in_child() -> None:
    if "torch._C" in sys.modules and not _openmp_pause():
        sys.modules["torch._C"].set_num_threads(1)


def make_torch_safe_to_fork() -> None:
    """It does not import torch, and does nothing in a process that never does."""
    if sys.platform == "linux":
        os.register_at_fork(before=_before_fork, after_in_child=_in_child)
