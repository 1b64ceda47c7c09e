"""Playing sampled worlds on with a network, to value a seat's actions.

If the network forecasts rounds, its values at the seat's turns on the way count too, which takes out much of
the cards' luck. Any other's value may mean anything, so only the round's end counts.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.networks.afterstates import forecasts
from hanafuda_agents.networks.afterstates.forecasts import (
    Scratch,
    Weights,
    evaluate_afterstates,
    new_scratch,
    policy_value,
    write_policy,
)
from hanafuda_agents.search import worlds as kernels
from hanafuda_agents.search.beliefs import Beliefs
from hanafuda_agents.search.evaluator import Evaluator
from hanafuda_env import View
from hanafuda_env.core.setup import HISTORY_VERSION
from hanafuda_env.engine import history, interface, match
from hanafuda_env.engine.afterstates import ACTION, GAIN, GAIN_CAP, ROUNDS_CAP
from hanafuda_env.engine.bits import first, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, kernel
from hanafuda_env.engine.state import PLAYING
from hanafuda_env.envs.matches import Rows, States

HORIZON = 16  # turns, of all seats; after them the seat's next value takes all the weight that is left
OWN, OTHERS = range(2)

Values = NDArray[np.float64]


@compiled
def decide(
    weights: Weights, scratch: Scratch, temperature: float, world: State, rules: CompiledRules
) -> tuple[Any, Any]:
    """The network's favourite action, and its value of the position."""
    rows = interface.afterstates(world, rules, scratch.afterstates)
    evaluate_afterstates(weights, scratch, rows)
    favourite = write_policy(scratch, rows, temperature)
    return np.int64(scratch.afterstates[favourite, ACTION]), np.float32(policy_value(scratch, rows))


@kernel
def _play_on(
    weights: tuple[Weights, Weights],  # OWN and OTHERS, as are the next two
    temperatures: tuple[float, float],
    scratches: tuple[Scratch, Scratch],
    worlds: Array,
    rules: Array,
    moves: Array,
    seat: int,
    lead_unit: int,
    forecast_share: float,
    gain_values: Array,
    values: Array,  # out [worlds]
) -> None:
    for index in range(len(worlds)):
        world, action = worlds[index], moves[index]
        value, left, turns, answered = 0.0, 1.0, 0, False
        while left > 0:
            mover = world.player
            match.play(world, rules[0], action, None)
            if world.status != PLAYING:
                gain = min(max(kernels.gain_of(world, seat, lead_unit), -GAIN_CAP), GAIN_CAP)
                value += left * gain_values[GAIN_CAP + gain]
                break
            turns += world.player != mover
            is_own, actions = world.player == seat, interface.legal(world, rules[0])
            whose, action = OWN if is_own else OTHERS, first(actions)
            if rest(actions) or (is_own and answered):
                action, estimate = decide(
                    weights[whose], scratches[whose], temperatures[whose], world, rules[0]
                )
                weight = (forecast_share if turns < HORIZON else 1.0) * left * (is_own and answered)
                value, left = value + weight * estimate, left - weight
            answered = not is_own
        values[index] = value


