"""One match, stepped from Python."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import from_bits
from hanafuda_env.core import events as logged
from hanafuda_env.core.deals import FROM_SEED, Deal, read_deals
from hanafuda_env.core.position import Position
from hanafuda_env.core.rules import RulesLike
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.core.view import View, view_of
from hanafuda_env.engine import single
from hanafuda_env.engine.log import CAPACITY, LOG
from hanafuda_env.engine.state import NOBODY, PLAYING, ROUND_OVER
from hanafuda_env.support.errors import HanafudaError, as_integer, brief
from hanafuda_env.support.seeds import resolve_seed

if TYPE_CHECKING:
    from hanafuda_env.core.records import Record


def illegal_action(setup: Setup, action: object, legal: Iterable[int]) -> HanafudaError:
    choices = ", ".join(f"{one} ({setup.spec.action_name(one)})" for one in legal)
    reason = f"the legal actions are {choices}" if choices else "the match is over"
    return HanafudaError(f"Illegal action {brief(action)}: {reason}.")


class _Round(NamedTuple):
    """A round's part of the record. It never changes, so the clones of a match share their past."""

    earlier: "_Round | None"
    deal: Deal | None  # None if the game began in the middle of the round
    events: bytes
    actions: bytes
    actions_so_far: int  # with those of the earlier rounds


