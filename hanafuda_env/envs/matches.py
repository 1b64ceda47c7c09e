"""Many matches in one array. The batch, the Gymnasium environments and the arena stand on this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.core.game import Game, illegal_action
from hanafuda_env.core.setup import HISTORY_VERSION, Histories, Setup
from hanafuda_env.engine import history, many
from hanafuda_env.support.errors import HanafudaError, brief

Rows = NDArray[np.int64]
States = NDArray[np.void]
GetHistories = Callable[[], Histories]  # one for each of some states; it is called only for version 2


@dataclass(frozen=True, eq=False)
class Step:
    """What a step of N matches gave. Where `done`, the first three are already of the next match."""

    player: NDArray[np.int64]  # [N] who moves next
    observation: NDArray[np.float32]  # [N, D] that player's
    action_mask: NDArray[np.bool_]  # [N, A]
    rewards: NDArray[np.float32]  # [N, seats] what this step paid, by seat number
    done: NDArray[np.bool_]  # [N] the match ended
    truncated: NDArray[np.bool_]  # [N] it was cut off
    round_done: NDArray[np.bool_]  # [N] a round ended
    final_scores: NDArray[np.int64]  # [N, seats] the ended match's result where `done`, else 0


def empty_step(lines: int, observation_size: int, num_actions: int, seats: int) -> Step:
    return Step(
        np.empty(lines, np.int64),
        np.empty((lines, observation_size), np.float32),
        np.empty((lines, num_actions), np.bool_),
        np.zeros((lines, seats), np.float32),
        np.zeros(lines, np.bool_),
        np.zeros(lines, np.bool_),
        np.zeros(lines, np.bool_),
        np.zeros((lines, seats), np.int64),
    )


def as_actions(actions: Any, how_many: int) -> Rows:
    """A private int64 copy of a user's actions, so that nothing changes them between check and use."""
    try:
        array = np.asarray(actions.cpu() if hasattr(actions, "cpu") else actions)
    except (TypeError, ValueError, RuntimeError):
        raise HanafudaError(f"Expected {how_many} actions, not {brief(actions)}.") from None
    if array.shape != (how_many,):
        raise HanafudaError(f"Expected {how_many} actions, one an environment, not the shape {array.shape}.")
    if array.dtype.kind not in "iu":
        raise HanafudaError(f"Actions must be integers, not {array.dtype}.")
    return array.astype(np.int64)


