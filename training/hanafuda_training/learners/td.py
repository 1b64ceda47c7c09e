"""Temporal-difference learning of the `afterstates` network's forecasts.

Each forecast of how the round will end is moved toward the seat's next one, and the last toward what
happened. The equity table is worked out from how rounds end. Play follows from the two, so there is no
policy to learn.
"""

import functools
import math
from collections import namedtuple
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from hanafuda_agents import Agent
from hanafuda_agents.networks.afterstates.forecasts import PREFERENCE, Weights, new_scratch
from hanafuda_agents.networks.afterstates.layers import LANES
from hanafuda_agents.networks.afterstates.network import AfterstateNetwork
from hanafuda_env.envs.matches import Matches, empty_step
from hanafuda_env.support.seeds import derive_seeds
from hanafuda_env.support.threads import ThreadPool
from hanafuda_training.config.schema import Config
from hanafuda_training.learners import td_kernels
from hanafuda_training.learners.base import Groups, Learner, between, under
from hanafuda_training.learners.equity_counts import Tally
from hanafuda_training.learners.optimiser import minibatches
from hanafuda_training.rollouts.remote import Decided, play_on

WARM_UP = 50  # steps of Adam in which the rate rises from 0, while its moments settle
FADING = 100  # how fast the starting weights' preferences go, in units of the rate

# [T, N] each; `chosen` and `forecasts` have an afterstate and 64 numbers more, and `gains` one a seat.
Rollout = namedtuple("Rollout", "player by_learner legal action chosen forecasts round_done gains")


@dataclass
class _Decider:
    """What plays on a cluster's worker."""

    model: Weights
    temperature: float
    opponent: Agent | None

    def __call__(self, matches: Matches, own: Any, draws: Any) -> Decided:
        setup, size = matches.setup, len(matches.rows)
        action, others = np.zeros(size, np.int64), np.flatnonzero(~own)
        kept = action, np.zeros((size, setup.codebook.width), np.int32), np.zeros((size, LANES), np.float32)
        if self.opponent and len(others):
            action[others] = self.opponent.act_in_matches(matches, others)
        desk, position = (
            new_scratch(self.model, setup.codebook),
            (matches.states, setup.compiled_rules, matches.rows[own]),
        )
        td_kernels.act(self.model, desk, *position, self.temperature, draws, *kept)
        return kept


