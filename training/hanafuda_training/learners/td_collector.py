"""The TD learner's rollouts. Compiled code plays them straight from the states, without torch."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents import Agent
from hanafuda_agents.jobs.cluster import Cluster
from hanafuda_agents.networks.afterstates.forecasts import Weights, new_scratch
from hanafuda_agents.networks.afterstates.layers import LANES
from hanafuda_env.envs.matches import Matches, Step, empty_step
from hanafuda_env.support.seeds import derive_seeds
from hanafuda_env.support.threads import ThreadPool
from hanafuda_training.config.learners import TD
from hanafuda_training.config.schema import Config
from hanafuda_training.learners import td_kernels
from hanafuda_training.learners.equity_counts import EquityCounts
from hanafuda_training.learners.td_kernels import TDRollout
from hanafuda_training.rollouts.collect import measure_play_style
from hanafuda_training.rollouts.league import seats_against
from hanafuda_training.rollouts.memory import check_room
from hanafuda_training.rollouts.remote import Decisions, play_remotely


class NumberedThreads:
    """A thread pool that always splits work alike, so that sums do not depend on which thread is faster."""

    def __init__(self, count: int) -> None:
        self.count, self._pool = count, ThreadPool(count, count)

    def part(self, thread: int, length: int) -> slice:
        return slice(thread * length // self.count, (thread + 1) * length // self.count)

    def run(self, job: Callable[[int], object]) -> None:
        """Call `job` with each thread's number, side by side."""
        self._pool.run(lambda numbers: job(numbers.start))

    def close(self) -> None:
        self._pool.close()


@dataclass
class _RemoteActors:
    weights: Weights
    temperature: float
    opponent: Agent | None

    def act(self, matches: Matches, by_learner: NDArray[np.bool_], draws: NDArray[np.float64]) -> Decisions:
        """The actions [N], the chosen afterstates [N, columns] and the forecasts [N, 64]."""
        setup, envs = matches.setup, len(matches.rows)
        actions, others = np.zeros(envs, np.int64), np.flatnonzero(~by_learner)
        out = actions, np.zeros((envs, setup.codebook.width), np.int32), np.zeros((envs, LANES), np.float32)
        if self.opponent and len(others):
            actions[others] = self.opponent.act_in_matches(matches, others)
        scratch = new_scratch(self.weights, setup.codebook)
        positions = matches.states, setup.compiled_rules, matches.rows[by_learner]
        td_kernels.act(self.weights, scratch, *positions, self.temperature, draws, *out)
        return out


class TDCollector:
    """It keeps N matches in play, and each thread plays its own part of them."""

    def __init__(
        self, config: Config, weights: Weights, opponent: Agent | None, threads: NumberedThreads
    ) -> None:
        settings, setup = config.section(TD), config.setup()
        steps, envs = settings.rollout, settings.num_envs
        scalars = 8 + 1 + 8 + 1  # of a TDRollout: `player`, `by_learner`, `action` and `round_done`
        vectors = setup.spec.num_actions + 4 * (setup.codebook.width + LANES + setup.players)
        check_room(settings, scalars + vectors, "cpu")
        self._weights, self._opponent, self._threads = weights, opponent, threads
        self.matches = Matches(setup, derive_seeds(envs, config.seed, "training"))
        if settings.lengths and not opponent:
            self.matches.states["rounds"] = np.resize(settings.lengths, envs)
        self._seats = seats_against(opponent, setup, envs)
        self.equity_counts = EquityCounts(self.matches, steps, self._seats)
        self._step = empty_step(envs, setup.layouts(0)[0].size, setup.spec.num_actions, setup.players)
        self._scratch = [new_scratch(weights, setup.codebook) for _ in range(threads.count)]
        self.rollout = TDRollout(
            player=np.zeros((steps, envs), np.int64),
            by_learner=np.ones((steps, envs), np.bool_),
            action_mask=np.zeros((steps, envs, setup.spec.num_actions), np.bool_),
            action=np.zeros((steps, envs), np.int64),
            afterstates=np.zeros((steps, envs, setup.codebook.width), np.int32),
            forecasts=np.zeros((steps, envs, LANES), np.float32),
            round_done=np.zeros((steps, envs), np.bool_),
            gains=self.equity_counts.gains,
        )

    def collect(
        self, temperature: float, rng: np.random.Generator, cluster: Cluster | None = None
    ) -> TDRollout:
        """Play the next rollout."""
        matches, rollout = self.matches, self.rollout
        draws, steps = rng.random(rollout.action.shape), len(rollout.action)
        rollout.action_mask[0] = matches.observe(matches.rows)[1]
        matches.make_room(steps)
        if cluster:
            actors = _RemoteActors(self._weights, temperature, self._opponent)
            decisions = play_remotely(cluster, actors, matches, self._seats, draws)
            rollout.action[:], rollout.afterstates[:], rollout.forecasts[:] = decisions
            self._threads.run(functools.partial(self._play_part, range(steps), temperature, None))
        elif self._opponent:  # it decides for all matches at once, so the threads meet at every step
            for t in range(steps):
                if len(others := np.flatnonzero(~self._seats.to_move(matches, matches.rows))):
                    rollout.action[t, others] = self._opponent.act_in_matches(matches, others)
                    matches.check(others, rollout.action[t, others])
                self._threads.run(functools.partial(self._play_part, range(t, t + 1), temperature, draws))
        else:
            self._threads.run(functools.partial(self._play_part, range(steps), temperature, draws))
        self.equity_counts.after_rollout(rollout.round_done)
        return rollout

    def _play_part(
        self, steps: range, temperature: float, draws: NDArray[np.float64] | None, thread: int
    ) -> None:
        """Play some steps of a thread's matches. Without `draws` [T, N], the rollout holds the decisions."""
        matches, rollout, scratch = self.matches, self.rollout, self._scratch[thread]
        part = self._threads.part(thread, len(matches.rows))
        rows, step = matches.rows[part], Step(*(array[part] for array in vars(self._step).values()))
        for t in steps:
            rollout.player[t, part] = matches.player[part]
            by_learner = rollout.by_learner[t, part] = self._seats.to_move(matches, rows)
            if draws is not None:
                positions = matches.states, matches.setup.compiled_rules, rows[by_learner]
                out = rollout.action[t], rollout.afterstates[t], rollout.forecasts[t]
                td_kernels.act(self._weights, scratch, *positions, temperature, draws[t], *out)
            self.equity_counts.before_step(t, rows)
            matches.run(rows, rollout.action[t, part], False, True, tuple(vars(step).values()))
            self.equity_counts.after_step(t, rows, step)
            rollout.round_done[t, part] = step.round_done
            rollout.action_mask[t + 1 : t + 2, part] = step.action_mask  # an empty slice after the last step

    def play_style(self) -> dict[str, float]:
        """`measure_play_style` of the last rollout."""
        rollout = self.rollout
        return measure_play_style(
            self.matches.setup, rollout.action_mask, rollout.action, rollout.by_learner, rollout.round_done
        )
