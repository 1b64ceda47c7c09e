"""Search guided by a network: the likely actions are tried in the same sampled worlds, then played on.

The network plays to the round's end. If it forecasts rounds, its values at the seat's turns on the way count
too, which takes out much of the cards' luck; any other's value may mean anything. Actions are compared by
their merits: values in units of the round's stakes, less that of the network's favourite.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.networks.afterstates import forecasts
from hanafuda_agents.players.network import NetworkAgent
from hanafuda_agents.search import worlds as kernels
from hanafuda_agents.search.beliefs import Beliefs, infer, spread_over
from hanafuda_agents.search.equivalent_actions import choices
from hanafuda_env import View
from hanafuda_env.engine.afterstates import ACTION, GAIN, GAIN_CAP, ROUNDS_CAP
from hanafuda_env.envs.matches import Rows

STAGES = (1 / 8, 1 / 8, 1 / 4, 1 / 2)  # of the simulations; after each, hopeless actions are dropped
FORECAST_SHARE = 0.3  # of what is left of a playout's weight, taken by the value at each of the seat's turns
HORIZON = 16  # turns, of all seats; after them the seat's next value takes all the weight that is left
HANDS_A_SIMULATION = 4  # weighted, for each world that is played out
LOGIT = 0.01  # the merit that a unit of a network's logits stands for
DOUBT = 0.012, 0.2  # how far the network's merit may be off: this much, and this share of it
HOPELESS = 2.0  # standard errors behind the best
HANDS_SHARE = 0.3  # of a playout's variance that comes from the hidden hands rather than the stock

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Verdict:
    action: int
    chances: Numbers  # by action, of winning the match; NaN where illegal or left unsearched


class _Search:
    def __init__(self, agent: NetworkAgent, view: View, rng: np.random.Generator) -> None:
        self.agent, self.view, self.setup, self.rng = agent, view, view.setup, rng
        self.worths = np.empty(2 * GAIN_CAP + 1)  # the value of each change of the lead
        rows = np.zeros_like(self.setup.new_afterstates())
        position = view.states, self.setup.compiled_rules, rows
        self.stakes = forecasts.standing(agent.equity_table(self.setup), *position, self.worths)
        self._endings = {row[ACTION]: row[GAIN] for row in rows.tolist() if row[GAIN]}

    def chance(self, action: int, estimate: float) -> float:
        """Of winning the match, from an action's estimated value; or known, if the action ends the round."""
        view, level = self.view, self.worths[GAIN_CAP]
        if action in self._endings:
            estimate, world = self.worths[GAIN_CAP + self._endings[action]], view.sample(0)
            world.step(action)
            if world.is_over:
                return self.setup.share_of(world.scores, view.seat)
        if self.setup.spec.winning_lead(view.rules) is None:  # a long match's lead was scaled, but no gain
            estimate = level + (estimate - level) * min(1, ROUNDS_CAP / (view.rounds - view.round)) ** 0.5
        return float(np.clip((1 + estimate) / 2, 0, 1))

    def play_out(self, beliefs: Beliefs, rows: Rows, actions: Rows) -> Numbers:
        """[rows, actions]: the seat's value after each action, sorted, in each of some worlds."""
        setup, seat, size = self.setup, self.view.seat, len(rows) * len(actions)
        worlds, moves, gains = setup.new_states(size), np.empty(size, np.int64), np.zeros(size, np.int64)
        seed = self.rng.bit_generator.random_raw(1)[0]
        kernels.branch(beliefs.worlds, rows, seed, sum(1 << int(one) for one in actions), worlds, moves)
        values, left = np.zeros(size), np.ones(size)
        answered, playing = np.zeros(size, np.bool_), np.arange(size)
        turns = np.zeros(size, np.int64)
        while len(playing):
            movers = worlds["player"].copy()
            kernels.play(worlds, setup.compiled_rules, playing, moves, seat, setup.spec.lead_unit, gains)
            turns += worlds["player"] != movers
            playing = playing[worlds["player"][playing] >= 0]
            if not len(playing):
                break
            logits, estimates = self.agent.logits_and_values(setup, worlds, playing)
            moves, own = logits.argmax(axis=1), worlds["player"][playing] == seat
            if self.agent.forecasts_rounds:
                shares = np.where(turns[playing] < HORIZON, FORECAST_SHARE, 1)
                weights = shares * left[playing] * (own & answered[playing])
                values[playing] += weights * estimates
                left[playing] -= weights
                answered[playing] = ~own
                playing, moves = playing[left[playing] > 0], moves[left[playing] > 0]
        ended = self.worths[GAIN_CAP + gains.clip(-GAIN_CAP, GAIN_CAP)]
        return (values + left * ended).reshape(len(rows), len(actions))


