"""Temporal-difference learning of the `afterstates` network's forecasts.

Each forecast of how the round will end is moved toward the seat's next one, and the last toward what
happened. The equity table is worked out from how rounds end. Play follows from the two, so there is no
policy to learn.
"""

import functools
from collections import namedtuple
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from hanafuda_agents.afterstates.forecasts import new_desk
from hanafuda_agents.afterstates.layers import LANES
from hanafuda_agents.afterstates.network import AfterstateNetwork
from hanafuda_env.crew import Crew
from hanafuda_env.matches import Matches, empty_step
from hanafuda_env.seeds import derive_seeds
from hanafuda_training import td_kernels
from hanafuda_training.config import Config
from hanafuda_training.learner import Groups, Learner, under
from hanafuda_training.tallies import Tally

WARM_UP = 50  # steps of Adam in which the rate rises from 0, while its moments settle

# [T, N] each; `chosen` and `forecasts` have an afterstate and 64 numbers more, and `gains` one a seat.
Rollout = namedtuple("Rollout", "player by_learner legal action chosen forecasts round_done gains")


class TDLearner(Learner):
    """Each thread plays its own part of the matches and sums its own part of each gradient."""

    network: AfterstateNetwork

    def __init__(self, config: Config, resuming: bool = False) -> None:
        super().__init__(config, resuming)
        td, setup = config.td, self.setup
        steps, envs = size = td.rollout, td.num_envs
        self.steps_an_update = steps * envs
        self.matches = Matches(setup, derive_seeds(envs, config.seed, "training"))
        if td.lengths and not self.opponent:
            self.matches.states["rounds"] = np.resize(td.lengths, envs)
        in_turn = self.matches.rows[:, None] % setup.players == np.arange(setup.players)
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
        self._model = self.network.model()
        self._weights = self._model.table, self._model.dense
        self._threads = min(config.threads, envs)
        self._crew = Crew(self._threads, self._threads)
        self._desks = [new_desk(self._model, setup.codebook) for _ in range(self._threads)]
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
        temperature = td.temperature + progress * (td.final_temperature - td.temperature)
        learning_rate = td.learning_rate + progress * (td.final_learning_rate - td.learning_rate)
        self._play(temperature, rng)
        self.tally.after_rollout(self, rollout.round_done)
        usable = np.flatnonzero(self._make_targets())
        parts = np.array_split(rng.permutation(usable), max(1, round(len(usable) / td.minibatch)))
        squares = sum(self._fit(part, learning_rate) for part in parts if len(part))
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

        def play(steps: range, thread: int, part: slice) -> None:
            rows = matches.rows[part]
            step = type(self._step)(*(array[part] for array in vars(self._step).values()))
            for now in steps:
                out.player[now, part] = matches.player[part]
                self.tally.before_step(now, rows)
                position = matches.states, self.setup.table, rows[out.by_learner[now, part]]
                kept = out.action[now], out.chosen[now], out.forecasts[now]
                td_kernels.act(self._model, self._desks[thread], *position, temperature, draws[now], *kept)
                matches.run(rows, out.action[now, part], False, True, tuple(vars(step).values()))
                out.gains[now, part], out.round_done[now, part] = step.rewards, step.round_done
                out.legal[now + 1 : now + 2, part] = step.action_mask

        if self.opponent is None:
            self._in_threads(len(matches.rows), functools.partial(play, range(len(draws))))
            return
        for now in range(len(draws)):
            out.by_learner[now] = self._seats[matches.rows, matches.player]
            if len(others := np.flatnonzero(~out.by_learner[now])):
                out.action[now, others] = self.opponent._act_rows(matches, others)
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
            scratch = self._gradients[thread], self._desks[thread].units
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
        return {"adam/table": table, "adam/dense": dense, "counts": self.tally.counts}

    def _memory(self) -> tuple[dict[str, Any], Groups]:
        return {"adam_steps": self._adam_steps}, {"td": self._arrays()}

    def _recall(self, header: Mapping[str, Any], tensors: Mapping[str, Tensor], path: Path) -> None:
        self._adam_steps, stored = int(header["adam_steps"]), under("td/", tensors)
        for name, array in self._arrays().items():
            array[:] = stored[name].numpy().reshape(array.shape)
