"""Counting the chunks' outcomes, deal by deal, into each pair's result and verdict."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.tournament import statistics
from hanafuda_agents.tournament.chunks import Chunk, Outcome
from hanafuda_agents.tournament.rows import Pair
from hanafuda_agents.tournament.seatings import Seating
from hanafuda_agents.tournament.sequential import (
    BettingSequence,
    ConfidenceSequence,
    NormalSequence,
    Verdict,
    for_the_other,
    verdict_of,
)

SHARE, MARGIN, ADJUSTED_SHARE = range(3)  # the measures of a deal


def _by_deal(chunk: Chunk, outcome: Outcome) -> NDArray[np.float64]:
    """[members, measures, deals]: the means over the sides that a member held in a deal."""
    seating, sides = chunk.seating, chunk.seating.setup.sides
    scores = outcome.scores[:, :sides].repeat(sides, axis=0)
    shares, margins = statistics.shares_and_margins(scores, np.arange(len(scores)) % sides)
    measures = [shares, margins] if outcome.luck is None else [shares, margins, shares - outcome.luck.ravel()]
    members = seating.members_by_seat(chunk.matches)[:, :sides].ravel()
    cells = members * len(chunk.deals) + np.arange(len(members)) // (seating.matches_per_deal * sides)
    means = [np.bincount(cells, values) / np.bincount(cells) for values in measures]
    return np.stack([mean.reshape(len(seating.members), -1) for mean in means], axis=1)


def _interval_at_any_stop(sequence: ConfidenceSequence, by_deal: NDArray[np.float64]) -> tuple[float, float]:
    sequence.add(by_deal)
    return statistics.around(float(by_deal.mean()), *sequence.interval())


@dataclass
class _Comparison:
    """Two agents, over the seatings that compare them: one, unless the tables are mixed."""

    labels: tuple[str, str]
    seatings: list[Seating]
    margin: float | None
    sequence: ConfidenceSequence
    verdict: Verdict | None
    deals: int = 0
    counted: list[NDArray[np.float64]] = field(default_factory=list)  # each [a and b, measures, deals]
    waiting: dict[int, list[NDArray[np.float64]]] = field(default_factory=dict)  # by a chunk's first deal

    @property
    def is_open(self) -> bool:
        return self.verdict in (None, "open")

    def add(self, first_deal: int, measures: NDArray[np.float64]) -> None:
        """Deals count in their order and up to the verdict, however many a record holds."""
        self.waiting.setdefault(first_deal, []).append(measures)
        while self.is_open and len(self.waiting.get(self.deals, ())) == len(self.seatings):
            means = np.mean(self.waiting.pop(self.deals), axis=0)
            self.counted.append(means)
            self.deals += means.shape[-1]
            if self.margin is not None:
                self._look(
                    means[:, ADJUSTED_SHARE if means.shape[1] > ADJUSTED_SHARE else SHARE], self.margin
                )

    def _look(self, shares: NDArray[np.float64], margin: float) -> None:
        if self.seatings[0].mixed:  # a's share less b's, mapped from -1..1 to 0..1
            self.sequence.add((1 + shares[0] - shares[1]) / 2)
            self.verdict = verdict_of(self.sequence, 1 / 2, margin / 2)
        else:
            self.sequence.add(shares[0])
            self.verdict = verdict_of(self.sequence, 1 / self.seatings[0].setup.sides, margin)

    def row(self, from_b: bool) -> tuple[Pair, NDArray[np.float64]]:
        """The result of a or of b, and that agent's share in each deal."""
        own = np.concatenate([means[int(from_b)] for means in self.counted], axis=1)
        shares, fixed = own[SHARE], self.margin is None
        a, b = self.labels[::-1] if from_b else self.labels
        matches = self.deals * sum(seating.matches_per_deal for seating in self.seatings)
        span = statistics.interval(shares) if fixed else _interval_at_any_stop(BettingSequence(), shares)
        verdict = for_the_other(self.verdict) if from_b else self.verdict
        pair = Pair(a, b, matches, float(shares.mean()), *span, float(own[MARGIN].mean()), verdict=verdict)
        if len(own) <= ADJUSTED_SHARE:
            return pair, shares
        adjusted = own[ADJUSTED_SHARE]
        low, high = (
            statistics.adjusted_interval(adjusted)
            if fixed
            else _interval_at_any_stop(NormalSequence(), adjusted)
        )
        rate = float(adjusted.mean())
        return replace(
            pair, adjusted_win_rate=rate, adjusted_win_rate_low=low, adjusted_win_rate_high=high
        ), shares


class Tally:
    def __init__(
        self, labels: Sequence[str], seatings: Sequence[Seating], luck_adjusted: bool, margin: float | None
    ) -> None:
        self.seconds, self.moves = np.zeros(len(labels)), np.zeros(len(labels))
        self._mixed = seatings[0].mixed
        meetings = defaultdict(list)
        for seating in seatings:
            for pair in self._pairs_at(seating):
                meetings[pair].append(seating)
        self._comparisons = {
            (a, b): _Comparison(
                (labels[a], labels[b]),
                own,
                margin,
                NormalSequence() if luck_adjusted else BettingSequence(),
                None if margin is None else "open",
            )
            for (a, b), own in meetings.items()
        }

    @staticmethod
    def _pairs_at(seating: Seating) -> list[tuple[int, int]]:
        return list(itertools.combinations(seating.members, 2))

    @property
    def is_open(self) -> bool:
        return any(comparison.is_open for comparison in self._comparisons.values())

    def needs(self, chunk: Chunk) -> bool:
        return any(self._comparisons[pair].is_open for pair in self._pairs_at(chunk.seating))

    def add(self, chunk: Chunk, outcome: Outcome) -> None:
        members, measures = chunk.seating.members, _by_deal(chunk, outcome)
        self.seconds[list(members)] += outcome.seconds
        self.moves[list(members)] += outcome.moves
        for a, b in self._pairs_at(chunk.seating):
            self._comparisons[a, b].add(chunk.deals.start, measures[[members.index(a), members.index(b)]])

    def standing(self, seating: Seating) -> str:
        """For the progress bar, after its time left. That runs to the cap, which a verdict may forestall."""
        names, first = " v ".join(seating.labels), self._comparisons[self._pairs_at(seating)[0]]
        if first.margin is None:
            return names
        if seating.mixed or not first.deals:
            return f"at most  {names}"
        low, high = first.sequence.interval()
        return f"at most  {names}: {low:.1%} to {high:.1%}"

    def rows(self) -> dict[tuple[int, int], tuple[Pair, NDArray[np.float64]]]:
        """By the places of a and b in the arena's list: their result, and a's share in each deal."""
        rows = {pair: comparison.row(False) for pair, comparison in self._comparisons.items()}
        if self._mixed:
            rows |= {(b, a): comparison.row(True) for (a, b), comparison in self._comparisons.items()}
        return dict(sorted(rows.items(), key=lambda item: sorted(item[0])))