def observe(
    setup: Setup,
    states: States,
    rows: Rows,
    seats: Rows | None = None,
    version: int = 0,
    histories: GetHistories | None = None,
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """The observations and masks of `seats`, by default of the movers."""
    observation = np.empty((len(rows), setup.layouts(version)[0].size), np.float32)
    mask = np.empty((len(rows), setup.spec.num_actions), np.bool_)
    seats = states["player"][rows] if seats is None else seats
    many.observe(states, setup.compiled_rules, rows, seats, observation, mask)
    assert histories or version != HISTORY_VERSION
    known = histories() if histories and version == HISTORY_VERSION else None
    setup.finish_observations(states, rows, seats, observation, known)
    return observation, mask


class Followers(NamedTuple):
    """The histories of some matches, and where each match stood when its own was last brought up to date."""

    states: States
    moves: Rows  # played by then; -1 for a match that has not been followed
    histories: Histories


class Matches:
    """Each match is its seed and its actions so far, from which `game` rebuilds it with its history.

    `rows` arguments come from this project's own code, and are not checked.
    """

    have_records = True  # `moves` go back to each match's start
    row_name = "Environment"
    _followers: Followers | None = None  # until a history is asked for

    def __init__(self, setup: Setup, seeds: Sequence[int]) -> None:
        self.setup = setup
        self.states = setup.new_states(len(seeds))
        self.rows = np.arange(len(seeds))
        self.moves = np.zeros((len(seeds), 128), np.uint8)
        self.lengths = np.zeros(len(seeds), np.int64)
        self._games: dict[int, Game] = {}
        self.restart(self.rows, seeds)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"states": self.states.tobytes(), "_games": {}, "_followers": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.states = self.setup.states_from_bytes(state["states"])

    def part(self, rows: Rows) -> Self:
        """A copy of some of the matches."""
        part = type(self).__new__(type(self))
        own = {"states": self.states[rows], "moves": self.moves[rows], "lengths": self.lengths[rows]}
        vars(part).update(own, setup=self.setup, rows=np.arange(len(rows)), _games={})
        return part

    @property
    def player(self) -> Rows:
        """Each match's mover; -1 where it is over."""
        return self.states["player"]

    def restart(self, rows: Rows, seeds: Sequence[int]) -> None:
        many.start(self.states, self.setup.compiled_rules, rows, np.array(seeds, np.uint64))
        self.lengths[rows] = 0
        if self._followers:
            self._followers.moves[rows] = -1
        if self._games:
            for row in rows.tolist():
                self._games.pop(row, None)

    def are_legal(self, rows: Rows, actions: Rows) -> NDArray[np.bool_]:
        legal = np.empty(len(rows), np.bool_)
        many.are_legal(self.states, self.setup.compiled_rules, rows, actions, legal)
        return legal

    def check(self, rows: Rows, actions: Rows) -> None:
        legal = self.are_legal(rows, actions)
        if not legal.all():
            line = legal.argmin()
            error = illegal_action(self.setup, actions[line], self.game(rows[line]).legal_actions())
            raise HanafudaError(f"{self.row_name} {rows[line]}: {error}")

    def run(self, rows: Rows, actions: Rows, for_win: bool, self_play: bool, out: tuple[Any, ...]) -> None:
        """Play checked actions into a Step's arrays, as far as version 0 goes. Call `make_room` first."""
        rules = self.setup.compiled_rules
        many.step(self.states, rules, rows, actions, self.moves, self.lengths, for_win, self_play, out)

    def make_room(self, moves: int = 1) -> None:
        while self.lengths.max() + moves > self.moves.shape[1]:
            self.moves = np.concatenate([self.moves, np.zeros_like(self.moves)], axis=1)

    def step(self, rows: Rows, actions: Rows, for_win: bool = False) -> Step:
        """Step some matches. One that ends stays over, and the result has no observations."""
        self.check(rows, actions)
        out = empty_step(len(rows), 0, 0, self.setup.players)
        self.make_room()
        self.run(rows, actions, for_win, False, tuple(vars(out).values()))
        return out

    def observe(
        self, rows: Rows, seats: Rows | None = None, version: int = 0
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        return observe(self.setup, self.states, rows, seats, version, lambda: self.histories(rows))

    def histories(self, rows: Rows | None = None) -> Histories:
        """[N, ...], up to date at `rows`, or at all. After one call, threads may ask for different rows."""
        setup, self._followers = self.setup, self._followers or self._new_followers()
        states, moves, histories = self._followers
        asked = self.states, setup.compiled_rules, self.rows if rows is None else rows
        history.catch_up(
            *asked, self.moves, self.lengths, states, moves, setup.spec.events_with_tokens, histories
        )
        return histories

    def _new_followers(self) -> Followers:
        size = len(self.rows)
        return Followers(self.setup.new_states(size), np.full(size, -1), self.setup.new_histories(size))

    def observe_all(self, version: int) -> NDArray[np.float32]:
        """Each mover's observation and the cards that it cannot see."""
        out = np.empty((len(self.rows), self.setup.layouts(version)[1].size), np.float32)
        many.observe_all(self.states, self.setup.compiled_rules, out)
        return out

    def game(self, row: Any) -> Game:
        """One match as a Game. It is kept and caught up at the next call, so clone it to step it."""
        row = int(row)
        seed = int(self.states["seed"][row])
        game = self._games.get(row)
        if game is None or game.read_field("seed") != seed:
            game = self._games[row] = Game.from_setup(self.setup, seed)
        for action in self.moves[row, game.action_count : self.lengths[row]].tolist():
            game.step(action)
        return game
