"""How often an agent, put in the players' place, makes the moves of recorded matches."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hanafuda_agents.agent import Agent, checked_act
from hanafuda_agents.search.equivalent_actions import choices
from hanafuda_agents.tournament.statistics import CONFIDENCE
from hanafuda_env import Record
from hanafuda_env.support.seeds import derive_seed

Count = tuple[int, int]  # in one match: the decisions agreed with, and all of them


@dataclass(frozen=True)
class Agreement:
    agreed: int
    decisions: int
    low: float  # the rate's 95% interval
    high: float

    @property
    def rate(self) -> float:
        """NaN without a decision."""
        return self.agreed / self.decisions if self.decisions else float("nan")


def pooled(counts: Sequence[Count]) -> Agreement:
    """The rate over all matches' decisions.

    A match's decisions share their players, so the match is the unit. The interval is Clopper and
    Pearson's, at the number of independent decisions that would vary as much as the matches do.
    """
    from scipy.special import betaincinv, ndtri, stdtrit

    agreed, decisions = np.array([count for count in counts if count[1]], np.int64).reshape(-1, 2).T
    matches, hits, total = len(decisions), int(agreed.sum()), int(decisions.sum())
    if matches < 2:
        return Agreement(hits, total, 0.0, 1.0)
    rate, upper = hits / total, (1 + CONFIDENCE) / 2
    variance = matches / (matches - 1) * ((agreed - rate * decisions) ** 2).sum() / total**2
    # Where all agree or none does, nothing shows how alike a match's decisions are: assume the worst.
    effective = rate * (1 - rate) / max(variance, rate * (1 - rate) / total) if 0 < hits < total else matches
    effective *= (ndtri(upper) / stdtrit(matches - 1, upper)) ** 2
    yes, no = effective * rate, effective * (1 - rate)
    low = float(betaincinv(yes, no + 1, 1 - upper)) if yes else 0.0
    high = float(betaincinv(yes + 1, no, upper)) if no else 1.0
    return Agreement(hits, total, low, high)


def _count(agent: Agent, record: Record, seats: Sequence[int]) -> dict[str, Count]:
    agreed: Counter[str] = Counter()
    decisions: Counter[str] = Counter()
    setup = record.final().setup
    kinds = setup.spec.decision_kinds or {phase: phase for phase in setup.spec.phases}
    agent.prepare_for_setup(setup)
    for action, game in zip(record.actions, record.replay(), strict=False):
        options = choices(game.view(game.mover))
        if len(options) > 1 and game.player in seats:
            kind, both = kinds[game.phase], {action, checked_act(agent, game)}
            decisions[kind] += 1
            agreed[kind] += any(both <= set(choice) for choice in options)
    return {kind: (agreed[kind], decisions[kind]) for kind in kinds.values()}


def agreement(
    agent: Agent,
    records: Iterable[Record],
    seed: int = 0,
    seats: Callable[[Record], Sequence[int]] = lambda record: range(record.players),
) -> dict[str, Agreement]:
    """By kind of decision. The plains of a month are one choice, and forced moves are left out."""
    by_match = []
    for number, record in enumerate(records):
        agent.reseed(derive_seed(seed, "match", number))
        by_match.append(_count(agent, record, seats(record)))
    kinds = dict.fromkeys(kind for counts in by_match for kind in counts)
    return {kind: pooled([counts[kind] for counts in by_match if kind in counts]) for kind in kinds}
