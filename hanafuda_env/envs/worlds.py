"""Many sampled worlds of one view, which step as a batch. A user's own search stands on this."""

from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.core.game import Game
from hanafuda_env.core.view import SAMPLERS, View
from hanafuda_env.engine import many
from hanafuda_env.envs.matches import Followers, Matches, Rows, States, as_actions
from hanafuda_env.support.errors import HanafudaError, as_integer, brief, whole
from hanafuda_env.support.seeds import resolve_seed

MAX_WORLDS = 10_000_000
_MOVES_AT_FIRST = 8  # of room for each world; a search copies them often, and seldom goes deep


class _SampledMatches(Matches):
    """Each is the state that it was sampled as, and its actions since."""

    have_records = False
    row_name = "World"

    def __init__(self, view: View, states: States) -> None:
        self.setup, self.states, self.rows = view.setup, states, np.arange(len(states))
        self.moves = np.zeros((len(states), _MOVES_AT_FIRST), np.uint8)
        self.lengths = np.zeros(len(states), np.int64)
        self._games = {}
        self._events, self._sampled = view.round_event_rows, states.tobytes()
        self._origins = self.rows  # each one's place in `_sampled`

    def part(self, rows: Rows) -> "_SampledMatches":
        part = super().part(rows)
        vars(part).update(_events=self._events, _sampled=self._sampled, _origins=self._origins[rows])
        return part

    def _new_followers(self) -> Followers:
        histories = self.setup.history_of(self._events).repeat(len(self.rows), axis=0)
        sampled = np.frombuffer(self._sampled, self.states.dtype)[self._origins]
        return Followers(sampled, np.zeros_like(self.lengths), histories)

    def game(self, row: Any) -> Game:
        start, size = self._origins[row] * self.states.itemsize, self.states.itemsize
        states = self.setup.states_from_bytes(self._sampled[start : start + size])
        game = Game.from_states(self.setup, states, self._events)
        for action in self.moves[row, : self.lengths[row]].tolist():
            game.step(action)
        return game


class Worlds:
    """N whole games that fit one view. `View.worlds` makes them; `matches` is internal.

    `worlds[n]` is one of them as a Game. Any other index that an array takes gives a copy of those worlds.
    """

    def __init__(self, matches: Matches) -> None:
        self.matches = matches

    def __len__(self) -> int:
        return len(self.matches.rows)

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Game: ...
    @overload
    def __getitem__(self, index: slice | list[int] | NDArray[Any]) -> "Worlds": ...
    def __getitem__(self, index: Any) -> "Game | Worlds":
        if (number := as_integer(index)) is not None:
            return self.matches.game(self.matches.rows[number])  # an IndexError ends an iteration
        return Worlds(self.matches.part(self._rows(index)))

    def _rows(self, index: Any) -> Rows:
        try:
            rows: Rows = self.matches.rows[index]
        except (IndexError, TypeError, ValueError) as error:
            raise HanafudaError(
                f"Cannot select from {len(self):,} worlds by {brief(index)}: {error}"
            ) from None
        if rows.ndim != 1:
            raise HanafudaError(f"Select worlds by a slice, a list of places or a mask, not {brief(index)}.")
        return rows

    def copy(self) -> "Worlds":
        """The copy of a world draws the same cards as the world itself."""
        return self[:]

    __copy__ = copy

    @property
    def player(self) -> Rows:
        """[N] the seat to move; -1 where the match is over"""
        return self.matches.player.astype(np.int64)

    @property
    def is_over(self) -> NDArray[np.bool_]:
        """[N]"""
        return self.matches.player < 0

    @property
    def round(self) -> Rows:
        """[N] from 0"""
        return self.matches.states["round"].astype(np.int64)

    @property
    def scores(self) -> Rows:
        """[N, seats]"""
        return self.matches.states["scores"][:, : self.matches.setup.players].astype(np.int64)

    def action_mask(self) -> NDArray[np.bool_]:
        """[N, A] the mover's legal actions; none where the match is over"""
        matches = self.matches
        mask = np.empty((len(self), matches.setup.spec.num_actions), np.bool_)
        many.write_masks(matches.states, matches.setup.compiled_rules, mask)
        return mask

    def observation(self, version: int = 0, seat: int | None = None) -> NDArray[np.float32]:
        """[N, D] what a seat would see in each world; by default the mover, or seat 0 once it is over"""
        matches = self.matches
        seats = self.player.clip(0)
        if seat is not None:
            seats[:] = whole("seat", seat, 0, matches.setup.players - 1)
        return matches.observe(matches.rows, seats, version)[0]

    def step(self, actions: Any, where: Any = None) -> None:
        """Play an action in each world, or in each of `worlds[where]`. One that is over ignores its action.

        After a round's end the next is dealt. If any action is illegal, no world moves.
        """
        rows = self.matches.rows if where is None else self._rows(where)
        if where is not None and np.bincount(rows).max(initial=0) > 1:
            raise HanafudaError("where names a world twice. To play several actions in it, copy it first.")
        if len(rows):
            checked, playing = as_actions(actions, len(rows)), self.matches.player[rows] >= 0
            self.matches.step(rows[playing], checked[playing])

    def __repr__(self) -> str:
        return f"<{len(self):,} worlds of {self.matches.setup.spec.name}>"


def _sample_worlds(view: View, how_many: int, seed: int | None) -> Worlds:
    states = view.states.repeat(whole("The number of worlds", how_many, 1, MAX_WORLDS))
    many.resample(states, view.setup.compiled_rules, view.seat, np.uint64(resolve_seed(seed)))
    return Worlds(_SampledMatches(view, states))


SAMPLERS["worlds"] = _sample_worlds
