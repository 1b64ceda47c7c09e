"""Matches of the learning network against other agents."""

from collections.abc import Sequence

import hanafuda_agents
from hanafuda_agents.players.network import from_network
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


def evaluate(
    learner: Learner, opponent: hanafuda_agents.Agent, matches: int, purpose: str, progress: bool = False
) -> Pair:
    """Each purpose has its own deals, none of them trained on."""
    setup, config = learner.setup, learner.config
    agent = from_network(learner.network, learner.greedy, config.observation_version)
    agent.name = "learner"
    results = hanafuda_agents.arena(
        [agent, opponent],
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
