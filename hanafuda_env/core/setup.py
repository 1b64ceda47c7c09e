"""A setup: a checked choice of game, rules, players and rounds, with the rules compiled."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK, card_list
from hanafuda_env.core.events import Event, decode
from hanafuda_env.core.layouts import Codebook, Layout, history_field
from hanafuda_env.core.narrator import joined
from hanafuda_env.core.registry import find_game
from hanafuda_env.core.rules import MAX_ROUNDS, Rules, RulesLike, find_rules
from hanafuda_env.core.spec import GameSpec
from hanafuda_env.engine import afterstates, history
from hanafuda_env.engine.log import EVENT_COLUMNS
from hanafuda_env.support.errors import HanafudaError, as_integer, brief, flag, one_of, whole

REWARDS = ("points", "win")
HISTORY_VERSION = 2  # of the observation

Histories = NDArray[np.uint16]  # [N, seats, 1 + length]; see engine/history.py


@dataclass(frozen=True)
class Setup:
    spec: GameSpec
    rules: Rules
    players: int
    rounds: int
    compiled_rules: NDArray[np.void] = field(compare=False, repr=False)
    event_names: Mapping[str, Sequence[str]] = field(compare=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return make_setup, (self.spec.name, self.rules, self.players, self.rounds)

    def __deepcopy__(self, memo: object) -> "Setup":
        return self

    @property
    def sides(self) -> int:
        """Seat n belongs to side `n % sides`. Without partners each seat is a side."""
        return self.players // self.rules.seats_per_side()

    @functools.cached_property
    def cards(self) -> tuple[int, ...]:
        """The cards in play. A state's deck has the others after them."""
        return self.rules.cards_in_play()

    @functools.cached_property
    def deal_sizes(self) -> tuple[int, int]:
        """The cards in a hand, and on the field."""
        return self.rules.deal_sizes(self.spec.deal_sizes(self.players))

    def check_in_play(self, cards: Iterable[int]) -> None:
        if outside := sorted(set(cards) - set(self.cards)):
            raise HanafudaError(
                f"The deck of these rules has no {joined((DECK[one].name for one in outside), 'or')}."
            )

    def lead_of(self, scores: Sequence[int], seat: int) -> int:
        """A seat's score less the best of the other sides'."""
        return scores[seat] - max(scores[side] for side in range(self.sides) if side != seat % self.sides)

    def share_of(self, scores: Sequence[int], seat: int) -> float:
        """A seat's share of the win at these final scores: 1/k in a tie of k sides."""
        return (scores[seat] == max(scores)) / scores[: self.sides].count(max(scores))

    def new_states(self, how_many: int) -> NDArray[np.void]:
        states = np.zeros(how_many, self.spec.state)
        states["players"], states["sides"], states["rounds"] = self.players, self.sides, self.rounds
        return states

    def states_from_bytes(self, stored: bytes) -> NDArray[np.void]:
        """A writable copy."""
        return np.frombuffer(bytearray(stored), self.spec.state)

    def read_events(self, rows: bytes) -> tuple[Event, ...]:
        """From rows of the engine's log that hold no chance outcome."""
        return decode(rows, self.spec.events, self.event_names)

    def check_seat(self, seat: object) -> int:
        return whole("seat", seat, 0, self.players - 1)

    def layouts(self, version: object = 0) -> tuple[Layout, Layout]:
        """The layouts of the observation, and of the tensor with the hidden cards."""
        return _layouts(
            self.spec, self.players, whole("The observation version", version, 0, HISTORY_VERSION)
        )

    @functools.cached_property
    def codebook(self) -> Codebook:
        return self.spec.require_afterstates()

    @functools.cached_property
    def _plain_size(self) -> int:
        return self.layouts(0)[0].size

    def new_afterstates(self) -> NDArray[np.int32]:
        """Room for the rows of one decision."""
        return np.empty((self.codebook.most_rows, self.codebook.width), np.int32)

    def new_histories(self, how_many: int) -> Histories:
        return np.zeros((how_many, self.players, 1 + self.spec.history_length), history.TOKEN)

    def history_of(self, event_rows: bytes) -> Histories:
        """[1, ...], from a round's rows of the engine's log."""
        histories, events = self.new_histories(1), np.frombuffer(event_rows, np.int64)
        history.from_events(events.reshape(-1, len(EVENT_COLUMNS)), self.spec.events_with_tokens, histories)
        return histories

    def finish_observations(
        self,
        states: Any,
        rows: Any,
        seats: Any,
        observations: NDArray[np.float32],
        histories: Histories | None,
    ) -> None:
        """Write what follows version 0: the history if `histories` are given, and else any afterstates."""
        if observations.shape[-1] > self._plain_size:
            lines = observations.reshape(-1, observations.shape[-1])
            where = np.asarray(rows, np.int64), np.asarray(seats, np.int64)
            if histories is None:
                afterstates.write(states, self.compiled_rules, *where, self.new_afterstates(), lines)
            else:
                history.write(histories, *where, lines)