class TDLearner(Learner):
    """Each thread plays its own part of the matches and sums its own part of each gradient."""

    network: AfterstateNetwork
    matches: Matches
    tally: Tally
    _tally_group = "td"

    def __init__(self, config: Config, resuming: bool = False) -> None:
        super().__init__(config, resuming)
        td, setup = config.td, self.setup
        steps, envs = size = td.rollout, td.num_envs
        self.steps_an_update = steps * envs
        self.matches = Matches(setup, derive_seeds(envs, config.seed, "training"))
        if td.lengths and not self.opponent:
            self.matches.states["rounds"] = np.resize(td.lengths, envs)
        in_turn = self.matches.rows[:, None] % setup.sides == np.arange(setup.players) % setup.sides
        self._seats = in_turn | (self.opponent is None)  # [N, seats]: which are the learner's
        self._step = empty_step(envs, setup.layouts(0)[0].size, setup.spec.num_actions, setup.players)
        self.tally = Tally(self.matches, steps, self._seats)
        self.rollout = Rollout(
            player=np.zeros(size, np.int64),
            by_learner=np.ones(size, np.bool_),
            legal=np.zeros((*size, setup.spec.num_actions), np.bool_),
            action=np.zeros(size, np.int64),
            chosen=np.zeros((*size, setup.codebook.width), np.int32),
            forecasts=np.zeros((*size, LANES), np.float32),
            gains=self.tally.gains,
            round_done=np.zeros(size, np.bool_),
        )
        self._model = self.network.arrays()
        self._weights = self._model.embeddings, self._model.dense
        self._threads = min(config.threads, envs)
        self._crew = ThreadPool(self._threads, self._threads)
        self._desks = [new_scratch(self._model, setup.codebook) for _ in range(self._threads)]
        self._gradients = [tuple(map(np.zeros_like, self._weights)) for _ in range(self._threads)]
        self._moments = [np.zeros((2, weights.size), np.float32) for weights in self._weights]
        self._adam_steps = 0

    def close(self) -> None:
        self._crew.close()

    def _in_threads(self, length: int, job: Callable[[int, slice], object]) -> None:
        """Call `job` with each thread's number and its part of a length."""
        edges = [thread * length // self._threads for thread in range(self._threads + 1)]
        self._crew.run(lambda one: job(one.start, slice(edges[one.start], edges[one.stop])))

    def _improve(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        td, rollout = self.config.td, self.rollout
        temperature = between(td.temperature, td.final_temperature, progress)
        learning_rate = between(td.learning_rate, td.final_learning_rate, progress)
        self._play(temperature, rng)
        self.tally.after_rollout(self, rollout.round_done)
        usable = np.flatnonzero(self._make_targets())
        squares = sum(self._fit(part, learning_rate) for part in minibatches(usable, td.minibatch, 1, rng))
        if self.config.start:  # nothing else here would change the preferences of a policy's learner
            self.network.last_layer()[:, PREFERENCE] *= math.exp(-FADING * learning_rate)
        self.network.temperature.fill_(td.final_temperature)
        offered = {
            action: rollout.legal[..., action] & rollout.by_learner
            for action in self.setup.spec.charted_actions.values()
        }
        return self._play_style(rollout.round_done, rollout.action, offered) | {
            "losses/value_loss": squares / max(1, len(usable)),
            "charts/learning_rate": learning_rate,
            "charts/temperature": temperature,
        }

    def _play(self, temperature: float, rng: np.random.Generator) -> None:
        matches, out = self.matches, self.rollout
        draws = rng.random(out.action.shape)
        out.legal[0] = matches.observe(matches.rows)[1]
        matches.make_room(len(draws))
        if self.cluster:
            decider = _Decider(self._model, temperature, self.opponent)
            decided = play_on(self.cluster, decider, matches, self._seats, draws)
            out.action[:], out.chosen[:], out.forecasts[:] = decided

        def play(steps: range, thread: int, part: slice) -> None:
            rows = matches.rows[part]
            step = type(self._step)(*(array[part] for array in vars(self._step).values()))
            for now in steps:
                out.player[now, part] = matches.player[part]
                self.tally.before_step(now, rows)
                own = out.by_learner[now, part] = self._seats[rows, matches.player[part]]
                if not self.cluster:
                    position = matches.states, self.setup.compiled_rules, rows[own]
                    kept = out.action[now], out.chosen[now], out.forecasts[now]
                    td_kernels.act(
                        self._model, self._desks[thread], *position, temperature, draws[now], *kept
                    )
                matches.run(rows, out.action[now, part], False, True, tuple(vars(step).values()))
                self.tally.after_step(now, rows, step)
                out.round_done[now, part] = step.round_done
                out.legal[now + 1 : now + 2, part] = step.action_mask

        if self.opponent is None or self.cluster:
            self._in_threads(len(matches.rows), functools.partial(play, range(len(draws))))
            return
        for now in range(len(draws)):
            if len(others := np.flatnonzero(~self._seats[matches.rows, matches.player])):
                out.action[now, others] = self.opponent.act_in_matches(matches, others)
                matches.check(others, out.action[now, others])
            self._in_threads(len(matches.rows), functools.partial(play, range(now, now + 1)))

    def _make_targets(self) -> Any:
        seats, usable = self.setup.players, np.empty_like(self.rollout.by_learner)

        def make(thread: int, part: slice) -> None:
            scratch = np.zeros((seats, LANES), np.float32), np.zeros(seats, np.bool_)
            td_kernels.make_targets(
                self.rollout, self.matches.rows[part], self.config.td.td_lambda, *scratch, usable
            )

        self._in_threads(len(self.matches.rows), make)
        return usable

    def _fit(self, lines: Any, learning_rate: float) -> float:
        """One step of Adam. Returns the sum of the squared errors before it."""
        chosen, targets = (
            array.reshape(-1, array.shape[-1]) for array in (self.rollout.chosen, self.rollout.forecasts)
        )
        squares = [0.0] * self._threads
        self._adam_steps += 1
        rate = learning_rate * min(1, self._adam_steps / WARM_UP)

        def add_gradient(thread: int, part: slice) -> None:
            scratch = self._gradients[thread], self._desks[thread].activations
            squares[thread] = td_kernels.fit(self._model, *scratch, chosen, targets, lines[part])

        def step(thread: int, _: slice) -> None:
            for index, weights in enumerate(self._weights):
                part = slice(
                    thread * weights.size // self._threads, (thread + 1) * weights.size // self._threads
                )
                total, *others = (gradients[index].reshape(-1)[part] for gradients in self._gradients)
                for other in others:
                    td_kernels.gather(total, other)
                mean, square = self._moments[index][:, part]
                pace = len(lines), rate, self.config.td.weight_decay, self._adam_steps
                td_kernels.adam(weights.reshape(-1)[part], total, mean, square, *pace)

        self._in_threads(len(lines), add_gradient)
        self._in_threads(0, step)
        return sum(squares)

    def _arrays(self) -> dict[str, Any]:
        table, dense = self._moments
        return {"adam/table": table, "adam/dense": dense}

    def _memory(self) -> tuple[dict[str, Any], Groups]:
        return {"adam_steps": self._adam_steps}, {"td": self._arrays()}

    def _recall(self, header: Mapping[str, Any], tensors: Mapping[str, Tensor], path: Path) -> None:
        self._adam_steps, stored = int(header["adam_steps"]), under("td/", tensors)
        for name, array in self._arrays().items():
            array[:] = stored[name].numpy().reshape(array.shape)
