"""Fitting the value function to a game and its rules. It sees only the reference policy's self-play."""

import functools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.luck import playouts
from hanafuda_agents.luck.equity import EQUITIES, MAX_LEAD, MAX_ROUNDS_LEFT
from hanafuda_agents.luck.reference import MAX_PHASES, REFERENCE, sample_gaps
from hanafuda_env import Game
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine.state import ROUND_OVER
from hanafuda_env.envs.matches import States

SAMPLED_DECISIONS = 10_000
LAST_ROUND_PLAYOUTS = 3000  # for each standing; earlier rounds decide less, and get fewer
SAMPLED_LEADS = 0.1 * np.sinh(np.linspace(-6.3, 6.3, 23))  # in a usual round's gain, out to 27 of them
LEAST_CHANCE = 0.001


@dataclass(frozen=True)
class ValueFunction:
    """Any settings give a luck with a mean of zero. Good ones make it explain more of the result."""

    slip: float = 0.3
    gap_scale: float = 1.0  # times the game's median gap between its two best-rated actions
    playouts: int = 1000  # for a deal or a decision, times about how far the round will move the equity


class Fitted(NamedTuple):
    """What the playouts' kernels take, each as an array of one record."""

    rules: NDArray[np.void]
    reference: NDArray[np.void]
    table: NDArray[np.void]

    def equities(self, states: States) -> NDArray[np.float64]:
        """[sides] of the first state, which is at a round's end"""
        equities = np.empty(states["sides"][0])
        playouts.write_equities(states, self.table, equities)
        return equities

    def results(self, states: States, seed: int, how_many: int) -> NDArray[np.float64]:
        """[how_many, sides] the equities in which playouts of the first state end"""
        results = np.empty((how_many, states["sides"][0]))
        playouts.write_results(states, *self, np.uint64(seed), results)
        return results


def _before_a_deal(setup: Setup, rounds_left: int, lead: int, deals: int) -> States:
    """Side 0 has this lead over every other side."""
    states = Game.from_setup(setup, 0).states.copy()
    states["status"], states["round"], states["next_dealer"] = (
        ROUND_OVER,
        setup.rounds - rounds_left - 1,
        1 - deals,
    )
    states["scores"][0, : setup.players] -= lead // setup.sides
    states["scores"][0, : setup.players : setup.sides] += lead
    return states


def _fill_table(setup: Setup, fitted: Fitted, usual_gain: float) -> None:
    """Backward induction: each round's playouts end in the equities of the round after it."""
    leads = np.unique(np.round(usual_gain * SAMPLED_LEADS).astype(int))
    fitted.table["unit"] = unit = max(1, math.ceil(leads[-1] / MAX_LEAD))
    for left in range(1, min(setup.rounds - 1, MAX_ROUNDS_LEFT) + 1):
        for deals in (0, 1):
            standings = (_before_a_deal(setup, left, lead, deals) for lead in leads)
            seed, how_many = 2 * left + deals, LAST_ROUND_PLAYOUTS // left
            sampled = [fitted.results(states, seed, how_many)[:, 0].mean() for states in standings]
            chances = np.interp(unit * np.arange(-MAX_LEAD, MAX_LEAD + 1), leads, sampled).clip(LEAST_CHANCE)
            fitted.table["odds"][0, left, deals] = (1 / chances - 1) / (setup.sides - 1)


@functools.lru_cache(maxsize=16)
def fit(setup: Setup, settings: ValueFunction) -> Fitted:
    if not setup.spec.has_strategy:
        setup.spec.require(None, "strategy for the bots, which measuring luck needs")
    phases, gains = np.empty((2, SAMPLED_DECISIONS), np.int64)
    gaps = np.empty(SAMPLED_DECISIONS)
    sample_gaps(setup.new_states(1), setup.compiled_rules, np.uint64(0), phases, gaps, gains)
    by_phase = [gaps[(phases == phase) & (gaps > 0)] for phase in range(MAX_PHASES)]
    usual_gaps = [settings.gap_scale * _median(one) for one in by_phase]
    fitted = Fitted(
        setup.compiled_rules, np.array([(settings.slip, usual_gaps)], REFERENCE), np.zeros(1, EQUITIES)
    )
    _fill_table(setup, fitted, _median(gains[gains > 0]))
    return fitted


def _median(values: NDArray[Any]) -> float:
    return float(np.median(values)) if len(values) else 1.0
