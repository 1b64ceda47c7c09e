"""How a game is put into words. Pictures and tables ask a game's narrator, and know no game themselves."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hanafuda_env.view import View

Phrase = tuple[str | int, ...]  # words, and card ids for a table to show in its own way


class Narrator(ABC):
    """Every method takes the game's own kind of view."""

    @abstractmethod
    def task(self, view: "View") -> str:
        """What the mover has to do, such as "play a card"."""

    def badges(self, view: Any, seat: int) -> tuple[str, ...]:
        """A word or two for each thing that a seat has declared in this round."""
        return ()

    def yaku(self, view: Any, seat: int) -> dict[str, int]:
        """A seat's yaku, with their points."""
        return {}
