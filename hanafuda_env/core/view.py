"""A seat's view: a snapshot of what it may know, and nothing else."""

import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK, from_bits, to_bits
from hanafuda_env.core import events
from hanafuda_env.core.from_cards import read_position
from hanafuda_env.core.position import Position
from hanafuda_env.core.rules import RulesLike
from hanafuda_env.core.setup import HISTORY_VERSION, Setup, make_setup
from hanafuda_env.engine import single
from hanafuda_env.support.seeds import resolve_seed

if TYPE_CHECKING:
    from hanafuda_env.core.game import Game

# What makes "worlds". envs/ fills this in, since it stands above this package.
SAMPLERS: dict[str, Callable[["View", int, int | None], Any]] = {}


class View(Position):
    """Immutable and hashable. The hidden cards and the generator are wiped from it, not just withheld.

    `Game.view` and `View.from_cards` make one.
    """

    _seat: int

    def __init__(self, setup: Setup, state: bytes, seat: int, round_events: bytes) -> None:
        states = setup.states_from_bytes(state)
        single.conceal(states, seat)
        seen = events.seen_by(seat, round_events)
        vars(self).update(_setup=setup, _states=states, _seat=seat, _events=seen)

    @staticmethod
    def from_cards(
        game: str = "koikoi",
        rules: RulesLike = None,
        players: int | None = None,
        rounds: int | None = None,
        *,
        hand: Iterable[int | str],
        field: Iterable[int | str] = (),
        captures: Iterable[Iterable[int | str]] | None = None,
        pending: int | str | None = None,
        phase: str | None = None,
        seat: int = 0,
        dealer: int | None = None,
        round: int = 0,
        scores: Iterable[int] | None = None,
        **own: Any,
    ) -> "View":
        """The view of the seat to move, from the names or ids of the cards that it sees. It has no history.

        `captures` and `scores` go by seat. docs/reference/analysis.md has each game's `own` parts.
        """
        setup = make_setup(game, rules, players, rounds)
        build_state = setup.spec.require(
            setup.spec.from_cards, "`from_cards`, to make a position from its cards"
        )
        cards = {"hand": hand, "field": field, "captures": captures, "pending": pending}
        stated = read_position(
            setup, **cards, phase=phase, seat=seat, dealer=dealer, round=round, scores=scores
        )
        states = build_state(setup, stated, **own)
        return view_of(setup, states, stated.seat, b"")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A view cannot be changed.")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("A view cannot be changed.")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._setup, self._states.tobytes(), self._seat, self._events)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self.__reduce__() == other.__reduce__()

    def __hash__(self) -> int:
        return hash((self._states.tobytes(), self._seat, self._events))

    @property
    def seat(self) -> int:
        return self._seat

    @property
    def hand(self) -> tuple[int, ...]:
        return from_bits(self.read_by_seat("hands")[self._seat])

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        return self.read_by_seat("hand_sizes")

    @property
    def shown(self) -> tuple[tuple[int, ...], ...]:
        """The cards of each seat's hand that it has shown to everybody."""
        return tuple(from_bits(hand & self.read_field("shown")) for hand in self.read_by_seat("hands"))

    @property
    def known(self) -> tuple[tuple[int, ...], ...]:
        """The cards of each seat's hand that this seat knows: all of its own, and any that it has seen."""
        return tuple(map(from_bits, self.read_by_seat("hands")))

    @property
    def buried(self) -> tuple[int, ...]:
        """The known cards at the stock's bottom, in the order in which they will be drawn."""
        known = slice(len(DECK) - self.read_field("buried"), len(self._setup.cards))
        return tuple(self._states["deck"][0, known].tolist())

    @property
    def stock_size(self) -> int:
        return len(self._setup.cards) - self.read_field("top")

    @property
    def unseen(self) -> tuple[int, ...]:
        """The cards that lie in other hands or the stock, as far as this seat can tell."""
        zones = "hands", "captures", *self._setup.spec.zones
        pending = () if self.pending is None else (self.pending,)
        seen = sum(sum(self.read_by_seat(zone)) for zone in zones) + self.read_field("field")
        return from_bits(to_bits(self._setup.cards) & ~seen & ~to_bits((*pending, *self.buried)))

    @functools.cached_property
    def history(self) -> tuple[events.Event, ...]:
        """This round's events as this seat saw them."""
        return self._setup.read_events(self._events)

    @property
    def round_event_rows(self) -> bytes:
        """`history`, as rows of the engine's log."""
        return self._events

    def legal_actions(self) -> list[int]:
        """Sorted; empty for a seat that waits."""
        if self.player != self._seat:
            return []
        return list(from_bits(single.legal(self._states, self._setup.compiled_rules)))

    def equivalence_key(self, action: int, card_key: object) -> object:
        """Equal for legal actions that play alike. `card_key` is equal for cards that score alike."""
        return card_key

    def observation(self, version: int = 0) -> NDArray[np.float32]:
        """The tensor that the environments give this seat."""
        tensor = np.empty(self._setup.layouts(version)[0].size, np.float32)
        single.observe(self._states, self._setup.compiled_rules, self._seat, tensor, np.empty(64, np.int8))
        histories = self.histories() if version == HISTORY_VERSION else None
        self._setup.finish_observations(self._states, (0,), (self._seat,), tensor, histories)
        return tensor

    def sample(self, seed: int | None = None) -> "Game":
        """A full game from here on, drawn from those that fit this view."""
        from hanafuda_env.core.game import Game

        states = self._states.copy()
        single.resample(states, self._setup.compiled_rules, self._seat, np.uint64(resolve_seed(seed)))
        return Game.from_states(self._setup, states, self._events)

    def worlds(self, n: int, seed: int | None = None) -> Any:
        """`n` such games as one batch, which can be selected from, copied, stepped and observed."""
        return SAMPLERS["worlds"](self, n, seed)

    def __repr__(self) -> str:
        return f"<View of {self.name} from seat {self._seat}: round {self.round}, phase {self.phase}>"


def view_of(setup: Setup, states: NDArray[np.void], seat: int, round_events: bytes) -> View:
    """A seat's view of a state, of the game's own subclass if it has one."""
    return (setup.spec.view_type or View)(setup, states.tobytes(), seat, round_events)
