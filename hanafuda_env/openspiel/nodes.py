"""The tree of a match whose chance is explicit, card by card. A node never changes, so clones share it.

The rules stay in the engine. A call of it that needs an outcome which it was not fed says what that could
be. That makes a chance node, whose children make the same call with one outcome more.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK, from_bits
from hanafuda_env.core import events
from hanafuda_env.core.game import Game, illegal_action
from hanafuda_env.core.setup import Setup
from hanafuda_env.core.view import View, view_of
from hanafuda_env.engine import single
from hanafuda_env.engine.log import LOG
from hanafuda_env.engine.state import NOBODY, ROUND_OVER
from hanafuda_env.openspiel.dealing import Chances, dealing_of
from hanafuda_env.openspiel.recall import (
    BEFORE_THE_DEAL,
    EndedRound,
    RecalledMatch,
    information_state,
    past_as_text,
)
from hanafuda_env.support.errors import HanafudaError, brief

CHANCE = -2  # in place of a mover, beside NOBODY at the match's end

# A game of so few deals keeps its nodes, since a search goes through all of them again and again.
MAX_KEPT_DEALS, MAX_KEPT_NODES = 2000, 500_000

Past = tuple[EndedRound, ...]


@functools.lru_cache(maxsize=1024)
def _even(outcomes: tuple[int, ...] | range) -> Chances:
    return tuple((outcome, 1 / len(outcomes)) for outcome in outcomes)


class Node:
    """By itself, the root: the draw for first dealer, in which every game gives each seat the same chance."""

    __slots__ = ("setup",)
    mover = CHANCE

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def __deepcopy__(self, memo: object) -> "Node":
        return self

    def chances(self) -> Chances:
        return _even(range(self.setup.players))

    def child(self, action: int) -> "Node":
        if action not in (outcomes := [outcome for outcome, _ in self.chances()]):
            raise HanafudaError(f"The chance outcome must be one of {outcomes}, not {brief(action)}.")
        return self._after(action)

    def _after(self, outcome: int) -> "Node":
        setup, states = self.setup, self.setup.new_states(1)
        single.begin(states, setup.compiled_rules, np.uint64(0), outcome, np.zeros(1, LOG))
        return _Deal(Standing(setup, states.tobytes(), NOBODY, b"", ()), b"")

    def outcome_name(self, outcome: int) -> str:
        return f"seat {outcome} deals"

    def shown(self) -> "Standing | None":
        """The position that observers get; None until the round's cards are dealt."""
        return None

    def recalled_by(self, seat: int) -> str:
        return f"{past_as_text(self.setup, (), self.setup.check_seat(seat))}\n{BEFORE_THE_DEAL}"

    def __str__(self) -> str:
        return "The first dealer is not drawn yet."


class Standing(Node):
    """A position between two calls of the engine. The order of its stock's unknown cards means nothing."""

    __slots__ = ("_answers", "mover", "past", "rows", "state")

    def __init__(self, setup: Setup, state: bytes, mover: int, rows: bytes, past: Past) -> None:
        self.setup, self.state, self.mover, self.rows, self.past = setup, state, mover, rows, past
        self._answers: dict[object, Any] = {}  # a search asks the same of a node in each of its passes

    @classmethod
    def of(cls, match: RecalledMatch) -> "Standing":
        """Without the cards that were drawn for first dealer, which this tree does not have."""
        game, setup = match.game, match.game.setup
        past = tuple(EndedRound(_from_the_deal(setup, one.rows), one.hands) for one in match.past)
        rows = _from_the_deal(setup, game.round_event_rows)
        return cls(setup, game.states.tobytes(), game.mover, rows, past)

    @property
    def states(self) -> NDArray[np.void]:
        return self.setup.states_from_bytes(self.state)

    def chances(self) -> Chances:
        return ()

    def legal_actions(self) -> list[int]:
        if "legal" not in self._answers:
            self._answers["legal"] = from_bits(single.legal(self.states, self.setup.compiled_rules))
        return list(self._answers["legal"])

    def child(self, action: int) -> Node:
        return _call(self, action, ())

    def shown(self) -> "Standing":
        return self

    def view(self, seat: int) -> View:
        return view_of(self.setup, self.states, self.setup.check_seat(seat), self.rows)

    def recalled_by(self, seat: int) -> str:
        if seat not in self._answers:
            text = information_state(self.setup, self.states, self.rows, self.past, seat)
            self._answers[seat] = sys.intern(text)  # many nodes share an information state
        return str(self._answers[seat])

    def returns(self) -> list[float]:
        if "returns" not in self._answers:
            rewards = np.empty(self.setup.players)
            single.pay(self.states, True, rewards)
            self._answers["returns"] = rewards.tolist()
        return list(self._answers["returns"])

    def to_game(self, seed: int) -> Game:
        """With an order of the stock, and later deals, from `seed`."""
        states = self.states
        unknown = states["deck"][0, states["top"].item() : len(DECK) - states["buried"].item()]
        unknown[:] = np.random.default_rng(seed).permutation(np.sort(unknown))
        return Game.from_states(self.setup, states, self.rows).with_new_seed(seed)

    def resampled(self, seat: int, seed: int) -> "Standing":
        """Made from nothing but what `seat` knows."""
        world, past = self.view(seat).sample(seed), tuple(ended.known_to(seat) for ended in self.past)
        return Standing(self.setup, world.states.tobytes(), self.mover, world.round_event_rows, past)

    def __str__(self) -> str:
        """OpenSpiel's algorithms tell states apart by this, so it has every card and event."""
        return "\n\n".join(self.recalled_by(seat) for seat in range(self.setup.players))


