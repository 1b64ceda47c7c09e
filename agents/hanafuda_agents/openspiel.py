"""OpenSpiel's bots as agents, and agents as its bots and policies.

It needs the openspiel extra; docs/reference/libraries.md describes it.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.agent import Agent, checked_act
from hanafuda_agents.loading import load
from hanafuda_agents.networks.afterstates.equity import prior_table
from hanafuda_env import Game, HanafudaError, View
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine.afterstates import LEAD_CAP, ROUNDS_CAP, lead_in_units
from hanafuda_env.openspiel.games import CHANCE_KINDS, SpielGame, state_from
from hanafuda_env.openspiel.states import CardState, MatchState, SpielState
from hanafuda_env.support.errors import brief, from_extra, one_of, whole

__all__ = ["ISMCTS", "AgentBot", "AgentPolicy", "BotAgent"]

_ismcts = from_extra("open_spiel.python.algorithms.ismcts", "openspiel")
_mcts = from_extra("open_spiel.python.algorithms.mcts", "openspiel")
_policy = from_extra("open_spiel.python.policy", "openspiel")
_pyspiel = from_extra("pyspiel", "openspiel")


def _prepared(game: object, agent: Any, seed: int | None) -> Agent:
    if not isinstance(game, SpielGame):
        raise HanafudaError(f"Expected one of OpenSpiel's hanafuda games, not {brief(game)}.")
    loaded = load(agent, seed=seed)
    loaded.prepare_for_setup(game.setup)
    return loaded


class AgentBot(_pyspiel.Bot):  # type: ignore[name-defined]
    """An agent, or anything that `load` takes, as a bot for any seat."""

    def __init__(self, game: Any, agent: Any, seed: int | None = None) -> None:
        super().__init__()
        self._agent = _prepared(game, agent, seed)

    def restart_at(self, state: MatchState) -> None:
        """An agent is shown each position whole, so there is nothing to forget."""

    def step(self, state: MatchState) -> int:
        by_cards = isinstance(state, CardState)
        return checked_act(
            self._agent, state.to_game(self._agent.draw_internal_seed()) if by_cards else state.to_game()
        )


class AgentPolicy(_policy.Policy):  # type: ignore[name-defined]
    """A fair agent's `policy`, for all seats.

    An agent that searches may answer differently each time, so the first answer for a state is kept.
    """

    def __init__(self, game: Any, agent: Any, seed: int | None = None) -> None:
        self._agent = _prepared(game, agent, seed)
        if self._agent.sees_all:
            raise HanafudaError(
                f"{self._agent.name} sees every card, so it has no policy for an information state."
            )
        super().__init__(game, list(range(game.num_players())))
        self._answers: dict[str, dict[int, float]] = {}

    def action_probabilities(self, state: MatchState, player_id: int | None = None) -> dict[int, float]:
        seat = state.current_player() if player_id is None else player_id
        if seat < 0 or seat != state.current_player():
            return {}
        if (known := state.recalled_by(seat)) not in self._answers:
            view = state.view(seat)
            assert view is not None
            chances = self._agent.policy(view)
            self._answers[known] = {action: float(chances[action]) for action in view.legal_actions()}
        return dict(self._answers[known])


class BotAgent(Agent):
    """Plays as the bot that `make_bot(game, player, seed)` returns.

    The arena asks about many matches in turn, so each decision gets a new bot. Its state is a world drawn
    from the mover's view, so it is fair even if it reads the hidden cards. `chance` is its game's parameter.
    """

    _chance = "seed"  # for a pickle, or a subclass, that has none

    def __init__(self, make_bot: Callable[[Any, int, int], Any], chance: str = "seed") -> None:
        if not callable(make_bot):
            raise HanafudaError(f"Expected a function of (game, player, seed), not {brief(make_bot)}.")
        self._make_bot, self._chance = make_bot, one_of("chance", chance, CHANCE_KINDS)

    def choose(self, view: View) -> int:
        state = state_from(view.sample(self.draw_internal_seed()), self._chance)
        return int(self._make_bot(state.get_game(), view.seat, self.draw_internal_seed() % 2**31).step(state))


class _RoundRollouts:
    """An OpenSpiel evaluator: random play to the round's end, then what the standing is worth."""

    def __init__(self, rollouts: int, rng: np.random.RandomState) -> None:
        self._rollouts, self._rng = rollouts, rng

    def prior(self, state: SpielState) -> list[tuple[int, float]]:
        legal = state.legal_actions()
        return [(action, 1 / len(legal)) for action in legal]

    def evaluate(self, state: SpielState) -> NDArray[np.float64]:
        return np.mean([self._play_out(state.to_game()) for _ in range(self._rollouts)], axis=0)

    def _play_out(self, game: Game) -> list[float]:
        ended = False
        while not ended:
            legal = game.legal_actions()
            ended = game.advance(legal[int(self._rng.random() * len(legal))])[0]
        if game.is_over:
            return game.last_rewards(for_win=True)
        equity = prior_table(game.setup)[min(game.rounds - game.round, ROUNDS_CAP - 1)]
        scores, dealer, unit = game.scores, game.dealer, game.setup.spec.lead_unit
        leads = [lead_in_units(scores, game.sides, seat, unit) for seat in range(game.players)]
        return [
            equity[int(seat == dealer), LEAD_CAP + min(max(lead, -LEAD_CAP), LEAD_CAP)]
            for seat, lead in enumerate(leads)
        ]


class ISMCTS(BotAgent):
    """OpenSpiel's Python ISMCTS bot, with every random choice drawn from this agent's seed."""

    name = "OpenSpiel ISMCTS"

    def __init__(
        self,
        simulations: int = 100,
        uct_c: float = 1.0,
        rollouts: int = 3,
        horizon: str = "round",
        final: str = "max_value",
    ) -> None:
        self.simulations = whole("simulations", simulations, 2, 1_000_000)  # the first only opens the root
        if type(uct_c) is bool or not isinstance(uct_c, int | float) or not 0 <= uct_c < np.inf:
            raise HanafudaError(f"uct_c must be a finite number of 0 or more, not {brief(uct_c)}.")
        self.uct_c = uct_c
        self.rollouts = whole("rollouts", rollouts, 1, 10_000)
        self.horizon = one_of("horizon", horizon, ("round", "match"))
        self.final = one_of("final", final, ("max_value", "max_visit_count"))
        super().__init__(self._new_bot)

    def _new_bot(self, game: Any, player: int, seed: int) -> Any:
        rng = np.random.RandomState(seed)
        evaluator = _RoundRollouts if self.horizon == "round" else _mcts.RandomRolloutEvaluator
        bot = _ismcts.ISMCTSBot(
            game,
            evaluator(self.rollouts, rng),
            self.uct_c,
            self.simulations,
            random_state=rng,
            final_policy_type=_ismcts.ISMCTSFinalPolicyType[self.final.upper()],
        )
        bot.set_resampler(lambda state, seat: state.resample_from_infostate(seat, rng.random))
        return bot

    def prepare_for_setup(self, setup: Setup) -> None:
        prior_table(setup)

    def reported_options(self) -> Mapping[str, Any]:
        return {key: getattr(self, key) for key in ("simulations", "uct_c", "rollouts", "horizon", "final")}
