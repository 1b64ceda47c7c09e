"""What the Python side needs to know of a game. The compiled side is engine/interface.py."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK
from hanafuda_env.core.columns import Columns
from hanafuda_env.core.events import Event
from hanafuda_env.core.layouts import Codebook, Layout, Piles
from hanafuda_env.core.narrator import Narrator, PlainNarrator, joined
from hanafuda_env.engine import interface
from hanafuda_env.support.errors import HanafudaError

Part = TypeVar("Part")

# A sampled world (a Game) and its round's events -> the round's opening in that world, and the actions since.
Retrace = Callable[[Any, Sequence[Event]], tuple[NDArray[np.void], list[int]]]

_NO_OPTIONS = np.dtype([("unused", np.int64)])


class MissingPart(HanafudaError):
    """A game lacks an optional part that was asked for."""


@dataclass(frozen=True, eq=False, kw_only=True)
class GameSpec:
    """Only the fields without a default are needed to play the game, at random, in every environment."""

    name: str
    title: str
    players: tuple[int, ...]  # the default first
    deal_sizes: Callable[[int], tuple[int, int]]  # players -> cards in a hand, cards on the field
    state: np.dtype[np.void]  # from engine.state.state_dtype
    phases: tuple[str, ...]
    events: tuple[str, ...]  # the names of kinds 1 and up
    rules_type: type[Any]  # a subclass of Rules
    max_points: Callable[[Any], int]  # rules -> a bound on one round's reward in points
    max_decisions: Callable[[Any], int]  # rules -> a bound on one round's actions
    layouts: Callable[[int], tuple[Layout, Layout]]  # players -> observation version 0, and the critic's

    # More of the rules.
    own_actions: tuple[str, ...] = ()  # the names of actions 48 and up
    zones: tuple[str, ...] = ()  # its own face-up sets of cards by seat, as the state and the view name them
    redeals: str = ""  # what makes the rules deal again, for a message
    presets: tuple[str, ...] = ("classic",)  # the default first
    preset_folder: Path | None = None  # has PRESET.toml; without it, the defaults of `rules_type` hold
    compile_rules: Callable[[Any], NDArray[np.void]] = lambda rules: np.zeros(1, _NO_OPTIONS)
    # (rules, compiled rules, cards, **circumstances) -> the points of each yaku that the cards make
    yaku: Callable[..., dict[str, int]] = lambda *arguments, **circumstances: {}

    # The history of observation version 2.
    history_length: int = 128  # tokens; a round with more loses its oldest
    # The kinds of event that get no tokens: those before a deal, and counts that follow from the others.
    events_without_tokens: tuple[str, ...] = ()

    # Words.
    view_type: type[Any] | None = None  # a subclass of View with the game's own members
    narrator: Narrator = field(default_factory=PlainNarrator)
    # rules -> by kind of event, what the numbers in its `name` stand for
    event_names: Callable[[Any], Mapping[str, Sequence[str]]] = lambda rules: {}
    # By phase, the heading under which an agreement report counts its decisions; by default the phase.
    decision_kinds: Mapping[str, str] = field(default_factory=dict)
    charted_actions: Mapping[str, int] = field(default_factory=dict)  # training plots how often each is taken

    # Optional parts. What needs a missing one refuses the game, through `require`.
    columns: Columns | None = None
    # (setup, a StatedPosition, **the game's own parts) -> its state; it refuses an impossible one
    from_cards: Callable[..., NDArray[np.void]] | None = None
    codebook: Codebook | None = None  # the columns of its afterstates, which make observation version 1
    piles: Callable[[int], Piles] | None = None  # players -> the fields that the `tables` network counts

    # Facts that the searches and the afterstates network use.
    lead_unit: int = 1  # the points that count as one in a forecast, so that a usual round moves about ten
    winning_lead: Callable[[Any], int | None] = lambda rules: None  # rules -> the lead that ends a match
    winner_deals: bool = False  # the seat whose lead a round raised deals the next
    ties_for_all: bool = False  # its usual tie is of every seat, not of two
    solvable: bool = False  # two seats, no chance after the deal, and a round that alpha-beta can finish
    retrace: Retrace | None = None  # only if no hand gains a hidden card; master then reads the others' play

    @property
    def num_actions(self) -> int:
        return len(DECK) + len(self.own_actions)

    @functools.cached_property
    def events_with_tokens(self) -> int:
        """Their kinds' numbers, as a set."""
        kinds = enumerate(self.events, start=1)
        return sum(1 << kind for kind, name in kinds if name not in self.events_without_tokens)

    def action_name(self, action: int) -> str:
        return DECK[action].name if action < len(DECK) else self.own_actions[action - len(DECK)]

    def require(self, part: Part | None, what: str) -> Part:
        """An optional part, or a refusal that says `what` the game lacks."""
        if part is None:
            raise MissingPart(
                f"{self.title} has no {what}. docs/guide/add-a-game.md lists the optional parts."
            )
        return part

    def require_afterstates(self) -> Codebook:
        return self.require(
            self.codebook, "afterstates, which observation version 1, champion and master need"
        )

    @functools.cached_property
    def _missing_strategy(self) -> list[str]:
        return [
            f"`{one.__name__}`" for one in interface.STRATEGY if not interface.is_supplied(one, self.state)
        ]

    @property
    def has_strategy(self) -> bool:
        return not self._missing_strategy

    def require_strategy(self) -> None:
        if self._missing_strategy:
            self.require(None, f"{joined(self._missing_strategy, 'or')}, which every bot but random needs")
