"""What the Gymnasium environments share: matches of one learner against an opponent that moves by itself."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.loading import load
from hanafuda_env import HanafudaError, View
from hanafuda_env.core.rules import RulesLike
from hanafuda_env.core.setup import Setup, make_setup, pays_for_win
from hanafuda_env.engine.state import CUT_OFF
from hanafuda_env.envs.matches import Matches, Rows
from hanafuda_env.support.errors import brief, one_of
from hanafuda_env.support.seeds import derive_seed, resolve_seed

Flags = NDArray[np.bool_]

BAD_ROUND = 30  # in units of lead: random play against `easy` loses more in at most about one round of ten


def _bad_match_loss(setup: Setup) -> int:
    """The points lost by losing every round badly.

    The worst possible match is no guide: Go-Stop's costs billions, which ruins any normalising of rewards.
    """
    return setup.rounds * min(BAD_ROUND * setup.spec.lead_unit, setup.spec.max_points(setup.rules))


class Episodes:
    def __init__(
        self,
        size: int,
        /,
        *,
        game: str = "koikoi",
        opponent: Any = "easy",
        rules: RulesLike = None,
        players: int | None = None,
        rounds: int | None = None,
        reward: str = "points",
        version: int = 0,
        seat: int | None = None,
        on_illegal: str = "end",
        illegal_reward: float | None = None,
    ) -> None:
        self.setup = setup = make_setup(game, rules, players, rounds)
        self.layout, self._version = setup.layouts(version)[0], version
        self._for_win = pays_for_win(reward)
        self._fixed_seat = None if seat is None else setup.check_seat(seat)
        self._raises = one_of("on_illegal", on_illegal, ("end", "raise")) == "raise"
        if illegal_reward is None:
            illegal_reward = -2 if self._for_win else -1 - _bad_match_loss(setup)
        elif (
            type(illegal_reward) is bool
            or not isinstance(illegal_reward, int | float | np.number)
            or not math.isfinite(illegal_reward)
        ):
            raise HanafudaError(f"illegal_reward must be a finite number, not {brief(illegal_reward)}.")
        self._illegal_reward = float(illegal_reward)
        self._opponent = load(opponent)
        self._opponent.prepare_for_setup(setup)
        self._seed, self._episodes = 0, 0
        self._matches: Matches | None = None
        self._seats = np.zeros(size, np.int64)
        self._owed = np.zeros(size)  # paid since the learner's last step
        self._illegal = np.zeros(size, np.bool_)
        self.ended = np.zeros(size, np.bool_)

    def started(self) -> Matches:
        if self._matches is None:
            raise HanafudaError("Call reset() before using the environment.")
        return self._matches

    def reset(self, seed: int | None, rows: Rows | None = None) -> None:
        """Start new episodes in `rows`, by default in all."""
        if seed is not None or self._matches is None:  # drawn this late, so that copies deal differently
            self._seed, self._episodes = resolve_seed(seed), 0
            self._opponent.reseed(derive_seed(self._seed, "opponent"))
        self._matches = self._matches or Matches(self.setup, [0] * len(self._seats))
        self._restart(self._matches.rows if rows is None else rows)

    def _restart(self, rows: Rows) -> None:
        matches = self.started()
        self.ended[rows] = self._illegal[rows] = False
        while len(rows):  # a match that ends before the learner's first move is dealt again
            episodes = range(self._episodes, self._episodes + len(rows))
            self._episodes += len(rows)
            matches.restart(rows, [derive_seed(self._seed, "deal", episode) for episode in episodes])
            drawn = [derive_seed(self._seed, "seat", episode) % self.setup.players for episode in episodes]
            self._seats[rows] = drawn if self._fixed_seat is None else self._fixed_seat
            self._owed[rows] = 0
            self._let_opponent_move(rows)
            rows = rows[matches.player[rows] < 0]

    def _play(self, rows: Rows, actions: Rows) -> None:
        rewards = self.started().step(rows, actions, self._for_win).rewards
        self._owed[rows] += rewards[np.arange(len(rows)), self._seats[rows]]

    def _let_opponent_move(self, rows: Rows) -> None:
        matches = self.started()
        while len(rows := rows[(matches.player[rows] >= 0) & (matches.player[rows] != self._seats[rows])]):
            self._play(rows, self._opponent.act_in_matches(matches, rows))

    def step(self, actions: Rows) -> tuple[NDArray[np.float64], Flags, Flags]:
        """Rewards, terminations and truncations. An episode that had ended starts anew instead."""
        matches = self.started()
        finished, live = np.flatnonzero(self.ended), np.flatnonzero(~self.ended)
        if self._raises:
            matches.check(live, actions[live])
        legal = matches.are_legal(live, actions[live])
        self._illegal[live] = ~legal
        self._play(live[legal], actions[live[legal]])
        self._let_opponent_move(live[legal])
        rewards = np.zeros(len(actions))
        rewards[live] = self._owed[live] + np.where(legal, 0, self._illegal_reward)
        self._owed[live] = 0
        self.ended[live] = ~legal | (matches.player[live] < 0)
        self._restart(finished)
        truncated = matches.states["status"] == CUT_OFF
        return rewards, self.ended & ~truncated, truncated

    def observe(self) -> tuple[NDArray[np.float32], dict[str, NDArray[Any]]]:
        matches = self.started()
        observation, mask = matches.observe(matches.rows, self._seats, self._version)
        mask[self.ended] = False
        return observation, {
            "action_mask": mask.astype(np.int8),
            "illegal_action": self._illegal.copy(),
            "seat": self._seats.copy(),
        }

    def view(self, row: int) -> View:
        return self.started().game(row).view(int(self._seats[row]))
