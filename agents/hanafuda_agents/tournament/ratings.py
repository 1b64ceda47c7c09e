"""Bradley-Terry ratings on the Elo scale, and their intervals."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.tournament.rows import Pair
from hanafuda_agents.tournament.statistics import UNSEEN_SQUARES

MEAN_RATING = 1500
ELO_PER_LOGIT = 400 / np.log(10)

Floats = NDArray[np.float64]


class _Model:
    """Each side wins in proportion to its agent's strength.

    One match between equals is added to each row, so that an unbeaten agent's rating is finite.
    """

    def __init__(
        self, agents: int, results: Mapping[tuple[int, int], tuple[float, int]], sides: int, mixed: bool
    ) -> None:
        a, b = np.array(list(results)).T
        self.rates, self.matches = np.array(list(results.values())).T
        self.sides, self.mixed = sides, mixed
        self.signs = np.eye(agents)[a] - np.eye(agents)[b]  # [rows, agents]
        self.total = self.matches + 1
        self.wins = self.padded(self.rates) * self.total
        # At a mixed table, b's wins are in a row of their own. At another, b holds all the other sides.
        self.losses = np.zeros(len(a)) if mixed else self.total - self.wins
        self.handicap = 0 if mixed else np.log(sides - 1)

    def padded(self, rates: Floats) -> Floats:
        return np.asarray((rates * self.matches + 1 / self.sides) / self.total)

    def fit(self) -> Floats:
        """The log strengths, with a mean of zero."""
        from scipy.optimize import minimize
        from scipy.special import expit, log_expit

        def loss(strengths: Floats) -> tuple[float, Floats]:
            edge = self.signs @ strengths - self.handicap
            value = -(self.wins @ log_expit(edge) + self.losses @ log_expit(-edge))
            gradient = ((self.wins + self.losses) * expit(edge) - self.wins) @ self.signs
            return value / self.total.sum(), gradient / self.total.sum()

        strengths: Floats = minimize(loss, np.zeros(self.signs.shape[1]), jac=True, tol=1e-10).x
        return strengths - strengths.mean()

    def sensitivity(self, strengths: Floats) -> Floats:
        """[agents, rows]: the derivative of each fitted strength by the logit of each row's win rate."""
        from scipy.special import expit

        expected, rates = expit(self.signs @ strengths - self.handicap), self.padded(self.rates)
        hessian = self.signs.T * ((self.wins + self.losses) * expected * (1 - expected)) @ self.signs
        pull = self.total * rates * (1 - rates) * (1 - expected if self.mixed else 1)
        # Only differences count, so the Hessian is singular until the mean is pinned.
        return np.asarray(np.linalg.solve(hessian + hessian.trace(), self.signs.T * pull))


def _on_elo_scale(strengths: Floats) -> list[float]:
    return [round(float(MEAN_RATING + ELO_PER_LOGIT * one), 1) for one in strengths]


def ratings(agents: int, results: Mapping[tuple[int, int], tuple[float, int]], seats: int) -> list[float]:
    """From each pair's win rate for a and number of matches."""
    return _on_elo_scale(_Model(agents, results, seats, mixed=False).fit())


def ratings_with_intervals(
    names: Sequence[str], pairs: Sequence[Pair], shares: Sequence[Floats], sides: int, mixed: bool
) -> list[tuple[float, float, float]]:
    """Each agent's rating, and the low and high end of its interval.

    The pairs' own intervals are carried through the fit, so a rating's is as careful as theirs are with few
    deals or a stopped test. `shares` has each pair's by deal, which tell how its errors go with the others'.
    """
    from scipy.special import logit

    results = {(names.index(one.a), names.index(one.b)): (one.win_rate, one.matches) for one in pairs}
    model = _Model(len(names), results, sides, mixed)
    strengths = model.fit()
    ends = np.array([(pair.win_rate_low, pair.win_rate_high) for pair in pairs]).T
    reaches = np.abs(logit(model.padded(ends)) - logit(model.padded(model.rates))).max(axis=0)

    deviations = np.zeros((len(pairs), max(map(len, shares))))  # zero after a pair has stopped
    for row, by_deal in zip(deviations, shares, strict=True):
        row[: len(by_deal)] = by_deal - by_deal.mean()
    weights = model.sensitivity(strengths) * reaches / np.sqrt((deviations**2).sum(axis=1) + UNSEEN_SQUARES)
    reach = np.sqrt(((weights @ deviations) ** 2).sum(axis=1) + UNSEEN_SQUARES * (weights**2).sum(axis=1))
    return list(zip(*map(_on_elo_scale, (strengths, strengths - reach, strengths + reach)), strict=True))