class _Deal(Node):
    """The next card of a deal."""

    __slots__ = ("_chances", "before", "dealt")

    def __init__(self, before: Standing, dealt: bytes) -> None:
        self.setup, self.before, self.dealt = before.setup, before, dealt
        self._chances: Chances = ()

    def chances(self) -> Chances:
        self._chances = self._chances or dealing_of(self.setup).chances(self.dealt)
        return self._chances

    def _after(self, outcome: int) -> Node:
        dealing, dealt = dealing_of(self.setup), self.dealt + bytes([outcome])
        if len(dealt) < dealing.length:
            return _Deal(self.before, dealt)
        return _call(self.before, dealing.deck(dealt), ())

    def outcome_name(self, outcome: int) -> str:
        return f"deal {outcome} ({DECK[outcome].name})"

    def recalled_by(self, seat: int) -> str:
        return f"{past_as_text(self.setup, self.before.past, self.setup.check_seat(seat))}\n{BEFORE_THE_DEAL}"

    def __str__(self) -> str:
        dealer = self.before.states["next_dealer"].item()
        past = [self.recalled_by(seat) for seat in range(self.setup.players)]
        return "\n\n".join([*past, f"seat {dealer} has dealt {list(self.dealt)}"])


class _Waiting(Node):
    """A deal or an action that needs one more outcome: a card of the stock, or a number."""

    __slots__ = ("_chances", "are_cards", "before", "move", "outcomes")

    def __init__(
        self,
        before: Standing,
        move: int | bytes,
        outcomes: tuple[int, ...],
        chances: Chances,
        are_cards: bool,
    ) -> None:
        self.setup, self.before, self.move, self.outcomes = before.setup, before, move, outcomes
        self._chances, self.are_cards = chances, are_cards

    def chances(self) -> Chances:
        return self._chances

    def _after(self, outcome: int) -> Node:
        return _call(self.before, self.move, (*self.outcomes, outcome))

    def outcome_name(self, outcome: int) -> str:
        return f"draw {outcome} ({DECK[outcome].name})" if self.are_cards else f"number {outcome}"

    def shown(self) -> Standing | None:
        return None if isinstance(self.move, bytes) else self.before

    def recalled_by(self, seat: int) -> str:
        if isinstance(self.move, bytes):
            return _Deal(self.before, b"").recalled_by(seat)
        own_action = f" after action {self.move}" * (seat == self.before.mover)
        return f"{self.before.recalled_by(seat)}\nchance{own_action}"

    def __str__(self) -> str:
        if isinstance(self.move, bytes):
            deal = _Deal(self.before, self.move[: dealing_of(self.setup).length])
            return f"{deal}, then {list(self.outcomes)}"
        return f"{self.before}\n\naction {self.move}, then {list(self.outcomes)}"


def child_finder(setup: Setup) -> Callable[[Node, int], Node]:
    def child(node: Node, action: int) -> Node:
        return node.child(action)

    is_small = setup.rounds == 1 and dealing_of(setup).count <= MAX_KEPT_DEALS
    return functools.lru_cache(MAX_KEPT_NODES)(child) if is_small else child


def _from_the_deal(setup: Setup, rows: bytes) -> bytes:
    kinds = [event.kind for event in setup.read_events(rows)]
    return rows[kinds.index("deal") * events.EVENT_BYTES :] if "deal" in kinds else rows


def _call(before: Standing, move: int | bytes, outcomes: tuple[int, ...]) -> Node:
    """Where a deck or an action leads, with the outcomes of its chance so far."""
    setup, states, logs = before.setup, before.states, np.zeros(1, LOG)
    log: Any = logs[0]
    log["feeds_stock"], log["fed"], log["outcomes"][: len(outcomes)] = True, len(outcomes), outcomes
    if isinstance(move, bytes):
        written = single.deal(states, setup.compiled_rules, np.frombuffer(move, np.uint8), logs)
        if written == single.REFUSED:
            return _Deal(before, b"")
        status, mover = states["status"].item(), states["player"].item()
    else:
        written, status, mover = single.play(states, setup.compiled_rules, move, logs)
        if written == single.REFUSED:
            raise illegal_action(setup, move, before.legal_actions())
    if log["used"] > len(outcomes):
        cards = int(log["unfed_cards"])
        possible = from_bits(cards) or range(log["unfed_limit"])
        if len(possible) == 1:
            return _call(before, move, (*outcomes, possible[0]))
        return _Waiting(before, move, outcomes, _even(possible), are_cards=cards != 0)
    rows = before.rows + events.without_chance(log["events"][:written].tobytes())
    if status == ROUND_OVER:
        ended = EndedRound(rows, tuple(before.states["hands"][0, : setup.players].tolist()))
        return _Deal(Standing(setup, states.tobytes(), NOBODY, b"", (*before.past, ended)), b"")
    return Standing(setup, states.tobytes(), mover, rows, before.past)
