"""Confidence sequences: intervals that hold at every look together, so that play may stop at any of them.

Neither depends on the margin or on the cap of matches, so an arena may go on with others.
"""

import math
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.tournament.statistics import CONFIDENCE, UNSEEN_SQUARES, around

Verdict = Literal["a", "b", "level", "open"]

# Shares of the capital to stake. The first finds a rout at once, and the last a tenth of a point.
STAKES = 0.9 / 2.0 ** np.arange(9)
BURN_IN_DEALS = 32
TIGHTEST_AT_DEALS = 500


class ConfidenceSequence(Protocol):
    def add(self, by_deal: NDArray[np.float64]) -> None: ...
    def is_above(self, rate: float) -> bool: ...
    def is_below(self, rate: float) -> bool: ...
    def interval(self) -> tuple[float, float]: ...


class BettingSequence:
    """For shares from 0 to 1, with no approximation.

    A gambler bets on each deal that the mean is above a rate, at odds that are fair if it is that rate. By
    Ville's inequality the capital then ever grows 40-fold with a chance of at most 2.5%. A second gambler
    bets that the mean is below.
    """

    def __init__(self) -> None:
        self._counts: dict[float, int] = {}  # a deal's share takes few values

    def add(self, by_deal: NDArray[np.float64]) -> None:
        for share in by_deal.tolist():
            self._counts[share] = self._counts.get(share, 0) + 1

    def _evidence(self, rate: float, above: bool) -> float:
        """The log of the capital over what is needed, for a rate strictly between 0 and 1."""
        shares, counts = np.array(list(self._counts.items())).T
        returns = shares / rate if above else (1 - shares) / (1 - rate)
        capitals = np.log1p(np.outer(STAKES, returns - 1)) @ counts
        return float(np.logaddexp.reduce(capitals)) - math.log(len(STAKES) * 2 / (1 - CONFIDENCE))

    def is_above(self, rate: float) -> bool:
        return rate <= 0 or self._evidence(rate, True) > 0

    def is_below(self, rate: float) -> bool:
        return rate >= 1 or self._evidence(rate, False) > 0

    def interval(self) -> tuple[float, float]:
        from scipy.optimize import brentq

        ends = 1e-9, 1 - 1e-9
        low = brentq(self._evidence, *ends, args=(True,)) if self.is_above(ends[0]) else 0.0
        high = brentq(self._evidence, *ends, args=(False,)) if self.is_below(ends[1]) else 1.0
        return float(low), float(high)


class NormalSequence:
    """For unbounded shares: Robbins's normal mixture at the deals' variance, which holds in the limit."""

    def __init__(self) -> None:
        self._deals, self._sum, self._squares = 0, 0.0, 0.0

    def add(self, by_deal: NDArray[np.float64]) -> None:
        self._deals += len(by_deal)
        self._sum += float(by_deal.sum())
        self._squares += float(by_deal @ by_deal)

    def is_above(self, rate: float) -> bool:
        return self.interval()[0] > rate

    def is_below(self, rate: float) -> bool:
        return self.interval()[1] < rate

    def interval(self) -> tuple[float, float]:
        deals, rate = self._deals, self._sum / self._deals
        if deals < BURN_IN_DEALS:
            return around(rate, 0, 1)
        variance = (self._squares - deals * rate**2 + UNSEEN_SQUARES) / (deals - 1)
        surprise = -2 * math.log(1 - CONFIDENCE)
        prior = TIGHTEST_AT_DEALS / (surprise + math.log1p(surprise))  # the mixture's weight, in deals
        reach = math.sqrt(variance * (deals + prior) * (surprise + math.log1p(deals / prior))) / deals
        return around(rate, rate - reach, rate + reach)


def verdict_of(sequence: ConfidenceSequence, equal: float, margin: float) -> Verdict:
    """Each verdict is true of every rate in the interval, so it is wrong only if the interval is."""
    if sequence.is_above(equal):
        return "a"
    if sequence.is_below(equal):
        return "b"
    return "level" if sequence.is_above(equal - margin) and sequence.is_below(equal + margin) else "open"


def for_the_other(verdict: Verdict | None) -> Verdict | None:
    """The verdict with a and b swapped."""
    return "b" if verdict == "a" else "a" if verdict == "b" else verdict
