"""Win rates, and their intervals for a number of deals that was fixed in advance."""

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95
# The sum of squares of one lost and one won deal. A run of equal results is no proof that none differs.
UNSEEN_SQUARES = 0.5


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


def adjusted_interval(by_deal: NDArray[np.float64]) -> tuple[float, float]:
    """An interval for the mean of each deal's luck-adjusted share, which may lie outside 0 to 1.

    This is Student's interval, leaning to the side of the rare large values as Wilson's does: the variance
    at a supposed mean grows with its distance from the observed one, by the third moment over the second.
    """
    from scipy.special import stdtrit

    deals, rate = len(by_deal), float(by_deal.mean())
    if deals < 2:
        return around(rate, 0, 1)
    squares = max(float(np.sum((by_deal - rate) ** 2)), UNSEEN_SQUARES)
    pull = stdtrit(deals - 1, (1 + CONFIDENCE) / 2) ** 2 / (deals - 1)
    lean = pull * np.sum((by_deal - rate) ** 3) / squares / 2
    reach = np.sqrt(pull * squares / deals + lean**2)
    return around(rate, rate + lean - reach, rate + lean + reach)


def around(rate: float, low: float, high: float) -> tuple[float, float]:
    """An interval cut to the possible win rates, as far as it then still holds its estimate."""
    return min(rate, float(np.clip(low, 0, 1))), max(rate, float(np.clip(high, 0, 1)))
