"""Search guided by a network: the likely actions are tried in the same sampled worlds, then played on.

Actions are compared by their advantages: values as a share of the round's stakes, less that of the network's
favourite.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hanafuda_agents.search.beliefs import Beliefs, infer_hands, systematic_sample
from hanafuda_agents.search.equivalent_actions import choices
from hanafuda_agents.search.evaluator import Evaluator
from hanafuda_agents.search.plans import Plan
from hanafuda_agents.search.playouts import Playouts, Values
from hanafuda_env import View
from hanafuda_env.envs.matches import Rows

ADVANTAGE_PER_LOGIT = 0.01  # the advantage that a unit of a network's logits stands for
PRUNING_ERRORS = 2.0  # an action is dropped once it is this many standard errors behind the best
HANDS_VARIANCE_SHARE = 0.3  # of a playout's variance that comes from the hidden hands rather than the stock


@dataclass(frozen=True)
class SearchResult:
    action: int
    chances: Values  # by action, of winning the match; NaN where illegal or left unsearched


def _stages(others: Evaluator, view: View, plan: Plan, rng: Any) -> Iterator[tuple[Beliefs, Rows, float]]:
    """Each stage's worlds, and how many independent hands those of all stages so far are worth."""
    hands = 0.0
    for sizes in plan.draws:
        beliefs = infer_hands(others, plan.opponent, view, plan.hands_per_world * sum(sizes), rng)
        rows = rng.permutation(systematic_sample(beliefs.weights, sum(sizes), rng))
        hands += beliefs.effective_size
        for part in filter(len, np.split(rows, np.cumsum(sizes)[:-1])):
            yield beliefs, part, hands


def _posterior(plan: Plan, prior: Values, differences: list[Values], hands: float) -> tuple[Values, Values]:
    """The network's advantages and the playouts', each weighted by its precision; and the errors left."""
    means, counts = np.array([one.mean() for one in differences]), np.array([len(one) for one in differences])
    variances = np.array([one.var() for one in differences]) + plan.variance_floor / counts
    prior_variance = plan.prior_variances(prior, variances)
    noise = variances * (1 / counts + HANDS_VARIANCE_SHARE / hands)
    weight = prior_variance / (prior_variance + noise)
    return prior + weight * (means - prior), np.sqrt(weight * noise)


def search(
    evaluator: Evaluator, others: Evaluator, view: View, plan: Plan, rng: Any, every_action: bool
) -> SearchResult:
    """`others` is how the other seats play. Without `every_action`, hopeless actions get no playouts."""
    setup, groups = view.setup, choices(view)
    root_logits, _ = evaluator.logits_and_values(
        setup, view.states, np.zeros(1, np.int64), ADVANTAGE_PER_LOGIT, view.histories
    )
    logits = root_logits[0].astype(np.float64)
    actions = np.array([max(group, key=logits.__getitem__) for group in groups])
    prior = ADVANTAGE_PER_LOGIT * np.maximum(logits[actions] - logits[actions].max(), -100)
    favourite, alive = int(prior.argmax()), every_action | (prior > -plan.widest_gap)
    chances = np.full(setup.spec.num_actions, np.nan)
    if alive.sum() == 1 and not every_action:
        return SearchResult(int(actions[favourite]), chances)
    groups = [group for group, kept in zip(groups, alive, strict=True) if kept]
    actions, prior = actions[alive], prior[alive]
    favourite, alive = int(prior.argmax()), alive[alive]

    playouts = Playouts(evaluator, others, view, rng)
    differences, values = [np.empty(0)] * len(actions), [np.empty(0)] * len(actions)
    for beliefs, rows, hands in _stages(others, view, plan, rng):
        tried = sorted({favourite, *np.flatnonzero(alive)}, key=actions.__getitem__)
        results = playouts.play_out(beliefs, rows, actions[tried], plan.forecast_share)
        found = dict(zip(tried, results.T, strict=True))
        for index, value in found.items():
            values[index] = np.append(values[index], value)
            differences[index] = np.append(differences[index], (value - found[favourite]) / playouts.stakes)
        advantages, errors = _posterior(plan, prior, differences, hands)
        errors[favourite], best = 0, int(advantages.argmax())
        hopes = advantages - advantages[best] + PRUNING_ERRORS * np.hypot(errors, errors[best])
        alive = hopes * playouts.stakes >= plan.indifference
        alive[best] = True
        if alive.sum() == 1 and not every_action:
            break
    estimates = values[best].mean() + (advantages - advantages[best]) * playouts.stakes
    for group, estimate in zip(groups, estimates, strict=True):
        chances[list(group)] = playouts.chance(group[0], estimate)
    return SearchResult(int(actions[best]), chances)
