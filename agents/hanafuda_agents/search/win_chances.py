"""Each seat's chance of winning the match, from a network's value for the mover."""

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.search.evaluator import Evaluator
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine import interface
from hanafuda_env.engine.afterstates import LEAD_CAP
from hanafuda_env.engine.jit import Array, kernel
from hanafuda_env.envs.matches import GetHistories, Rows, States

Chances = NDArray[np.float64]

_LEAST_CHANCE = 1e-6


@kernel
def _write_equities(states: Array, rules: Array, rows: Array, equity: Array, out: Array) -> None:
    """[rows, sides]: what each side's lead is worth, as if this round were still to be dealt."""
    for line in range(len(rows)):
        for side in range(out.shape[1]):
            lead, rounds, deals = interface.standing(states[rows[line]], rules[0], side)
            out[line, side] = equity[min(rounds, len(equity) - 1), deals, LEAD_CAP + lead]


def _by_side(
    evaluator: Evaluator, setup: Setup, states: States, rows: Rows, histories: GetHistories
) -> Chances:
    """The mover's chance is the network's. The other sides share the rest by their scores."""
    values = evaluator.logits_and_values(setup, states, rows, 0, histories)[1]
    values = np.asarray(values.cpu().double() if hasattr(values, "cpu") else values, np.float64).reshape(-1)
    loss = 1 if evaluator.forecasts_rounds else 1 / (setup.sides - 1)  # the value of a lost match, negated
    own, movers = (
        ((values + loss) / (1 + loss)).clip(0, 1),
        (np.arange(len(rows)), states["player"][rows] % setup.sides),
    )
    shares = np.ones((len(rows), setup.sides))
    if setup.sides > 2 and setup.spec.codebook:
        _write_equities(states, setup.compiled_rules, rows, evaluator.equity_table(setup), shares)
        shares = (1 + shares).clip(_LEAST_CHANCE)
    shares[movers] = 0
    shares *= ((1 - own) / shares.sum(axis=1))[:, None]
    shares[movers] = own
    return shares


def win_chances(evaluator: Evaluator, setup: Setup, states: States, histories: GetHistories) -> Chances:
    """[states, seats]. A finished match has its true shares, and partners have their side's."""
    scores, rows = states["scores"][:, : setup.sides], np.flatnonzero(states["player"] >= 0)
    winners = scores == scores.max(axis=1, keepdims=True)
    chances: Chances = winners / winners.sum(axis=1, keepdims=True)
    if len(rows):
        chances[rows] = _by_side(evaluator, setup, states, rows, histories)
    return chances[:, np.arange(setup.players) % setup.sides]
