"""Which seats of a run's matches are the learner's."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.core.setup import Setup
from hanafuda_env.envs.matches import Matches, Rows


def match_draws(matches: Matches, rows: Rows) -> NDArray[np.float64]:
    """A number from 0 to 1 for each match. It is the match's seed, so a snapshot need not keep it."""
    return np.asarray((matches.states["seed"][rows] >> 11) / 2**53)


@dataclass(frozen=True)
class LearnerSeats:
    always: NDArray[np.bool_]  # [N, seats]
    self_play_share: float = 0  # it has every seat of a match whose draw is below this

    @classmethod
    def against_others(cls, setup: Setup, envs: int, how_many: int, share: float = 0) -> "LearnerSeats":
        """One side in each of the first `how_many` environments, and every seat in the rest."""
        rows, seats = np.arange(envs)[:, None], np.arange(setup.players)
        return cls((rows % setup.sides == seats % setup.sides) | (rows >= how_many), share)

    def part(self, rows: Rows) -> "LearnerSeats":
        return LearnerSeats(self.always[rows], self.self_play_share)

    def held(self, matches: Matches, rows: Rows) -> NDArray[np.bool_]:
        """[rows, seats] in the matches now in play"""
        if not self.self_play_share:
            return self.always[rows]
        return self.always[rows] | (match_draws(matches, rows) < self.self_play_share)[:, None]

    def to_move(self, matches: Matches, rows: Rows) -> NDArray[np.bool_]:
        """[rows] whether the next decision is the learner's"""
        return self.held(matches, rows)[np.arange(len(rows)), matches.player[rows]]
