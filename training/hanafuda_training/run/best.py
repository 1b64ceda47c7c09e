"""Keeping the checkpoint that does best in the evaluations during a run."""

import copy
from collections.abc import Callable, Mapping
from pathlib import Path

from torch import nn

from hanafuda_agents.networks.checkpoints import read_checkpoint
from hanafuda_env.support.files import is_file
from hanafuda_training.learners.base import Learner
from hanafuda_training.run.evaluation import EXPLOITABILITY, WIN_RATE

Scalars = Mapping[str, float]


def _score(evaluation: Scalars) -> float:
    """Higher is better: by the exact exploitability if there is one, and else by the win rates."""
    if EXPLOITABILITY in evaluation:
        return -evaluation[EXPLOITABILITY]
    return sum(value for tag, value in evaluation.items() if tag.startswith(WIN_RATE))


class BestCheckpoint:
    def __init__(self, path: Path, learner: Learner, evaluate: Callable[[nn.Module], Scalars]) -> None:
        self._path, self._learner, self._evaluate = path, learner, evaluate
        self._score: float | None = None

    def offer(self, evaluation: Scalars) -> None:
        """Keep the learner's present weights, which have this evaluation, unless earlier ones did better."""
        if self._score is None and is_file(self._path):  # a resumed run may evaluate in another way
            kept = read_checkpoint(self._path, lambda options: copy.deepcopy(self._learner.network))
            self._score = _score(self._evaluate(kept.network))
        if self._score is None or _score(evaluation) >= self._score:
            self._learner.save_checkpoint(self._path)
            self._score = _score(evaluation)