class Game(Position):
    """A whole match. It knows every card: hand a fair agent `view(seat)`, not this.

    `rules` is a preset's name, a TOML file's path or a rules object. `deals` sets the first rounds'
    cards, and the later ones come from `seed`.
    """

    def __init__(
        self,
        game: str = "koikoi",
        rules: RulesLike = None,
        players: int | None = None,
        rounds: int | None = None,
        seed: int | None = None,
        deals: Iterable[Mapping[str, Any]] | None = None,
    ) -> None:
        setup = make_setup(game, rules, players, rounds)
        self._begin(setup, resolve_seed(seed), () if deals is None else read_deals(setup, deals))

    @classmethod
    def from_setup(
        cls, setup: Setup, seed: int, deals: tuple[Deal, ...] = (), chance: tuple[int, ...] = ()
    ) -> "Game":
        """A match from checked parts. `chance` holds recorded outcomes, used before the generator's."""
        game = cls.__new__(cls)
        game._begin(setup, seed, deals, chance)
        return game

    @classmethod
    def from_states(cls, setup: Setup, states: NDArray[np.void], round_events: bytes) -> "Game":
        """A match that begins in the middle, so it has no record."""
        game = cls.__new__(cls)
        game._adopt(setup, states)
        game._events = round_events
        game._has_past = False
        return game

    def _adopt(self, setup: Setup, states: NDArray[np.void]) -> None:
        self._setup = setup
        self._states = states
        self._set_deals: tuple[Deal, ...] = ()
        self._chance: tuple[int, ...] = ()
        self._chance_used = 0
        self._past: _Round | None = None  # the round before this one
        self._round_deal: Deal | None = None
        self._actions = bytearray()  # this round's
        self._events = b""  # the log's rows of this round
        self._has_past = True
        self._open_log()

    def _open_log(self) -> None:
        self._log = np.zeros(1, LOG)
        self._log_bytes = self._log.view(np.uint8).data
        if self._chance:
            self._feed_chance()

    def _begin(self, setup: Setup, seed: int, deals: tuple[Deal, ...], chance: tuple[int, ...] = ()) -> None:
        self._adopt(setup, setup.new_states(1))
        self._set_deals, self._chance = deals, chance
        self._feed_chance()
        dealer = deals[0].dealer if deals else NOBODY
        self._store_events(
            single.begin(self._states, setup.compiled_rules, np.uint64(seed), dealer, self._log)
        )
        self._deal()

    def _feed_chance(self) -> None:
        """Hand the engine the recorded chance outcomes that are left."""
        outcomes = self._chance[self._chance_used : self._chance_used + CAPACITY]
        self._log["outcomes"][0, : len(outcomes)] = outcomes
        self._log["fed"] = len(outcomes)

    def _store_events(self, written: int) -> None:
        """Store the events that the engine has just reported."""
        self._events += self._log_bytes[: written * logged.EVENT_BYTES]
        if self._chance:
            self._chance_used += self._log["used"].item()
            if self._chance_used >= len(self._chance):
                self._chance, self._chance_used = (), 0
            self._feed_chance()

    def _deal(self) -> None:
        number = self.round + 1
        deal = self._set_deals[number] if number < len(self._set_deals) else FROM_SEED
        if deal.dealer != NOBODY:
            self._states["next_dealer"] = deal.dealer
        self._store_events(
            single.deal(
                self._states, self._setup.compiled_rules, np.frombuffer(deal.deck, np.uint8), self._log
            )
        )
        self._round_deal = Deal(self.dealer, self._states["deck"].tobytes())

    def _play(self, action: object) -> tuple[int, int]:
        """Carry out an action without dealing the next round. Returns the status and the next mover."""
        number = action if type(action) is int else as_integer(action)
        if number is None or not 0 <= number < 63:
            raise illegal_action(self._setup, action, self.legal_actions())
        written, status, player = single.play(self._states, self._setup.compiled_rules, number, self._log)
        if written == single.REFUSED:
            raise illegal_action(self._setup, action, self.legal_actions())
        self._actions.append(number)
        self._store_events(written)
        return status, player

    def advance(self, action: object) -> tuple[bool, int]:
        """Step, and tell whether a round ended and who moves next (NOBODY at the match's end)."""
        status, player = self._play(action)
        if status == ROUND_OVER:
            self._deal_next_round()
            player = self.mover
        return status != PLAYING, player

    def step_to_round_end(self, action: object) -> "Game | None":
        """Step. If that ends a round, returns a copy of the round's last position, before any next deal."""
        status, _ = self._play(action)
        ended = None if status == PLAYING else self.clone()
        if status == ROUND_OVER:
            self._deal_next_round()
        return ended

    def _deal_next_round(self) -> None:
        self._past, self._actions, self._events = self._this_round(), bytearray(), b""
        self._deal()

    def _this_round(self) -> _Round:
        return _Round(self._past, self._round_deal, self._events, bytes(self._actions), self.action_count)

    def _all_rounds(self) -> list[_Round]:
        rounds = [self._this_round()]
        while earlier := rounds[-1].earlier:
            rounds.append(earlier)
        return rounds[::-1]

    def last_rewards(self, for_win: bool) -> list[float]:
        """What each seat is paid for the step that has just ended a round."""
        rewards = np.empty(self.players)
        single.pay(self._states, for_win, rewards)
        paid: list[float] = rewards.tolist()
        return paid

    def with_new_seed(self, seed: int) -> "Game":
        """This position with all its cards, but with later deals from another seed."""
        states = self._states.copy()
        states["seed"] = states["rng"] = np.uint64(seed)
        return self.from_states(self._setup, states, self.round_event_rows)

    @property
    def event_rows(self) -> Sequence[bytes]:
        """By round, the rows of the engine's log: every seat's events, and the chance outcomes."""
        return [one.events for one in self._all_rounds()]

    @property
    def round_event_rows(self) -> bytes:
        """The rows of this round's events, without the chance outcomes."""
        return logged.without_chance(self._events)

    @property
    def dealt(self) -> Sequence[Deal]:
        """The deals so far."""
        return [one.deal for one in self._all_rounds() if one.deal]

    @property
    def actions_played(self) -> Sequence[int]:
        return bytearray().join(one.actions for one in self._all_rounds())

    @property
    def action_count(self) -> int:
        """The length of `actions_played`, without going through the rounds."""
        return len(self._actions) + (self._past.actions_so_far if self._past else 0)

    @property
    def dealer_was_drawn(self) -> bool:
        """Whether chance chose the first dealer, rather than a set deal."""
        return not self._set_deals or self._set_deals[0].dealer == NOBODY

    @property
    def has_record(self) -> bool:
        """False for a game that began in the middle of a match, as a sampled world does."""
        return self._has_past

    @property
    def hands(self) -> tuple[tuple[int, ...], ...]:
        """Every seat's hand."""
        return tuple(map(from_bits, self.read_by_seat("hands")))

    @property
    def stock(self) -> tuple[int, ...]:
        """The stock, its top card first."""
        return tuple(self._states["deck"][0, self.read_field("top") : len(self._setup.cards)].tolist())

    def legal_actions(self) -> list[int]:
        """The mover's actions, sorted; empty once the match is over."""
        return list(from_bits(single.legal(self._states, self._setup.compiled_rules)))

    def step(self, action: int) -> None:
        """Play the mover's action. An illegal one raises a ValueError and changes nothing."""
        if self._play(action)[0] == ROUND_OVER:
            self._deal_next_round()

    def view(self, seat: int) -> View:
        """A snapshot of what a seat may know."""
        setup = self._setup
        return view_of(setup, self._states, setup.check_seat(seat), self._events)

    def events(self, seat: int) -> tuple[logged.Event, ...]:
        """The whole match's events as a seat saw them."""
        rows = logged.seen_by(self._setup.check_seat(seat), b"".join(self.event_rows))
        return self._setup.read_events(rows)

    def record(self) -> "Record":
        """The match so far, fit to save and replay."""
        from hanafuda_env.core.records import record_of

        return record_of(self)

    def clone(self) -> "Game":
        """An independent copy that goes on exactly as this match would."""
        return copy.copy(self)

    def __copy__(self) -> Self:
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self))
        twin._states = self._setup.states_from_bytes(self._states.tobytes())
        twin._actions = self._actions[:]
        twin._open_log()
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """The past as flat lists: pickle would follow a long chain of rounds beyond the recursion limit."""
        unstored = "_log", "_log_bytes", "_past", "_round_deal", "_chance_used"
        return {name: value for name, value in vars(self).items() if name not in unstored} | {
            "_states": self._states.tobytes(),
            "_chance": self._chance[self._chance_used :],
            "_dealt": self.dealt,
            "_actions": self.actions_played,
            "_events": self.event_rows,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._states = self._setup.states_from_bytes(state["_states"])
        dealt, actions = vars(self).pop("_dealt"), bytes(state["_actions"])
        *earlier, (self._round_deal, self._events) = zip(
            [None] * (len(state["_events"]) - len(dealt)) + dealt, state["_events"], strict=True
        )
        self._past, self._actions, self._chance_used = None, bytearray(actions), 0
        for deal, events in earlier:  # the stored actions are not parted by round, so the first holds all
            self._past = _Round(self._past, deal, events, bytes(self._actions), len(actions))
            self._actions.clear()
        self._open_log()

    def __repr__(self) -> str:
        return f"<Game of {self.name}: round {self.round}, phase {self.phase}, scores {self.scores}>"
