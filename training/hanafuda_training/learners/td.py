"""Temporal-difference learning, TD(lambda), of a network's forecasts of how the round will end.

Each forecast is moved toward the seat's next one, and the last toward what happened. The equity table is
worked out from how rounds end. Play follows from the two, so there is no policy to learn.
"""

import functools
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.networks.afterstates.forecasts import PREFERENCE
from hanafuda_agents.networks.afterstates.layers import LANES, aligned, new_activations
from hanafuda_agents.networks.afterstates.network import AfterstateNetwork
from hanafuda_training.config.learners import TD
from hanafuda_training.config.schema import Config
from hanafuda_training.learners import td_kernels
from hanafuda_training.learners.base import Learner, linear_schedule
from hanafuda_training.learners.optimiser import minibatches
from hanafuda_training.learners.shared_parts import parts_of_codes
from hanafuda_training.learners.state_dicts import StateDict
from hanafuda_training.learners.td_collector import NumberedThreads, TDCollector
from hanafuda_training.learners.td_kernels import TDRollout

WARM_UP_STEPS = 50  # of Adam, in which the rate rises from 0 while its moments settle
PREFERENCE_DECAY = 100  # how fast the starting weights' preferences fade, in units of the rate
MOMENT_NAMES = "td/adam/table", "td/adam/dense", "td/adam/parts"  # in a snapshot; parts if shared


class TDLearner(Learner):
    network: AfterstateNetwork
    equity_counts_name = "td/counts"
    learns_win_value = True

    def __init__(self, config: Config, resuming: bool = False) -> None:
        super().__init__(config, resuming)
        self.settings = settings = config.section(TD)
        self.steps_per_update = settings.rollout * settings.num_envs
        self._threads = NumberedThreads(min(config.threads, settings.num_envs))
        self.resources.callback(self._threads.close)
        self._weights = self.network.arrays()
        self.collector = TDCollector(config, self._weights, self.opponent, self._threads)
        self.matches, self.equity_counts = self.collector.matches, self.collector.equity_counts

        self._parameters = self._weights.embeddings, self._weights.dense
        # For each parameter: Adam's first and second moment, [2, its size].
        self._moments = [np.zeros((2, parameter.size), np.float32) for parameter in self._parameters]
        if settings.sharing:
            self._parts = parts_of_codes(self.setup.codebook)  # [codes, parts]
            self._moments.append(np.zeros((2, self._parts.shape[1] * config.network.width), np.float32))
        self._adam_steps = 0
        # For each thread: a gradient in the shape of each parameter, and activations [lines, 64].
        threads = range(self._threads.count)
        self._gradients = [tuple(aligned(np.zeros_like(one)) for one in self._parameters) for _ in threads]
        self._activations = [aligned(new_activations(*self._parameters)) for _ in threads]

    def learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        settings = self.settings
        temperature = linear_schedule(settings.temperature, settings.final_temperature, progress)
        learning_rate = linear_schedule(settings.learning_rate, settings.final_learning_rate, progress)

        rollout = self.collector.collect(temperature, rng, self.cluster)
        usable_rows = np.flatnonzero(self.make_targets(rollout))
        squared_errors = []
        for minibatch in minibatches(usable_rows, settings.minibatch, rng):
            squared_errors.append(self._add_gradients(rollout, minibatch))
            self._adam_step(len(minibatch), learning_rate)

        if self.config.start:  # nothing else here would change the preferences of a policy's learner
            self.network.last_layer()[:, PREFERENCE] *= math.exp(-PREFERENCE_DECAY * learning_rate)
        self.network.temperature.fill_(settings.final_temperature)  # for evaluations and checkpoints
        return self.collector.play_style() | {
            "losses/value_loss": sum(squared_errors) / max(1, len(usable_rows)),
            "charts/learning_rate": learning_rate,
            "charts/temperature": temperature,
        }

    def make_targets(self, rollout: TDRollout) -> NDArray[np.bool_]:
        """Replace the rollout's forecasts by their targets. Returns [T, N]: which can be learnt from."""
        seats, rows = self.setup.players, self.collector.matches.rows
        usable = np.empty_like(rollout.by_learner)

        def make(thread: int) -> None:
            part = self._threads.part(thread, len(rows))
            scratch = np.zeros((seats, LANES), np.float32), np.zeros(seats, np.bool_)
            td_kernels.make_targets(rollout, rows[part], self.settings.td_lambda, *scratch, usable)

        self._threads.run(make)
        return usable

    def _add_gradients(self, rollout: TDRollout, minibatch: NDArray[np.int64]) -> float:
        """Each thread sums the gradient of its part of the minibatch. Returns the squared errors' sum."""
        afterstates = rollout.afterstates.reshape(rollout.action.size, -1)  # [T * N, columns]
        targets = rollout.forecasts.reshape(-1, LANES)  # [T * N, 64]
        squared_errors = [0.0] * self._threads.count

        def add(thread: int) -> None:
            buffers = self._gradients[thread], self._activations[thread]
            rows = minibatch[self._threads.part(thread, len(minibatch))]
            value_loss = self.settings.value_weight, np.zeros(LANES, np.float32)
            squared_errors[thread] = td_kernels.add_gradients(
                self._weights, *buffers, afterstates, targets, rows, *value_loss
            )

        self._threads.run(add)
        return sum(squared_errors)

    def _adam_step(self, samples: int, learning_rate: float) -> None:
        """Each thread adds up all threads' gradients for its part of each parameter, and steps that part."""
        self._adam_steps += 1
        rate = learning_rate * min(1, self._adam_steps / WARM_UP_STEPS)
        hyperparameters = samples, rate, self.settings.weight_decay, self._adam_steps
        if self.settings.sharing:
            self._step_parts(samples, rate * self.settings.sharing)

        def step(thread: int) -> None:
            for index, parameter in enumerate(self._parameters):
                part = self._threads.part(thread, parameter.size)
                gradient, *others = (gradients[index].reshape(-1)[part] for gradients in self._gradients)
                for other in others:
                    td_kernels.move_gradient(gradient, other)
                first_moment, second_moment = self._moments[index][:, part]
                weights = parameter.reshape(-1)[part]
                td_kernels.adam_step(weights, gradient, first_moment, second_moment, *hyperparameters)

        self._threads.run(step)

    def _step_parts(self, samples: int, learning_rate: float) -> None:
        """Adam's step for the shared parts, added to the embeddings of the codes that have them."""
        gradient = functools.reduce(np.add, (self._parts.T @ embeddings for embeddings, _ in self._gradients))
        step, (first_moment, second_moment) = np.zeros_like(gradient), self._moments[-1]
        arrays = step.reshape(-1), gradient.reshape(-1), first_moment, second_moment
        td_kernels.adam_step(*arrays, samples, learning_rate, 0.0, self._adam_steps)
        self._weights.embeddings[:] += self._parts @ step

    def state_dict(self) -> StateDict:
        return {"adam_steps": self._adam_steps, **dict(zip(MOMENT_NAMES, self._moments, strict=False))}

    def load_state_dict(self, state: StateDict, source: Path) -> None:
        self._adam_steps = int(state["adam_steps"])
        for name, moments in zip(MOMENT_NAMES, self._moments, strict=False):
            moments[:] = state[name].numpy().reshape(moments.shape)
