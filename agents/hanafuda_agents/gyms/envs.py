"""The Gymnasium environments: one learner against a chosen opponent, single and vectorised."""

import inspect
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from hanafuda_agents.gyms.episodes import Episodes
from hanafuda_env import Game, HanafudaError
from hanafuda_env.core.setup import Setup
from hanafuda_env.envs.batch import MAX_ENVS
from hanafuda_env.envs.matches import Rows, as_actions
from hanafuda_env.render.modes import RENDER_FPS, RENDER_MODES, check_render_mode, render_as
from hanafuda_env.support.errors import as_integer, brief, flag, unknown, whole
from hanafuda_env.support.seeds import resolve_seed

Observation = NDArray[np.float32] | dict[str, NDArray[Any]]
Info = dict[str, Any]

_METADATA = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}
_SET_BY_USER = -1  # Gymnasium's `np_random_seed` once `np_random` has been assigned


def _new_episodes(size: int, options: dict[str, Any], *others: str) -> Episodes:
    known = list(inspect.signature(Episodes).parameters)[1:]
    for key in options:
        if key not in known:
            raise unknown("option", key, [*known, "render_mode", "mask_in_observation", *others])
    return Episodes(size, **options)


def _spaces(episodes: Episodes, with_mask: bool) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    actions = episodes.setup.spec.num_actions
    tensor = spaces.Box(*episodes.layout.bounds(), dtype=np.float32)
    both = spaces.Dict(observation=tensor, action_mask=spaces.Box(0, 1, (actions,), np.int8))
    return both if with_mask else tensor, spaces.Discrete(actions)


def _observation(tensor: NDArray[np.float32], info: Info, with_mask: bool) -> Observation:
    return {"observation": tensor, "action_mask": info["action_mask"].copy()} if with_mask else tensor


def _check_reset(seed: int | None, options: Info | None, *refused: str) -> int | None:
    for key in refused:  # other environments act on these, so ignoring them would mislead
        if options and key in options:
            raise HanafudaError(f"This environment's reset takes no {key}.")
    return None if seed is None else resolve_seed(seed)


def _seed_of_deals(env: "GymEnv | GymVectorEnv", seed: int | None) -> int | None:
    """The seed given to `reset`, or else one from a generator that the user has put in `np_random`."""
    if seed is None and env.np_random_seed == _SET_BY_USER:
        return int.from_bytes(env.np_random.bytes(8), "little")
    return seed


def _with_presence(info: Info, present: NDArray[np.bool_]) -> Info:
    """A vector's info has a mask `_key` of the environments that gave each `key`."""
    return info | {f"_{key}": present.copy() for key in info}


def _autoreset_mode(given: object) -> AutoresetMode:
    for mode in AutoresetMode:
        if given is mode or (isinstance(given, str) and given == mode.value):
            return mode
    raise unknown("autoreset_mode", getattr(given, "value", given), [mode.value for mode in AutoresetMode])


class GymEnv(gymnasium.Env[Observation, Any]):
    """An episode is a match. The options are those of `Episodes`."""

    metadata = _METADATA

    def __init__(
        self, render_mode: str | None = None, *, mask_in_observation: bool = False, **options: Any
    ) -> None:
        self.render_mode = check_render_mode(render_mode)
        self._with_mask = flag("mask_in_observation", mask_in_observation)
        self._duels = _new_episodes(1, options)
        self.observation_space, self.action_space = _spaces(self._duels, self._with_mask)

    @property
    def setup(self) -> Setup:
        return self._duels.setup

    @property
    def game(self) -> Game:
        """A copy of the match in play, hidden cards included."""
        return self._duels.started().game(0).clone()

    def _present(self) -> tuple[Observation, Info]:
        observation, info = self._duels.observe()
        if self.render_mode == "human":
            self.render()
        own = {key: values[0] if values.ndim > 1 else values.item() for key, values in info.items()}
        return _observation(observation[0], own, self._with_mask), own

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        seed = _check_reset(seed, options, "deals", "reset_mask")
        super().reset(seed=seed)
        self._duels.reset(_seed_of_deals(self, seed))
        return self._present()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        number = as_integer(action)
        if number is None:
            raise HanafudaError(f"An action is a whole number, not {brief(action)}.")
        if self._duels.ended[0]:
            raise HanafudaError("The episode is over: call reset().")
        rewards, terminated, truncated = self._duels.step(np.array([min(max(number, -(2**62)), 2**62)]))
        observation, info = self._present()
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def action_masks(self) -> NDArray[np.bool_]:
        """The learner's legal actions, as sb3-contrib asks for them."""
        return self._duels.observe()[1]["action_mask"].astype(np.bool_).reshape(-1)

    def render(self) -> Any:
        return render_as(self.render_mode, self._duels.view(0))


