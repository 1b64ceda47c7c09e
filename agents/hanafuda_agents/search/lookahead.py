"""Search guided by a network: the likely actions are tried in the same sampled worlds, then played on.

Actions are compared by their advantages: values as a share of the round's stakes, less that of the network's
favourite.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hanafuda_agents.search.beliefs import infer_hands, systematic_sample
from hanafuda_agents.search.equivalent_actions import choices
from hanafuda_agents.search.evaluator import Evaluator
from hanafuda_agents.search.playouts import Playouts, Values
from hanafuda_env import View

STAGES = (1 / 8, 1 / 8, 1 / 4, 1 / 2)  # of the simulations; after each, hopeless actions are dropped
FORECAST_SHARE = 0.3  # of what is left of a playout's weight, taken by the value at each of the seat's turns
HANDS_PER_SIMULATION = 4  # weighted, for each world that is played out
PRIOR_ERROR = 0.012, 0.2  # how far the network's advantage may be off: this much, and this share of it
ADVANTAGE_PER_LOGIT = 0.01  # the advantage that a unit of a network's logits stands for
PRUNING_ERRORS = 2.0  # an action is dropped once it is this many standard errors behind the best
HANDS_VARIANCE_SHARE = 0.3  # of a playout's variance that comes from the hidden hands rather than the stock


@dataclass(frozen=True)
class SearchResult:
    action: int
    chances: Values  # by action, of winning the match; NaN where illegal or left unsearched


def _errors_of(prior: Values) -> Values:
    return PRIOR_ERROR[0] + PRIOR_ERROR[1] * np.abs(prior)


def _posterior(prior: Values, differences: list[Values], hands: float) -> tuple[Values, Values]:
    """The network's advantages and the playouts', each weighted by its precision; and the errors left."""
    prior_variance = _errors_of(prior) ** 2
    means, counts = np.array([one.mean() for one in differences]), np.array([len(one) for one in differences])
    # A few playouts that happen to agree must not pass for certainty.
    variances = np.array([one.var() for one in differences]) + 0.1 / counts
    noise = variances * (1 / counts + HANDS_VARIANCE_SHARE / hands)
    weight = prior_variance / (prior_variance + noise)
    return prior + weight * (means - prior), np.sqrt(weight * noise)


def search(
    evaluator: Evaluator, others: Evaluator, view: View, simulations: int, rng: Any, every_action: bool
) -> SearchResult:
    """`others` is how the other seats play. Without `every_action`, hopeless actions get no playouts."""
    setup, groups = view.setup, choices(view)
    root_logits, _ = evaluator.logits_and_values(
        setup, view.states, np.zeros(1, np.int64), ADVANTAGE_PER_LOGIT, view.histories
    )
    logits = root_logits[0].astype(np.float64)
    actions = np.array([max(group, key=logits.__getitem__) for group in groups])
    prior = ADVANTAGE_PER_LOGIT * np.maximum(logits[actions] - logits[actions].max(), -100)
    favourite = int(prior.argmax())
    alive = every_action | (prior > -PRUNING_ERRORS * _errors_of(prior))
    chances = np.full(setup.spec.num_actions, np.nan)
    if alive.sum() == 1 and not every_action:
        return SearchResult(int(actions[favourite]), chances)
    groups = [group for group, kept in zip(groups, alive, strict=True) if kept]
    actions, prior = actions[alive], prior[alive]
    favourite, alive = int(prior.argmax()), alive[alive]

    playouts = Playouts(evaluator, others, view, rng)
    beliefs = infer_hands(others, view, HANDS_PER_SIMULATION * simulations, rng)
    rows = rng.permutation(systematic_sample(beliefs.weights, simulations, rng))
    differences, values = [np.empty(0)] * len(actions), [np.empty(0)] * len(actions)
    for part in filter(len, np.split(rows, (np.cumsum(STAGES[:-1]) * simulations).astype(int))):
        tried = sorted({favourite, *np.flatnonzero(alive)}, key=actions.__getitem__)
        found = dict(
            zip(tried, playouts.play_out(beliefs, part, actions[tried], FORECAST_SHARE).T, strict=True)
        )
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
