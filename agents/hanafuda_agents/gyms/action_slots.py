"""A Gymnasium wrapper that suits a stock learner's small MLP: it describes the legal actions, one a slot.

With the cards as inputs and outputs, such a network must learn for each card apart what it matches.
"""

import functools
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from hanafuda_agents.gyms.envs import GymEnv, Info
from hanafuda_env import View
from hanafuda_env.cards import DECK
from hanafuda_env.core.setup import Setup
from hanafuda_env.engine.bits import MONTHS
from hanafuda_env.support.errors import HanafudaError, as_integer, brief

Tensor = NDArray[np.float32]

WORTH_BY_KIND = {"light": 1.0, "animal": 0.5, "ribbon": 0.25, "plain": 0.05}
SLOT = "captures", "worth_taken", "worth_laid", "is_safe"

_WORTHS = np.array([WORTH_BY_KIND[card.kind] for card in DECK], np.float32)
_KINDS = np.array([[card.kind == kind for card in DECK] for kind in WORTH_BY_KIND], np.float32)
_IN_MONTH = len(DECK) // MONTHS
_COUNT_SCALE = 8


class _Describer:
    def __init__(self, setup: Setup) -> None:
        self.slots = setup.codebook.most_rows  # every legal action has an afterstate
        self._layout = layout = setup.layouts(0)[0]
        self._names = set(layout)
        self._piles = setup.spec.require(setup.spec.piles, "`piles`, which ActionSlots needs")(setup.players)
        places = np.arange(layout.size)
        self._others = np.concatenate(
            [places[layout[field.name]] for field in layout.fields if field.kind not in ("cards", "order")]
        )
        self.size = len(self.describe(np.zeros(layout.size, np.float32), []))

    def _cards(self, observation: Tensor, *fields: str) -> Tensor:
        planes = (observation[self._layout[name]] for name in fields if name in self._names)
        return sum(planes, np.zeros(len(DECK), np.float32))

    def describe(self, observation: Tensor, legal: list[int]) -> Tensor:
        best_match = (self._cards(observation, *self._piles.lying) * _WORTHS).reshape(MONTHS, -1).max(axis=1)
        unseen = self._cards(observation, "unseen").reshape(MONTHS, -1).max(axis=1)
        is_pick = self._cards(observation, "pending").any()
        slots = np.zeros((self.slots, len(SLOT)), np.float32)
        for slot, action in zip(slots, legal, strict=False):
            if action < len(DECK):
                month, worth = action // _IN_MONTH, _WORTHS[action]
                taken = worth + (0 if is_pick else best_match[month])
                slot[:] = (1, taken, 0, not unseen[month]) if best_match[month] else (0, 0, worth, 0)
        counts = [_KINDS @ self._cards(observation, *side) / _COUNT_SCALE for side in self._piles[:2]]
        return np.concatenate([slots.ravel(), *counts, observation[self._others]])


_describer = functools.lru_cache(maxsize=16)(_Describer)


class ActionSlots(gymnasium.Wrapper[Tensor, Any, Any, Any]):
    """Action n is the nth legal action, and the observation says what each would take or lay down."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        if not isinstance(env.unwrapped, GymEnv) or not isinstance(env.observation_space, spaces.Box):
            raise HanafudaError(
                "ActionSlots wraps one of our single environments, without mask_in_observation."
            )
        self._describer, self._legal = _describer(env.unwrapped.setup), list[int]()
        self.action_space = spaces.Discrete(self._describer.slots)
        self.observation_space = spaces.Box(-np.inf, np.inf, (self._describer.size,), np.float32)

    @staticmethod
    def observe(view: View) -> tuple[Tensor, NDArray[np.bool_]]:
        """The wrapper's observation and mask, for an agent. Slot n is `view.legal_actions()[n]`."""
        describer, legal = _describer(view.setup), view.legal_actions()
        return describer.describe(view.observation(), legal), np.arange(describer.slots) < len(legal)

    def action_masks(self) -> NDArray[np.bool_]:
        return np.arange(self._describer.slots) < len(self._legal)

    def _present(self, observation: Tensor, info: Info) -> tuple[Tensor, Info]:
        self._legal = np.flatnonzero(info["action_mask"]).tolist()
        info = info | {"action_mask": self.action_masks().astype(np.int8)}
        return self._describer.describe(observation, self._legal), info

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Tensor, Info]:
        return self._present(*self.env.reset(seed=seed, options=options))

    def step(self, action: int) -> tuple[Tensor, SupportsFloat, bool, bool, Info]:
        """An empty slot is an illegal action."""
        if (slot := as_integer(action)) is None:
            raise HanafudaError(f"An action is a whole number, not {brief(action)}.")
        observation, reward, terminated, truncated, info = self.env.step(
            self._legal[slot] if 0 <= slot < len(self._legal) else -1
        )
        described, info = self._present(observation, info)
        return described, reward, terminated, truncated, info
