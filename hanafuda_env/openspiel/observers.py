"""What OpenSpiel shows a player of a state: the present alone, or all that it has seen."""

from typing import Any

import numpy as np

from hanafuda_env.core.layouts import Layout
from hanafuda_env.openspiel.states import SpielState

BEFORE_THE_DEAL = "The cards are not dealt yet."


class PresentObserver:
    """The seat's view, as text and as the environments' tensor."""

    def __init__(self, layout: Layout, version: int) -> None:
        self._version = version
        self.tensor = np.zeros(layout.size, np.float32)
        self.dict = {name: self.tensor[layout[name]] for name in layout}

    def set_from(self, state: SpielState, player: int) -> None:
        match = state.match
        self.tensor[:] = match.game.view(player).observation(self._version) if match else 0

    def string_from(self, state: SpielState, player: int) -> str:
        return str(state.match.game.view(player)) if state.match else BEFORE_THE_DEAL


class RecallObserver:
    """The seat's information state, which has no tensor."""

    tensor = None

    def __init__(self) -> None:
        self.dict: dict[str, Any] = {}

    def set_from(self, state: SpielState, player: int) -> None:
        """There is no tensor to fill."""

    def string_from(self, state: SpielState, player: int) -> str:
        return state.match.recalled_by(player) if state.match else BEFORE_THE_DEAL
