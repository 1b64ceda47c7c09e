"""The PettingZoo AEC environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from hanafuda_env.core.deals import read_deals
from hanafuda_env.core.game import Game
from hanafuda_env.core.rules import RulesLike
from hanafuda_env.core.setup import HISTORY_VERSION, make_setup, pays_for_win
from hanafuda_env.engine import many, single
from hanafuda_env.engine.state import CUT_OFF, NOBODY
from hanafuda_env.render.modes import RENDER_FPS, RENDER_MODES, check_render_mode, render_as
from hanafuda_env.support.errors import HanafudaError, brief, unknown
from hanafuda_env.support.seeds import derive_seed, resolve_seed

Observation = dict[str, NDArray[Any]]


class HanafudaEnv(AECEnv[str, Observation, int | None]):
    """Made by `hanafuda_env.env`. It checks its own use, so it needs none of PettingZoo's wrappers."""

    _has_history = False

    def __init__(
        self,
        game: str = "koikoi",
        *,
        rules: RulesLike = None,
        players: int | None = None,
        rounds: int | None = None,
        reward: str = "points",
        version: int = 0,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        self._setup = setup = make_setup(game, rules, players, rounds)
        self._for_win = pays_for_win(reward)
        layout, full_layout = setup.layouts(version)
        self._sizes = layout.size, setup.spec.num_actions
        self._has_history = version == HISTORY_VERSION
        self._game: Game | None = None
        self._seed = 0  # the first reset sets it, so that copies made before then deal differently
        self._paid = False
        self.render_mode = check_render_mode(render_mode)
        self.metadata = {
            "name": f"{setup.spec.name}_v{version}",
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(setup.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.agents: list[str] = []
        self.action_spaces = {agent: spaces.Discrete(setup.spec.num_actions) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(*layout.bounds(), dtype=np.float32),
                action_mask=spaces.Box(0, 1, (setup.spec.num_actions,), np.int8),
            )
            for agent in self._seats
        }
        self.state_space = spaces.Box(*full_layout.bounds(), dtype=np.float32)

    @property
    def game(self) -> Game:
        """The match in play, hidden cards included. Step the environment, not this."""
        if self._game is None:
            raise HanafudaError("Call reset() before using the environment.")
        return self._game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start the match of `Game(seed=seed)`. `options["deals"]` sets deals; other keys are ignored."""
        if not isinstance(options, Mapping | None):
            raise HanafudaError(f"options is a dictionary, not {brief(options)}.")
        given = options.get("deals") if options else None
        deals = () if given is None else read_deals(self._setup, given)
        goes_on = seed is None and self._game is not None
        self._seed = derive_seed(self._seed, "next") if goes_on else resolve_seed(seed)
        self._game = Game.from_setup(self._setup, self._seed, deals)
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self._game.mover]
        self._skip_agent_selection = None
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        if not isinstance(agent, str) or agent not in self._seats:
            raise unknown("agent", agent, self._seats)
        observation, mask = np.empty(self._sizes[0], np.float32), np.empty(self._sizes[1], np.int8)
        single.observe(self.game.states, self._setup.compiled_rules, self._seats[agent], observation, mask)
        histories = self.game.histories() if self._has_history else None
        self._setup.finish_observations(self.game.states, (0,), (self._seats[agent],), observation, histories)
        return {"observation": observation, "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        self._require_agents()
        return super().last(observe)

    def _require_agents(self) -> None:
        if not self.agents:
            raise HanafudaError("No match is in play: call reset().")

    def step(self, action: int | None) -> None:
        """An illegal action raises a ValueError and changes nothing."""
        self._require_agents()
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise HanafudaError(f"The match is over, so {agent} steps with None, not {brief(action)}.")
            self._was_dead_step(action)
            return
        game = self.game
        round_ended, player = game.advance(action)
        self._cumulative_rewards[agent] = 0.0
        if round_ended:
            self.rewards = dict(zip(self.agents, game.last_rewards(self._for_win), strict=True))
            self._accumulate_rewards()
        elif self._paid:
            self.rewards = dict.fromkeys(self.agents, 0.0)
        self._paid = round_ended
        if player == NOBODY:
            cut_off = game.read_field("status") == CUT_OFF
            (self.truncations if cut_off else self.terminations).update(dict.fromkeys(self.agents, True))
            player = (self._seats[agent] + 1) % len(self.agents)
        self.agent_selection = self.possible_agents[player]
        if self.render_mode == "human":
            self.render()

    def state(self) -> NDArray[np.float32]:
        """The mover's observation and the cards it cannot see. For a critic only."""
        out = np.empty((1, *self.state_space.shape), np.float32)
        many.observe_all(self.game.states, self._setup.compiled_rules, out)
        return out.reshape(-1)

    def render(self) -> Any:
        """The table as the selected agent sees it."""
        game = self.game
        return render_as(self.render_mode, game.view(self._seats[self.agent_selection]))

    def close(self) -> None:
        """Nothing is held open."""


env = HanafudaEnv
