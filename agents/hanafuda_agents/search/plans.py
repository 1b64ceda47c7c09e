"""How a network's search spends its budget, in each generation. docs/reference/champion.md has the reasons.

Advantages, and their errors, are shares of the round's stakes.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from hanafuda_agents.search.beliefs import OpponentModel
from hanafuda_agents.search.playouts import Values

DEFAULT_SIMULATIONS = {1: 1000, 2: 500}  # by generation
NEWEST_GENERATION = max(DEFAULT_SIMULATIONS)

FAITHFUL = OpponentModel(temperature=0.002, random_moves=0.04, plausibility_power=0)
"""One who plays as the network does."""
SIMILAR = OpponentModel(temperature=0.005, random_moves=0.12, plausibility_power=0.5)
"""Any good player. It reads the network itself no worse, since more of the drawn hands keep some weight."""

FIRST_STAGE, FIRST_DRAW = 24, 64  # worlds, at least
TUNED_SIMULATIONS = 500  # the budget at which the second generation's settings were chosen


@dataclass(frozen=True)
class Plan:
    # Hands are drawn anew for each draw's worlds. After each of its stages, hopeless actions are dropped.
    draws: tuple[tuple[int, ...], ...]  # [draw][stage] worlds
    hands_per_world: int  # that are weighted, to take the worlds from
    opponent: OpponentModel
    forecast_share: float  # of a playout's remaining weight, taken by the value at each of the seat's turns
    widest_gap: float  # an action further behind the network's favourite is not tried
    least_prior_error: float  # how far the network's advantage may be off: this much,
    prior_error_per_gap: float  # and this share of it,
    prior_playouts: float  # and as far as a mean of so many playouts is
    variance_floor: float  # so that a few playouts that happen to agree do not pass for certainty
    indifference: float  # of the match's value; an action that can gain no more than this is dropped

    def prior_variances(self, advantages: Values, playout_variances: Values) -> Values:
        errors = self.least_prior_error + self.prior_error_per_gap * np.abs(advantages)
        return errors**2 + playout_variances / self.prior_playouts


def _doubling(start: int, end: int, least: int, factor: int = 2) -> list[int]:
    """From `start` to `end`, with each bound between them `factor` times the one before."""
    bounds = [end]
    while bounds[0] // factor >= max(least, start + 1):
        bounds.insert(0, bounds[0] // factor)
    return [start, *bounds]


def plan_for(simulations: int, generation: int) -> Plan:
    if generation == 1:
        return Plan(
            draws=(tuple(np.diff([0, simulations // 8, simulations // 4, simulations // 2, simulations])),),
            hands_per_world=4,
            opponent=FAITHFUL,
            forecast_share=0.3,
            widest_gap=0.04,
            least_prior_error=0.012,
            prior_error_per_gap=0.2,
            prior_playouts=np.inf,
            variance_floor=0.1,
            indifference=0,
        )
    # A longer playout has less of the network's error in it and more luck, so it suits a larger budget.
    thrift = (TUNED_SIMULATIONS / simulations) ** 0.25
    draws = itertools.pairwise(_doubling(0, simulations, FIRST_DRAW, factor=4))
    return Plan(
        draws=tuple(tuple(np.diff(_doubling(start, end, FIRST_STAGE))) for start, end in draws),
        hands_per_world=3,
        opponent=SIMILAR,
        forecast_share=min(1, 0.45 * thrift),
        widest_gap=0.045 / min(1, thrift),
        least_prior_error=0.004,
        prior_error_per_gap=0.1,
        prior_playouts=40,
        variance_floor=0.03,
        indifference=0.002 * min(1, thrift) ** 2,
    )
