"""Win rates, their intervals, and ratings."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95
MEAN_RATING = 1500


def shares_and_margins(
    scores: NDArray[np.int64], seats: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For one seat in each match: its share of the win, and its score less the others' mean."""
    own = scores[np.arange(len(scores)), seats]
    best = scores.max(axis=1)
    shares = (own == best) / (scores == best[:, None]).sum(axis=1)
    return shares, own - (scores.sum(axis=1) - own) / (scores.shape[1] - 1)


def interval(by_deal: NDArray[np.float64]) -> tuple[float, float]:
    """An interval for the mean of each deal's win share over its seat rotation.

    Matches on one deal are not independent, so the deal is the unit. This is Wilson's interval at the
    number of independent matches that would have the deals' variance. One lost and one won deal are
    added to that variance, so that a run of equal results does not claim certainty.
    """
    from scipy.special import stdtrit

    deals, rate = len(by_deal), float(by_deal.mean())
    if deals < 2:
        return 0.0, 1.0
    padded = np.append(by_deal, [0.0, 1.0])
    effective = deals * padded.mean() * (1 - padded.mean()) / padded.var()
    pull = stdtrit(deals - 1, (1 + CONFIDENCE) / 2) ** 2 / effective
    centre = (rate + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return float(np.clip(centre - reach, 0, rate)), float(np.clip(centre + reach, rate, 1))


def ratings(agents: int, results: Mapping[tuple[int, int], tuple[float, int]], seats: int) -> list[float]:
    """Bradley-Terry ratings on the Elo scale, from each pair's win rate for a and number of matches.

    One match between equals is added to each pair, so that an unbeaten agent's rating is finite.
    """
    from scipy.optimize import minimize
    from scipy.special import expit, log_expit

    a, b = np.array(list(results)).T
    rates, matches = np.array(list(results.values())).T
    wins, total = rates * matches + 1 / seats, matches + 1

    def loss(strengths: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        edge = strengths[a] - strengths[b] - np.log(seats - 1)  # b holds all the other seats
        slope = total * expit(edge) - wins
        value = -(wins * log_expit(edge) + (total - wins) * log_expit(-edge)).sum()
        gradient = np.bincount(a, slope, agents) - np.bincount(b, slope, agents)
        return value / total.sum(), gradient / total.sum()

    strengths = minimize(loss, np.zeros(agents), jac=True, tol=1e-10).x
    return [round(float(MEAN_RATING + 400 / np.log(10) * (one - strengths.mean())), 1) for one in strengths]