@functools.cache
def _layouts(spec: GameSpec, players: int, version: int) -> tuple[Layout, Layout]:
    """Each later version adds one field to version 0. The critic's layout serves them all."""
    if version == 0:
        return spec.layouts(players)
    plain, with_hidden = _layouts(spec, players, 0)
    if version == HISTORY_VERSION:
        return Layout(*plain.fields, history_field(spec.history_length, spec.events)), with_hidden
    return Layout(*plain.fields, spec.require_afterstates().field(spec.num_actions)), with_hidden


def _checked(rules: Rules) -> Rules:
    """Pydantic can copy a model with unchecked changes, so a rules object proves nothing by its type."""
    return rules.parse(rules.model_dump(mode="json", warnings=False), "rules")


@functools.lru_cache(maxsize=128)
def _compile(spec: GameSpec, rules: Rules) -> tuple[Rules, NDArray[np.void], Mapping[str, Sequence[str]]]:
    """Equal rules come back as one object, which other caches then find without comparing every yaku."""
    checked = _checked(rules)
    compiled_rules = spec.compile_rules(checked)
    compiled_rules.flags.writeable = False
    return checked, compiled_rules, spec.event_names(checked)


def player_counts(spec: GameSpec, rules: Rules) -> tuple[int, ...]:
    """Those that make two or more whole sides; the default first."""
    size = rules.seats_per_side()
    return tuple(players for players in spec.players if players % size == 0 and players > size)


def make_setup(
    game: object = "koikoi", rules: object = None, players: object = None, rounds: object = None
) -> Setup:
    spec = find_game(game)
    found = find_rules(spec, rules)
    if any(isinstance(value, list | dict | set) for value in vars(found).values()):  # no key for the cache
        found = _checked(found)
    found, compiled_rules, event_names = _compile(spec, found)
    allowed = player_counts(spec, found)
    seats = allowed[0] if players is None else as_integer(players)
    if seats is None or seats not in allowed:
        sides = "" if allowed == spec.players else f" with sides of {found.seats_per_side()}"
        counts = joined(map(str, sorted(allowed)), "or")
        raise HanafudaError(f"{spec.title}{sides} is for {counts} players, not {brief(players)}.")
    length = whole("rounds", found.rounds if rounds is None else rounds, 1, MAX_ROUNDS)
    return Setup(spec, found, seats, length, compiled_rules, event_names)


def pays_for_win(reward: object) -> bool:
    return one_of("reward", reward, REWARDS) == "win"


def yaku(
    game: str, cards: Iterable[int | str], rules: RulesLike = None, **circumstances: int
) -> dict[str, int]:
    """The yaku that captured cards make, with their points.

    Koi-Koi's circumstances are `calls`, the holder's koi-koi calls, and `round`; both default to 0.
    Hachi-hachi's is `dealt=True`, for the teyaku of a hand.
    """
    setup = make_setup(game, rules)
    return setup.spec.yaku(setup.rules, setup.compiled_rules, card_list(cards), **circumstances)


def layout(
    game: str = "koikoi", *, players: int | None = None, version: int = 0, hidden: bool = False
) -> Layout:
    """The index table of a game's observation; with `hidden`, that of the critic's `state()`."""
    return make_setup(game, players=players).layouts(version)[flag("hidden", hidden)]