def _blend(prior: Numbers, gaps: list[Numbers], hands: float) -> tuple[Numbers, Numbers]:
    """The network's merits and the playouts', each weighted by its precision; and the errors left."""
    doubt = (DOUBT[0] + DOUBT[1] * np.abs(prior)) ** 2
    means, counts = np.array([one.mean() for one in gaps]), np.array([len(one) for one in gaps])
    # A few playouts that happen to agree must not pass for certainty.
    spreads = np.array([one.var() for one in gaps]) + 0.1 / counts
    noise = spreads * (1 / counts + HANDS_SHARE / hands)
    trust = doubt / (doubt + noise)
    return prior + trust * (means - prior), np.sqrt(trust * noise)


def search(agent: NetworkAgent, view: View, simulations: int, rng: Any, every_action: bool) -> Verdict:
    """Without `every_action`, those that the network finds hopeless get no playouts."""
    setup, groups = view.setup, choices(view)
    logits = agent.logits_and_values(setup, view.states, np.zeros(1, np.int64), LOGIT)[0][0].astype(
        np.float64
    )
    actions = np.array([max(group, key=logits.__getitem__) for group in groups])
    prior = LOGIT * np.maximum(logits[actions] - logits[actions].max(), -100)
    favourite = int(prior.argmax())
    open_ = every_action | (prior > -HOPELESS * (DOUBT[0] + DOUBT[1] * np.abs(prior)))
    chances = np.full(setup.spec.num_actions, np.nan)
    if open_.sum() == 1 and not every_action:
        return Verdict(int(actions[favourite]), chances)
    groups = [group for group, kept in zip(groups, open_, strict=True) if kept]
    actions, prior = actions[open_], prior[open_]
    favourite, open_ = int(prior.argmax()), open_[open_]

    state, beliefs = _Search(agent, view, rng), infer(agent, view, HANDS_A_SIMULATION * simulations, rng)
    rows = rng.permutation(spread_over(beliefs.weights, simulations, rng))
    gaps, values = [np.empty(0)] * len(actions), [np.empty(0)] * len(actions)
    for part in filter(len, np.split(rows, (np.cumsum(STAGES[:-1]) * simulations).astype(int))):
        tried = sorted({favourite, *np.flatnonzero(open_)}, key=actions.__getitem__)
        found = dict(zip(tried, state.play_out(beliefs, part, actions[tried]).T, strict=True))
        for index, value in found.items():
            values[index] = np.append(values[index], value)
            gaps[index] = np.append(gaps[index], (value - found[favourite]) / state.stakes)
        merits, errors = _blend(prior, gaps, beliefs.effective_size)
        errors[favourite], best = 0, int(merits.argmax())
        open_ = merits >= merits[best] - HOPELESS * np.hypot(errors, errors[best])
        if open_.sum() == 1 and not every_action:
            break
    estimates = values[best].mean() + (merits - merits[best]) * state.stakes
    for group, estimate in zip(groups, estimates, strict=True):
        chances[list(group)] = state.chance(group[0], estimate)
    return Verdict(int(actions[best]), chances)
