"""What OpenSpiel shows a player of a state: the present alone, or all that it has seen."""

import numpy as np

from hanafuda_env.core.layouts import Layout
from hanafuda_env.openspiel.recall import BEFORE_THE_DEAL
from hanafuda_env.openspiel.states import MatchState


class PresentObserver:
    """The seat's view, as text and as the environments' tensor."""

    def __init__(self, layout: Layout, version: int) -> None:
        self._version = version
        self.tensor = np.zeros(layout.size, np.float32)
        self.dict = {name: self.tensor[layout[name]] for name in layout}

    def set_from(self, state: MatchState, player: int) -> None:
        view = state.view(player)
        self.tensor[:] = view.observation(self._version) if view else 0

    def string_from(self, state: MatchState, player: int) -> str:
        return str(state.view(player) or BEFORE_THE_DEAL)


class RecallObserver(PresentObserver):
    """The seat's information state. Its text recalls the whole match, and its tensor the round."""

    def string_from(self, state: MatchState, player: int) -> str:
        return state.recalled_by(player)