class Playouts:
    """From one view to the round's end. The seat makes `evaluator`'s favourite moves, the rest `others`'."""

    def __init__(self, evaluator: Evaluator, others: Evaluator, view: View, rng: np.random.Generator) -> None:
        self.others = others
        self.evaluator, self.view, self.setup, self.rng = evaluator, view, view.setup, rng
        self.gain_values = np.empty(2 * GAIN_CAP + 1)  # the value of each change of the lead
        rows = np.zeros_like(self.setup.new_afterstates())
        position = view.states, self.setup.compiled_rules, rows
        self.stakes = forecasts.write_gain_values(
            evaluator.equity_table(self.setup), *position, self.gain_values
        )
        self._endings = {row[ACTION]: row[GAIN] for row in rows.tolist() if row[GAIN]}

    def chance(self, action: int, estimate: float) -> float:
        """Of winning the match, from an action's estimated value; or known, if the action ends the round."""
        view, baseline = self.view, self.gain_values[GAIN_CAP]
        if action in self._endings:
            estimate, world = self.gain_values[GAIN_CAP + self._endings[action]], view.sample(0)
            world.step(action)
            if world.is_over:
                return self.setup.share_of(world.scores, view.seat)
        if self.setup.spec.winning_lead(view.rules) is None:  # a long match scales the lead, not the gain
            scale = min(1, ROUNDS_CAP / (view.rounds - view.round)) ** 0.5
            estimate = baseline + (estimate - baseline) * scale
        return float(np.clip((1 + estimate) / 2, 0, 1))

    def play_out(self, beliefs: Beliefs, rows: Rows, actions: Rows, forecast_share: float) -> Values:
        """[rows, actions]: the seat's value after each action, sorted, in each of some worlds."""
        size = len(rows) * len(actions)
        worlds, moves = self.setup.new_states(size), np.empty(size, np.int64)
        seed = self.rng.bit_generator.random_raw(1)[0]
        kernels.branch(beliefs.worlds, rows, seed, sum(1 << int(one) for one in actions), worlds, moves)
        return self.play_on(worlds, moves, forecast_share).reshape(len(rows), len(actions))

    def play_on(self, worlds: States, moves: Rows, forecast_share: float) -> Values:
        """The seat's value in each world after its move. The worlds are used up.

        At each of its turns, the network's value takes `forecast_share` of the weight that is left.
        """
        own, others, setup = self.evaluator.compiled_form(), self.others.compiled_form(), self.setup
        if not (own and others):
            return self.play_on_in_batches(worlds, moves, forecast_share)
        weights, temperatures, values = (own[0], others[0]), (own[1], others[1]), np.empty(len(worlds))
        scratches = new_scratch(weights[OWN], setup.codebook), new_scratch(weights[OTHERS], setup.codebook)
        positions = worlds, setup.compiled_rules, moves, self.view.seat, setup.spec.lead_unit
        _play_on(weights, temperatures, scratches, *positions, forecast_share, self.gain_values, values)
        return values

    def play_on_in_batches(self, worlds: States, moves: Rows, forecast_share: float) -> Values:
        """The same for any network."""
        setup, seat, size = self.setup, self.view.seat, len(worlds)
        values, left, gains = np.zeros(size), np.ones(size), np.zeros(size, np.int64)
        answered, playing = np.zeros(size, np.bool_), np.arange(size)
        turns = np.zeros(size, np.int64)
        remembers = HISTORY_VERSION in (self.evaluator.observation_version, self.others.observation_version)
        histories = self.view.histories().repeat(size, axis=0) if remembers else setup.new_histories(0)
        while len(playing):
            movers = worlds["player"].copy()
            if remembers:
                kept = setup.spec.events_with_tokens
                history.add_actions(worlds, setup.compiled_rules, playing, moves, kept, histories)
            kernels.play(worlds, setup.compiled_rules, playing, moves, seat, setup.spec.lead_unit, gains)
            turns += worlds["player"] != movers
            playing = playing[worlds["player"][playing] >= 0]
            if not len(playing):
                break
            logits, estimates = self.evaluator.logits_and_values(setup, worlds, playing, 0, lambda: histories)
            moves, own = logits.argmax(axis=1), worlds["player"][playing] == seat
            if self.others is not self.evaluator and not own.all():
                theirs = self.others.logits_and_values(setup, worlds, playing[~own], 0, lambda: histories)[0]
                moves[~own] = theirs.argmax(axis=1)
            if self.evaluator.forecasts_rounds:
                shares = np.where(turns[playing] < HORIZON, forecast_share, 1)
                weights = shares * left[playing] * (own & answered[playing])
                values[playing] += weights * estimates
                left[playing] -= weights
                answered[playing] = ~own
                playing, moves = playing[left[playing] > 0], moves[left[playing] > 0]
        ended = self.gain_values[GAIN_CAP + gains.clip(-GAIN_CAP, GAIN_CAP)]
        return values + left * ended
