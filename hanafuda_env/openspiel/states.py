"""A match as an OpenSpiel state, with either kind of chance nodes."""

from collections.abc import Callable
from typing import Any

import pyspiel

from hanafuda_env.cards import DECK
from hanafuda_env.core.game import Game
from hanafuda_env.core.view import View
from hanafuda_env.engine.state import NOBODY
from hanafuda_env.openspiel import nodes
from hanafuda_env.openspiel.recall import BEFORE_THE_DEAL, RecalledMatch
from hanafuda_env.support.errors import HanafudaError, whole
from hanafuda_env.support.seeds import resolve_seed

SEED_BYTES, BYTE_VALUES = 8, 256

_CHANCE, _TERMINAL = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
_PLAYER_IDS = {nodes.CHANCE: _CHANCE, NOBODY: _TERMINAL}
_OUTCOMES = tuple((value, 1 / BYTE_VALUES) for value in range(BYTE_VALUES))


def _deserialised(game: Any, text: str) -> Any:
    return game.deserialize_state(text)


def _seed_from(sampler: Callable[[], float]) -> int:
    return (int(sampler() * 2**32) << 32 | int(sampler() * 2**32)) % 2**64


class MatchState(pyspiel.State):
    """OpenSpiel clones a state by a deep copy of each attribute, and serialises it by pickling them."""

    def __reduce__(self) -> tuple[Any, ...]:
        """With the rules themselves. OpenSpiel's own pickle has only the name of their file."""
        return _deserialised, (self.get_game(), self.serialize())

    def view(self, seat: int) -> View | None:
        """None until the cards are dealt."""
        raise NotImplementedError

    def recalled_by(self, seat: int) -> str:
        raise NotImplementedError

    def _outcome_to_string(self, outcome: int) -> str:
        raise NotImplementedError

    def _action_to_string(self, player: int, action: int) -> str:
        if player == _CHANCE:
            return self._outcome_to_string(action)
        spec = self.get_game().setup.spec
        return f"{action} ({spec.action_name(whole('An action', action, 0, spec.num_actions - 1))})"


class SpielState(MatchState):
    """It opens with one chance node for each byte of the match's seed.

    All chance is thus explicit, and the caller's to draw, while the shuffles stay in the engine.
    """

    def __init__(self, game: Any, match: RecalledMatch | None = None) -> None:
        super().__init__(game)
        self._setup = game.setup
        self._seed = b""  # the bytes drawn so far, the lowest first
        self._match = match

    @property
    def match(self) -> RecalledMatch | None:
        """None until the cards are dealt."""
        return self._match

    def to_game(self) -> Game:
        """A copy of the match, hidden cards included, as `Agent.act` takes it."""
        if self._match is None:
            raise HanafudaError("The cards are not dealt yet: apply the chance outcomes first.")
        return self._match.game.clone()

    def view(self, seat: int) -> View | None:
        return self._match.game.view(seat) if self._match else None

    def recalled_by(self, seat: int) -> str:
        return self._match.recalled_by(seat) if self._match else BEFORE_THE_DEAL

    def current_player(self) -> int:
        if self._match is None:
            return _CHANCE
        return _TERMINAL if self._match.player == NOBODY else self._match.player

    def is_terminal(self) -> bool:
        return self._match is not None and self._match.player == NOBODY

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [] if self._match else list(_OUTCOMES)

    def _legal_actions(self, player: int) -> list[int]:
        return self._match.game.legal_actions() if self._match else []

    def _apply_action(self, action: int) -> None:
        if self._match:
            self._match.step(action)
            return
        self._seed += bytes([whole("A chance outcome", action, 0, BYTE_VALUES - 1)])
        if len(self._seed) == SEED_BYTES:
            self._match = RecalledMatch(Game.from_setup(self._setup, int.from_bytes(self._seed, "little")))

    def _outcome_to_string(self, outcome: int) -> str:
        return f"seed byte {outcome}"

    def returns(self) -> list[float]:
        if self._match and self.is_terminal():
            return self._match.game.last_rewards(for_win=True)
        return [0.0] * self._setup.players

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """A state that `player` cannot tell from this one. `sampler` gives numbers from 0 to 1.

        No seed leads to a made-up world, so once the cards are dealt its history starts anew.
        """
        if self._match:
            return SpielState(self.get_game(), self._match.resampled(player, _seed_from(sampler)))
        state = SpielState(self.get_game())
        for _ in self._seed:
            state.apply_action(int(sampler() * BYTE_VALUES) % BYTE_VALUES)
        return state

    def __str__(self) -> str:
        return str(self._match.game) if self._match else f"Seed bytes so far: {list(self._seed)}"


class CardState(MatchState):
    """It has a chance node for each card, as it is dealt or leaves the stock."""

    def __init__(self, game: Any, node: nodes.Node) -> None:
        super().__init__(game)
        self._node = node

    def _standing(self) -> nodes.Standing:
        if not isinstance(self._node, nodes.Standing):
            raise HanafudaError("Chance is to move: apply its outcomes first.")
        return self._node

    def to_game(self, seed: int | None = None) -> Game:
        """A copy of the match, with no record. What chance has not yet settled comes from `seed`."""
        return self._standing().to_game(resolve_seed(seed))

    def view(self, seat: int) -> View | None:
        shown = self._node.shown()
        return shown.view(seat) if shown else None

    def recalled_by(self, seat: int) -> str:
        return self._node.recalled_by(seat)

    def current_player(self) -> int:
        mover = self._node.mover
        return _PLAYER_IDS.get(mover, mover)

    def is_terminal(self) -> bool:
        return self._node.mover == NOBODY

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return list(self._node.chances())

    def _legal_actions(self, player: int) -> list[int]:
        return self._standing().legal_actions()

    def _apply_action(self, action: int) -> None:
        self._node = self.get_game().child_of(self._node, action)

    def _outcome_to_string(self, outcome: int) -> str:
        return self._node.outcome_name(whole("A chance outcome", outcome, 0, len(DECK) - 1))

    def returns(self) -> list[float]:
        return self._standing().returns() if self.is_terminal() else [0.0] * self._node.setup.players

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "CardState":
        """A state that `player` cannot tell from this one. Its history starts anew."""
        return CardState(self.get_game(), self._standing().resampled(player, _seed_from(sampler)))

    def __str__(self) -> str:
        return str(self._node)
