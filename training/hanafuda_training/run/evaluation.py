"""A network's matches against other agents, and its exact exploitability, as the config asks for them."""

from torch import nn

import hanafuda_agents
from hanafuda_agents.players.network import from_network
from hanafuda_agents.solver.exact import exploitability_in
from hanafuda_agents.solver.tree import build_tree
from hanafuda_agents.tournament.rows import Pair
from hanafuda_env.support.seeds import derive_seed
from hanafuda_training.learners.base import Learner

EXPLOITABILITY, WIN_RATE = "charts/exploitability", "win_rate/"  # a tag, and the start of some


class Evaluator:
    """It is made before training starts, so that a misspelt name does not wait until its end."""

    def __init__(self, learner: Learner, progress: bool) -> None:
        self._learner, self._progress = learner, progress
        self._settings = settings = learner.config.evaluation
        self._opponents = {
            name: hanafuda_agents.load(name) for name in (*settings.opponents, *settings.final_opponents)
        }
        for name, agent in self._opponents.items():
            agent.name = name
            agent.prepare_for_setup(learner.setup)
        self._tree = build_tree(learner.setup, progress) if settings.exploitability else None

    def for_curves(self, network: nn.Module) -> dict[str, float]:
        """By TensorBoard tag. The deals are the same each time."""
        scalars: dict[str, float] = {}
        for name in self._settings.opponents:
            pair = self._play(network, name, self._settings.matches, "curves", False)
            scalars |= {WIN_RATE + name: pair.win_rate, f"margin/{name}": pair.margin}
        if (exact := self.exploitability(network)) is not None:
            scalars[EXPLOITABILITY] = exact
        return scalars

    def in_words(self, scalars: dict[str, float]) -> str:
        """What `for_curves` gave, for the progress bar."""
        if EXPLOITABILITY in scalars:
            return f"exploitability {scalars[EXPLOITABILITY]:.3g}"
        name = self._settings.opponents[-1]
        return f"wins {scalars[WIN_RATE + name]:.0%} of {self._settings.matches} against {name}"

    def closing_matches(self, network: nn.Module) -> list[Pair]:
        settings = self._settings
        return [
            self._play(network, name, settings.final_matches, "final", self._progress)
            for name in settings.final_opponents
        ]

    def exploitability(self, network: nn.Module) -> float | None:
        return exploitability_in(self._tree, self._as_agent(network)) if self._tree else None

    def _as_agent(self, network: nn.Module) -> hanafuda_agents.Agent:
        agent = from_network(network, self._learner.greedy, self._learner.config.observation_version)
        agent.name = "learner"
        return agent

    def _play(self, network: nn.Module, opponent: str, matches: int, purpose: str, progress: bool) -> Pair:
        """Each purpose has its own deals, none of them trained on."""
        setup = self._learner.setup
        results = hanafuda_agents.arena(
            [self._as_agent(network), self._opponents[opponent]],
            setup.spec.name,
            setup.rules,
            players=setup.players,
            rounds=setup.rounds,
            matches=matches,
            seed=derive_seed(self._learner.config.seed, purpose),
            one_way=True,
            workers=1,
            progress=progress,
        )
        return results.pairs[0]
