"""The learning network's matches against other agents, and its exact exploitability."""

import functools
from collections.abc import Callable, Sequence

import hanafuda_agents
from hanafuda_agents.players.network import from_network
from hanafuda_agents.solver.exact import exploitability_in
from hanafuda_agents.solver.tree import build_tree
from hanafuda_agents.tournament.rows import Pair
from hanafuda_env.support.seeds import derive_seed
from hanafuda_training.learners.base import Learner


def load_opponents(names: Sequence[str], learner: Learner) -> dict[str, hanafuda_agents.Agent]:
    """Loaded before training starts, so that a misspelt name does not wait until its end."""
    opponents = {name: hanafuda_agents.load(name) for name in names}
    for name, agent in opponents.items():
        agent.name = name
        agent.prepare_for_setup(learner.setup)
    return opponents


def _as_agent(learner: Learner) -> hanafuda_agents.Agent:
    agent = from_network(learner.network, learner.greedy, learner.config.observation_version)
    agent.name = "learner"
    return agent


def exact_measure(learner: Learner, progress: bool) -> Callable[[], float] | None:
    """What gives the learner's exploitability, if the config asks for it. It is computed once an update."""
    if not learner.config.evaluation.exploitability:
        return None
    tree = build_tree(learner.setup, progress)
    after = functools.cache(lambda steps: exploitability_in(tree, _as_agent(learner)))
    return lambda: after(learner.steps)


def evaluate(
    learner: Learner, opponent: hanafuda_agents.Agent, matches: int, purpose: str, progress: bool = False
) -> Pair:
    """Each purpose has its own deals, none of them trained on."""
    setup, config = learner.setup, learner.config
    results = hanafuda_agents.arena(
        [_as_agent(learner), opponent],
        setup.spec.name,
        setup.rules,
        players=setup.players,
        rounds=setup.rounds,
        matches=matches,
        seed=derive_seed(config.seed, purpose),
        one_way=True,
        workers=1,
        progress=progress,
    )
    return results.pairs[0]
