"""Search guided by a network: the likely actions are tried in the same sampled worlds, then played on.

The network plays to the round's end. If it forecasts rounds, its values at the seat's turns on the way count
too, which takes out much of the cards' luck; any other's value may mean anything. Actions are compared by
their advantages: values as a share of the round's stakes, less that of the network's favourite.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.networks.afterstates import forecasts
from hanafuda_agents.search import worlds as kernels
from hanafuda_agents.search.beliefs import Beliefs, infer_hands, systematic_sample
from hanafuda_agents.search.equivalent_actions import choices
from hanafuda_agents.search.evaluator import Evaluator
from hanafuda_env import View
from hanafuda_env.core.setup import HISTORY_VERSION
from hanafuda_env.engine import history
from hanafuda_env.engine.afterstates import ACTION, GAIN, GAIN_CAP, ROUNDS_CAP
from hanafuda_env.envs.matches import Rows, States

STAGES = (1 / 8, 1 / 8, 1 / 4, 1 / 2)  # of the simulations; after each, hopeless actions are dropped
FORECAST_SHARE = 0.3  # of what is left of a playout's weight, taken by the value at each of the seat's turns
HORIZON = 16  # turns, of all seats; after them the seat's next value takes all the weight that is left
HANDS_PER_SIMULATION = 4  # weighted, for each world that is played out
ADVANTAGE_PER_LOGIT = 0.01  # the advantage that a unit of a network's logits stands for
PRIOR_ERROR = 0.012, 0.2  # how far the network's advantage may be off: this much, and this share of it
PRUNING_ERRORS = 2.0  # an action is dropped once it is this many standard errors behind the best
HANDS_VARIANCE_SHARE = 0.3  # of a playout's variance that comes from the hidden hands rather than the stock

Values = NDArray[np.float64]


@dataclass(frozen=True)
class SearchResult:
    action: int
    chances: Values  # by action, of winning the match; NaN where illegal or left unsearched


class Playouts:
    """From one view to the round's end, with the network's favourite moves for every seat."""

    def __init__(self, evaluator: Evaluator, view: View, rng: np.random.Generator) -> None:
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

    def play_out(self, beliefs: Beliefs, rows: Rows, actions: Rows) -> Values:
        """[rows, actions]: the seat's value after each action, sorted, in each of some worlds."""
        size = len(rows) * len(actions)
        worlds, moves = self.setup.new_states(size), np.empty(size, np.int64)
        seed = self.rng.bit_generator.random_raw(1)[0]
        kernels.branch(beliefs.worlds, rows, seed, sum(1 << int(one) for one in actions), worlds, moves)
        return self.play_on(worlds, moves, FORECAST_SHARE).reshape(len(rows), len(actions))

    def play_on(self, worlds: States, moves: Rows, forecast_share: float) -> Values:
        """The seat's value in each world after its move. The worlds are used up."""
        setup, seat, size = self.setup, self.view.seat, len(worlds)
        values, left, gains = np.zeros(size), np.ones(size), np.zeros(size, np.int64)
        answered, playing = np.zeros(size, np.bool_), np.arange(size)
        turns = np.zeros(size, np.int64)
        remembers = self.evaluator.observation_version == HISTORY_VERSION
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
            if self.evaluator.forecasts_rounds:
                shares = np.where(turns[playing] < HORIZON, forecast_share, 1)
                weights = shares * left[playing] * (own & answered[playing])
                values[playing] += weights * estimates
                left[playing] -= weights
                answered[playing] = ~own
                playing, moves = playing[left[playing] > 0], moves[left[playing] > 0]
        ended = self.gain_values[GAIN_CAP + gains.clip(-GAIN_CAP, GAIN_CAP)]
        return values + left * ended


def _posterior(prior: Values, differences: list[Values], hands: float) -> tuple[Values, Values]:
    """The network's advantages and the playouts', each weighted by its precision; and the errors left."""
    prior_variance = (PRIOR_ERROR[0] + PRIOR_ERROR[1] * np.abs(prior)) ** 2
    means, counts = np.array([one.mean() for one in differences]), np.array([len(one) for one in differences])
    # A few playouts that happen to agree must not pass for certainty.
    variances = np.array([one.var() for one in differences]) + 0.1 / counts
    noise = variances * (1 / counts + HANDS_VARIANCE_SHARE / hands)
    weight = prior_variance / (prior_variance + noise)
    return prior + weight * (means - prior), np.sqrt(weight * noise)


def search(evaluator: Evaluator, view: View, simulations: int, rng: Any, every_action: bool) -> SearchResult:
    """Without `every_action`, those that the network finds hopeless get no playouts."""
    setup, groups = view.setup, choices(view)
    root_logits, _ = evaluator.logits_and_values(
        setup, view.states, np.zeros(1, np.int64), ADVANTAGE_PER_LOGIT, view.histories
    )
    logits = root_logits[0].astype(np.float64)
    actions = np.array([max(group, key=logits.__getitem__) for group in groups])
    prior = ADVANTAGE_PER_LOGIT * np.maximum(logits[actions] - logits[actions].max(), -100)
    favourite = int(prior.argmax())
    alive = every_action | (prior > -PRUNING_ERRORS * (PRIOR_ERROR[0] + PRIOR_ERROR[1] * np.abs(prior)))
    chances = np.full(setup.spec.num_actions, np.nan)
    if alive.sum() == 1 and not every_action:
        return SearchResult(int(actions[favourite]), chances)
    groups = [group for group, kept in zip(groups, alive, strict=True) if kept]
    actions, prior = actions[alive], prior[alive]
    favourite, alive = int(prior.argmax()), alive[alive]

    playouts = Playouts(evaluator, view, rng)
    beliefs = infer_hands(evaluator, view, HANDS_PER_SIMULATION * simulations, rng)
    rows = rng.permutation(systematic_sample(beliefs.weights, simulations, rng))
    differences, values = [np.empty(0)] * len(actions), [np.empty(0)] * len(actions)
    for part in filter(len, np.split(rows, (np.cumsum(STAGES[:-1]) * simulations).astype(int))):
        tried = sorted({favourite, *np.flatnonzero(alive)}, key=actions.__getitem__)
        found = dict(zip(tried, playouts.play_out(beliefs, part, actions[tried]).T, strict=True))
        for index, value in found.items():
            values[index] = np.append(values[index], value)
            differences[index] = np.append(differences[index], (value - found[favourite]) / playouts.stakes)
        advantages, errors = _posterior(prior, differences, beliefs.effective_size)
        errors[favourite], best = 0, int(advantages.argmax())
        alive = advantages >= advantages[best] - PRUNING_ERRORS * np.hypot(errors, errors[best])
        if alive.sum() == 1 and not every_action:
            break
    estimates = values[best].mean() + (advantages - advantages[best]) * playouts.stakes
    for group, estimate in zip(groups, estimates, strict=True):
        chances[list(group)] = playouts.chance(group[0], estimate)
    return SearchResult(int(actions[best]), chances)
