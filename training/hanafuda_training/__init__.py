"""Self-play training. The names below are public."""

from hanafuda_training import openmp as _openmp
from hanafuda_training.run.curves import curves
from hanafuda_training.run.train import train
from hanafuda_training.sweeps.sweep import sweep

__all__ = ["curves", "sweep", "train"]

_openmp.ask_for_short_waits()  # the imports above leave torch for later