class GymVectorEnv(VectorEnv[Observation, Any, NDArray[Any]]):
    """All matches in one array, with the opponent's decisions batched.

    By default, the step after an episode's last one ignores its action and starts the next episode. With
    "SameStep" the last step starts it, and with "Disabled" the caller, by a reset with a `reset_mask`.
    """

    metadata = {**_METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012 (Gymnasium's attribute)

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        *,
        mask_in_observation: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self.num_envs = whole("num_envs", num_envs, 1, MAX_ENVS)
        self.render_mode = check_render_mode(render_mode)
        self._with_mask = flag("mask_in_observation", mask_in_observation)
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self._duels = _new_episodes(self.num_envs, options, "autoreset_mode")
        self.single_observation_space, self.single_action_space = _spaces(self._duels, self._with_mask)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _observe(self) -> tuple[NDArray[np.float32], Info]:
        observation, info = self._duels.observe()
        info["action_mask"][self._duels.ended] = 1  # any action will do, and no masked softmax is left empty
        return observation, info

    def _present(self) -> tuple[Observation, Info]:
        observation, info = self._observe()
        if self.render_mode == "human":
            render_as("human", self._duels.view(0))
        everyone = np.ones(self.num_envs, np.bool_)
        return _observation(observation, info, self._with_mask), _with_presence(info, everyone)

    def _restart_ended(self) -> Info:
        """Start the ended episodes anew, and return how they ended, as SyncVectorEnv does."""
        ended = self._duels.ended.copy()
        observation, info = self._duels.observe()
        final = np.full(self.num_envs, None, object)
        for row in np.flatnonzero(ended):
            own = {"action_mask": info["action_mask"][row]}
            final[row] = _observation(observation[row].copy(), own, self._with_mask)
        for values in info.values():
            values[~ended] = 0
        self._duels.reset(None, np.flatnonzero(ended))
        return _with_presence({"final_obs": final, "final_info": _with_presence(info, ended)}, ended)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observation, Info]:
        seed = _check_reset(seed, options, "deals")
        chosen = options.get("reset_mask") if options else None
        rows = None if chosen is None else self._rows_of(chosen)
        super().reset(seed=seed)
        self._duels.reset(_seed_of_deals(self, seed), rows)
        return self._present()

    def _rows_of(self, mask: object) -> Rows:
        if not isinstance(mask, np.ndarray) or (mask.dtype, mask.shape) != (np.bool_, (self.num_envs,)):
            raise HanafudaError(
                f"reset_mask is a NumPy array of {self.num_envs} booleans, not {brief(mask)}."
            )
        if not mask.all():
            self._duels.started()
        return np.flatnonzero(mask)

    def step(self, actions: Any) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        if self.autoreset_mode is AutoresetMode.DISABLED and self._duels.ended.any():
            raise HanafudaError(
                f"The episode of environment {self._duels.ended.argmax()} is over: "
                'with autoreset disabled, call reset(options={"reset_mask": ended}).'
            )
        rewards, terminated, truncated = self._duels.step(as_actions(actions, self.num_envs))
        restarts = self.autoreset_mode is AutoresetMode.SAME_STEP and self._duels.ended.any()
        final = self._restart_ended() if restarts else {}
        observation, info = self._present()
        return observation, rewards, terminated, truncated, info | final

    def action_masks(self) -> NDArray[np.bool_]:
        return self._observe()[1]["action_mask"].astype(np.bool_)

    def render(self) -> tuple[Any, ...] | None:
        if self.render_mode in (None, "human"):
            render_as(self.render_mode, self._duels.view(0))
            return None
        return tuple(render_as(self.render_mode, self._duels.view(row)) for row in range(self.num_envs))
