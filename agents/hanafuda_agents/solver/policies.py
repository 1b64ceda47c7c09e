"""An agent's plan, from its policy at each information set that its own play can reach."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.agent import Agent, AgentError, blaming
from hanafuda_agents.players.bots import Bot, Random
from hanafuda_agents.players.equilibrium import Equilibrium
from hanafuda_agents.players.policy import PolicyAgent
from hanafuda_agents.search.evaluator import policies
from hanafuda_agents.solver.information_sets import SetBatch, keys_of, reached_sets
from hanafuda_agents.solver.sequence_form import BySequence
from hanafuda_agents.solver.tree import Tree
from hanafuda_env import View
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import count, first, rest
from hanafuda_env.engine.jit import Array, kernel
from hanafuda_env.support.errors import brief

_TOLERANCE = 1e-4  # of a sum of probabilities, which may be float32


def _checked_policy(agent: Agent, view: View) -> NDArray[np.float64]:
    legal, size = view.legal_actions(), view.setup.spec.num_actions
    with blaming(agent):
        given = agent.policy(view)
        policy = np.asarray(given, np.float64)
    if policy.shape == (size,) and policy.min() >= 0:
        on_legal = policy[legal].sum()
        if abs(on_legal - 1) < _TOLERANCE and policy.sum() - on_legal < _TOLERANCE:
            return policy
    raise AgentError(
        f"The policy of {agent.name} must be {size} probabilities that add up to 1 on the legal actions "
        f"{legal}, not {brief(given)}."
    )


def _weights(agent: Agent, batch: SetBatch) -> NDArray[np.floating[Any]]:
    """[sets, actions], in proportion to the policy on the legal actions.

    The built-in agents answer for a whole batch, unless a subclass has its own `policy` or `choose`.
    """
    setup, states, rows = batch.tree.setup, batch.states, np.arange(len(batch.states))
    kind, size = type(agent), setup.spec.num_actions
    if kind.policy is Random.policy:
        return np.ones((len(rows), size))
    if isinstance(agent, Equilibrium) and kind.policy is Equilibrium.policy:
        return agent.policies(states, rows, keys_of(batch.tree, batch.choices)[batch.places["choice"]])
    if isinstance(agent, Bot) and (kind.policy, kind.choose) == (Agent.policy, Bot.choose):
        return np.eye(size)[agent.act_in_states(setup, states)]
    if isinstance(agent, PolicyAgent) and kind.policy is PolicyAgent.policy:
        weights = policies(agent, setup, states, rows, 0, batch.histories)
    else:
        weights = np.array([_checked_policy(agent, view) for view in batch.views()])
    return (
        np.eye(size)[weights.argmax(axis=1)] if isinstance(agent, PolicyAgent) and agent.greedy else weights
    )


@kernel
def _extend_plan(states: Array, rules: Array, places: Array, weights: Array, plan: Array) -> None:
    for row in range(len(states)):
        actions, start, total = interface.legal(states[row], rules[0]), places[row].first_sequence, 0.0
        end = start + count(actions)
        for sequence in range(start, end):
            plan[sequence] = weights[row, first(actions)]
            total += plan[sequence]
            actions = rest(actions)
        for sequence in range(start, end):
            plan[sequence] *= plan[places[row].parent] / total


def plan_of(
    agent: Agent,
    tree: Tree,
    seat: int,
    dealer: int,
    samples: int = 1,
    advance: Callable[[int], None] = lambda sets: None,
) -> BySequence:
    """As the tree's `seat`, in matches that the seat `dealer` deals. Each policy is the mean of `samples`."""
    plan = np.zeros(tree.seats[seat].sequences)
    plan[0] = 1
    for batch in reached_sets(tree, seat, dealer, plan):
        if len(batch.states):
            weights = np.ascontiguousarray(_weights(agent, batch), np.float64)
            for _ in range(samples - 1):
                weights += _weights(agent, batch)
            _extend_plan(batch.states, tree.setup.compiled_rules, batch.places, weights, plan)
        advance(batch.covered)
    return plan
