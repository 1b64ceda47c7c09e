"""A match together with what each seat remembers of it.

A seat remembers the events that it saw, and what it still held as each round ended. Events tell every action
and every card that left its hand, so these give all that it ever knew or did.
"""

import functools
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import from_bits
from hanafuda_env.core import events
from hanafuda_env.core.game import Game
from hanafuda_env.core.setup import Setup
from hanafuda_env.core.spec import GameSpec
from hanafuda_env.engine.state import NOBODY

BEFORE_THE_DEAL = "The cards are not dealt yet."


@functools.lru_cache(maxsize=1 << 14)
def _line(spec: GameSpec, kind: int, seat: int, cards: int, points: int) -> str:
    return f"{spec.events[kind - 1]} by {seat}: {list(from_bits(cards))} {points}"


def _round_as_text(setup: Setup, seat: int, rows: bytes, hand: int) -> str:
    """A round as text. A search asks for it at every node, so it makes no Event objects."""
    spec, lines = setup.spec, []
    for kind, actor, cards, points, name, seen_by in events.ROW.iter_unpack(rows):
        if seen_by >> seat & 1:
            line, names = (
                _line(spec, kind, actor, cards, points),
                setup.event_names.get(spec.events[kind - 1]),
            )
            lines.append(f"{line} {names[name]}" if names else line)
    return "\n".join([*lines, f"hand {list(from_bits(hand))}"])


@dataclass(frozen=True)
class EndedRound:
    """Shared by the copies of a match, so that its text is written once."""

    rows: bytes
    hands: tuple[int, ...]  # before its last action
    _texts: dict[int, str] = field(default_factory=dict)
    _parts: dict[int, "EndedRound"] = field(default_factory=dict)

    def text(self, setup: Setup, seat: int) -> str:
        if seat not in self._texts:
            self._texts[seat] = _round_as_text(setup, seat, self.rows, self.hands[seat])
        return self._texts[seat]

    def known_to(self, seat: int) -> "EndedRound":
        if seat not in self._parts:
            hands = tuple(hand if holder == seat else 0 for holder, hand in enumerate(self.hands))
            self._parts[seat] = EndedRound(events.seen_by(seat, self.rows), hands)
        return self._parts[seat]


_EndedRound = EndedRound  # as pickles name it


def past_as_text(setup: Setup, past: tuple[EndedRound, ...], seat: int) -> str:
    return "\n".join([f"seat {seat}", *(ended.text(setup, seat) for ended in past)])


def information_state(
    setup: Setup, states: NDArray[np.void], rows: bytes, past: tuple[EndedRound, ...], seat: int
) -> str:
    """All that a seat recalls, given this round's `rows` of the log, without its chance outcomes."""
    seat, state = setup.check_seat(seat), states[0]
    present, player = _round_as_text(setup, seat, rows, int(state["hands"][seat])), int(state["player"])
    phase = f", phase {setup.spec.phases[state['phase']]}" * (player == seat)  # another's may be its secret
    scores, mover = state["scores"][: setup.players].tolist(), None if player == NOBODY else player
    standing = f"round {state['round']}, scores {scores}{phase}, to move {mover}"
    return "\n".join([past_as_text(setup, past, seat), present, standing])


class RecalledMatch:
    def __init__(self, game: Game, past: tuple[EndedRound, ...] = ()) -> None:
        self.game, self._past = game, past
        self.player = game.mover
        self._texts: dict[int, str] = {}  # by seat, until the next step

    @classmethod
    def of(cls, game: Game) -> "RecalledMatch":
        """A copy of a match. One that began in the middle has no earlier rounds to recall."""
        if not game.has_record or not game.round:
            return cls(game.clone())
        record = game.record()
        replayed = cls(next(record.replay()))
        for action in record.actions:
            replayed.step(action)
        return cls(game.clone(), replayed.past)

    @property
    def past(self) -> tuple[EndedRound, ...]:
        return self._past

    def __deepcopy__(self, memo: object) -> "RecalledMatch":
        return RecalledMatch(self.game.clone(), self._past)

    def step(self, action: int) -> None:
        game = self.game
        hands = game.read_by_seat("hands")
        ended = game.step_to_round_end(action)
        self.player = game.mover
        self._texts.clear()
        if ended and not game.is_over:
            self._past += (EndedRound(ended.round_event_rows, hands),)

    def recalled_by(self, seat: int) -> str:
        if seat not in self._texts:
            self._texts[seat] = information_state(
                self.game.setup, self.game.states, self.game.round_event_rows, self._past, seat
            )
        return self._texts[seat]

    def resampled(self, seat: int, seed: int) -> "RecalledMatch":
        """A match made from nothing but what `seat` knows. The others forget their hands of past rounds."""
        world = self.game.view(seat).sample(seed)
        return RecalledMatch(world, tuple(ended.known_to(seat) for ended in self._past))
