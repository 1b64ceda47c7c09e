"""The self-play batch: many matches stepped by one call, each replaced by a new one as it ends."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hanafuda_env.core.game import Game
from hanafuda_env.core.rules import RulesLike
from hanafuda_env.core.setup import HISTORY_VERSION, make_setup, pays_for_win
from hanafuda_env.engine import many
from hanafuda_env.envs.matches import Matches, Rows, Step, as_actions, empty_step
from hanafuda_env.render.modes import check_render_mode, render_as
from hanafuda_env.support.errors import flag, whole
from hanafuda_env.support.seeds import derive_seeds, resolve_seed
from hanafuda_env.support.threads import ThreadPool

MAX_ENVS = 1_000_000
MAX_THREADS = 256


class Batch:
    """Made by `hanafuda_env.vector`."""

    _awaits_seed = False  # it has no seed from the user, and was never reset or stepped
    _has_history = False

    def __init__(
        self,
        game: str = "koikoi",
        num_envs: int = 1024,
        *,
        rules: RulesLike = None,
        players: int | None = None,
        rounds: int | None = None,
        reward: str = "points",
        version: int = 0,
        seed: int | None = None,
        threads: int = 1,
        copy: bool = True,
        render_mode: str | None = None,
    ) -> None:
        setup = make_setup(game, rules, players, rounds)
        self._size = whole("num_envs", num_envs, 1, MAX_ENVS)
        self._layout, self._full_layout = setup.layouts(version)
        self._has_history = version == HISTORY_VERSION
        self._for_win = pays_for_win(reward)
        self._crew = ThreadPool(whole("threads", threads, 1, MAX_THREADS), self._size)
        self._copy = flag("copy", copy)
        self.render_mode = check_render_mode(render_mode)
        self._seed, self._awaits_seed = resolve_seed(seed), seed is None
        self._resets = self._draws = 0
        self._matches = Matches(setup, self._first_seeds())
        self._as_dealt = True  # so the first reset need not deal the same matches again

    @property
    def num_envs(self) -> int:
        return self._size

    @property
    def players(self) -> int:
        return self._matches.setup.players

    @property
    def num_actions(self) -> int:
        return self._matches.setup.spec.num_actions

    @property
    def observation_size(self) -> int:
        return self._layout.size

    @property
    def state_size(self) -> int:
        return self._full_layout.size

    @property
    def matches(self) -> Matches:
        """The matches in play, for the project's own agents and learners."""
        return self._matches

    @property
    def _thread_pool(self) -> ThreadPool:
        return self._crew  # the name that pickles store

    def _first_seeds(self) -> list[int]:
        return derive_seeds(self._size, self._seed, "batch", self._resets)

    def _new_step(self) -> Step:
        return empty_step(self._size, self.observation_size, self.num_actions, self.players)

    @functools.cached_property
    def _buffers(self) -> Step:
        return self._new_step()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_buffers"}

    def reset(self, seed: int | None = None) -> Step:
        """Start a new match in every environment: from `seed`, or the next from the last seed."""
        if seed is not None or self._awaits_seed:  # drawn this late, so that copies deal differently
            before, self._seed = self._seed, resolve_seed(seed)
            self._as_dealt &= self._seed == before
            self._resets = self._draws = 0
        if not self._as_dealt:
            matches, seeds = self._matches, self._first_seeds()
            self._thread_pool.run(lambda part: matches.restart(matches.rows[part], seeds[part]))
        self._as_dealt = self._awaits_seed = False
        self._resets += 1
        return self.current_step()

    def current_step(self) -> Step:
        """The present positions as a Step that pays nothing."""
        matches, out = self._matches, self._new_step()
        out.player[:] = matches.player

        def show(part: slice) -> None:
            arrays = out.player[part], out.observation[part], out.action_mask[part]
            many.observe(matches.states, matches.setup.compiled_rules, matches.rows[part], *arrays)
            self._finish_observations(matches.rows[part], *arrays[:2])

        self._before_threads()
        self._thread_pool.run(show)
        return out

    def _before_threads(self) -> None:
        if self._has_history:
            self._matches.histories(self._matches.rows[:0])

    def _finish_observations(self, rows: Rows, seats: Rows, observations: NDArray[np.float32]) -> None:
        matches = self._matches
        histories = matches.histories(rows) if self._has_history else None
        matches.setup.finish_observations(matches.states, rows, seats, observations, histories)

    def step(self, actions: ArrayLike) -> Step:
        """Play one action an environment. If any is illegal, it raises and no environment moves."""
        matches = self._matches
        checked = as_actions(actions, self._size)
        self._check(checked)
        out = self._new_step() if self._copy else self._buffers
        matches.make_room()
        self._as_dealt = self._awaits_seed = False

        def play(part: slice) -> None:
            arrays = tuple([array[part] for array in vars(out).values()])
            matches.run(matches.rows[part], checked[part], self._for_win, True, arrays)
            self._finish_observations(matches.rows[part], *arrays[:2])

        self._before_threads()
        self._thread_pool.run(play)
        if self.render_mode == "human":
            self.render()
        return out

    def _check(self, actions: NDArray[np.int64]) -> None:
        matches, passed = self._matches, []
        self._thread_pool.run_light(
            lambda part: passed.append(matches.are_legal(matches.rows[part], actions[part]).all())
        )
        if not all(passed):  # in one thread, so that the first illegal action is the one named
            matches.check(matches.rows, actions)

    def sample_actions(self) -> NDArray[np.int64]:
        """A uniformly random legal action for each environment, repeatable from the seed."""
        states, rules, rows = self._matches.states, self._matches.setup.compiled_rules, self._matches.rows
        actions, seed = np.empty(self._size, np.int64), np.uint64(self._seed)
        self._thread_pool.run_light(
            lambda part: many.sample(states, rules, rows[part], seed, self._draws, actions[part], part.start)
        )
        self._draws += 1
        return actions

    def state(self) -> NDArray[np.float32]:
        """[N, state_size]: each mover's observation and the cards it cannot see. For a critic only."""
        out = np.empty((self._size, self.state_size), np.float32)
        states, rules = self._matches.states, self._matches.setup.compiled_rules
        self._thread_pool.run(lambda part: many.observe_all(states[part], rules, out[part]))
        return out

    def game(self, index: int) -> Game:
        """A copy of one environment's match, with its history."""
        return self._matches.game(whole("index", index, 0, self._size - 1)).clone()

    def render(self) -> Any:
        """The first environment as its mover sees it."""
        return render_as(self.render_mode, self._matches.game(0).view(int(self._matches.player[0])))

    def close(self) -> None:
        """End the worker threads, if there are any."""
        self._thread_pool.close()


vector = Batch
