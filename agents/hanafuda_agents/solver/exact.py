"""Exact figures for agents. The payoff is 1 for a win, -1 for a loss and 0 for a tie."""

import itertools
from typing import Any

import numpy as np

from hanafuda_agents.agent import Agent, blaming
from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_agents.loading import load
from hanafuda_agents.solver.policies import plan_of
from hanafuda_agents.solver.sequence_form import best_response_value, dealers_value
from hanafuda_agents.solver.size import check_solvable
from hanafuda_agents.solver.tree import Tree, build_tree
from hanafuda_env.core.rules import RulesLike
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.support.errors import HanafudaError, flag, whole

MAX_SAMPLES = 10_000

# The agent's seat in the tree, and the dealer's in the match. An agent need not play both seats alike.
_SEATINGS = tuple(itertools.product(range(2), range(2)))


def fair_agent(source: Any, setup: Setup, seed: int | None = None) -> Agent:
    agent = load(source, seed)
    if agent.sees_all:
        raise HanafudaError(f"{agent.name} sees every card, so it has no policy to evaluate exactly.")
    with blaming(agent):
        agent.prepare_for_setup(setup)
    return agent


def exploitability_in(tree: Tree, agent: Agent, samples: int = 1, progress: bool = False) -> float:
    with progress_bar("information sets", 2 * tree.information_sets, 0, progress) as advance:

        def best_against(seat: int, dealer: int) -> float:
            plan = plan_of(agent, tree, seat, dealer, samples, lambda sets: advance(sets, "asking the agent"))
            return best_response_value(tree, 1 - seat, plan, np.empty(tree.seats[1 - seat].sequences))

        return max(0.0, sum(itertools.starmap(best_against, _SEATINGS)) / len(_SEATINGS))


def exploitability(
    agent: Any,
    game: str = "koikoi",
    rules: RulesLike = None,
    *,
    players: int | None = None,
    rounds: int | None = None,
    seed: int | None = 0,
    samples: int = 1,
    progress: bool = False,
) -> float:
    """A best response's share of wins less its share of losses, against a fair agent's `policy`.

    It is exact, and equals OpenSpiel's NashConv / 2. Only small games of one round are within reach.
    `agent` is anything that `load` takes. If its `policy` is itself random, as a search's is, the figure is
    for the mean of `samples` answers in each position, drawn from `seed`.
    """
    setup, shown = make_setup(game, rules, players, rounds), flag("progress", progress)
    samples = whole("samples", samples, 1, MAX_SAMPLES)
    check_solvable(setup)
    found = fair_agent(agent, setup, seed)
    return exploitability_in(build_tree(setup, shown), found, samples, shown)


def exact_win_rate(a: Any, b: Any, setup: Setup) -> float:
    """The share of the wins that `a` can expect in an arena against `b`, with ties as halves."""
    check_solvable(setup)
    one, two, tree = fair_agent(a, setup), fair_agent(b, setup), build_tree(setup)

    def value(seat: int, dealer: int) -> float:
        own, other = plan_of(one, tree, seat, dealer), plan_of(two, tree, 1 - seat, dealer)
        return -dealers_value(tree, other, own) if seat else dealers_value(tree, own, other)

    return (1 + sum(itertools.starmap(value, _SEATINGS)) / len(_SEATINGS)) / 2
