"""Self-play training. `train` is the public name."""

from hanafuda_training.runs import train

__all__ = ["train"]
