"""How a game is put into words. Pictures and tables ask a game's narrator, and know no game themselves."""

import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from hanafuda_env.cards import DECK, KINDS
from hanafuda_env.core.words import Words, read_words

Phrase = tuple[str | int, ...]  # words, and card ids for a table to show in its own way


class Announcement(tuple[str | int, ...]):
    """A phrase that tells of a special event, which a table should not let pass unnoticed."""


class Stake(NamedTuple):
    """A multiplier or a claim that holds for the rest of the round."""

    text: str
    seat: int | None = None  # whose it is


class Entry(NamedTuple):
    """A yaku or an effect, for a page that can picture its cards."""

    name: str
    worth: str  # with its unit
    needs: str  # sentences
    cards: tuple[int, ...]


class Progress(NamedTuple):
    """How near a seat is to one yaku."""

    name: str
    have: int
    need: int
    possible: bool
    points: int  # 0 unless it is made and counts


class Tally(NamedTuple):
    """One line of a round's scoring."""

    reason: str
    points: int
    cards: tuple[int, ...] = ()


class Scoring(NamedTuple):
    cause: str  # how the round ended
    tallies: tuple[Tally, ...]
    result: str


class Account(NamedTuple):
    """A side's change of score in a round, as lines that add up to it."""

    name: str
    lines: tuple[Tally, ...]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if abs(number) == 1 else f"{number} {noun}s"


def joined(words: Iterable[str], last_link: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {last_link} {last}" if others else last


def listed(cards: Sequence[int], between: str = " ") -> Phrase:
    return tuple(part for card in cards for part in (between, card))[1:]


def grouped(cards: Sequence[int]) -> Phrase:
    """Cards, with every whole kind among them as one word."""
    whole = [kind for kind in KINDS if all(card.id in cards for card in DECK if card.kind == kind)]
    rest = listed([card for card in cards if DECK[card].kind not in whole])
    if not whole:
        return rest
    return (f"the {joined(f'{kind}s' for kind in whole)}", *((" and ", *rest) if rest else ()))


def priced(yaku: dict[str, int]) -> str:
    return joined(f"{name} {points}" for name, points in yaku.items())


class Narrator(ABC):
    """`view` is the game's own kind of view, so no hidden card can be told. `names` has one name a seat.

    Sentences about a seat are in the past tense, which reads alike after "You" and after a name.
    """

    primer: str  # the game in a few sentences, for a table's help
    guide_name = "yaku"  # what `guide` lists, and the word that asks for it
    unit = ""  # after a yaku's worth, if that is not in points

    @abstractmethod
    def task(self, view: Any) -> str:
        """What the mover has to do, such as "play a card"."""

    @abstractmethod
    def opening(self, view: Any, names: Sequence[str]) -> Iterator[Phrase]:
        """How the first dealer was found, from a view of the first round."""

    @abstractmethod
    def moves(self, view: Any, start: int, names: Sequence[str]) -> Iterator[Phrase]:
        """The moves in `view.history[start:]`."""

    @abstractmethod
    def outcome(self, view: Any, action: int, names: Sequence[str]) -> Phrase:
        """What one of the view's legal actions would do, as far as its seat can know."""

    @abstractmethod
    def scoring(self, view: Any, names: Sequence[str]) -> Scoring:
        """From a view of a round's final position."""

    def accounts(self, view: Any, names: Sequence[str]) -> Iterator[Account]:
        """One for each side, from a view of a round's final position."""
        for name, gain in zip(names[: view.sides], view.read_by_seat("gains"), strict=False):
            yield Account(name, (Tally("this round", gain),) if gain else ())

    @functools.cached_property
    def words(self) -> Words:
        return read_words(Path(inspect.getfile(type(self))).parent)

    def titled(self, yaku: str) -> str:
        """Its English name, with the other one if it has two."""
        return self.words.in_english(yaku) + f" ({yaku})" * (yaku in self.words.english)

    def kind_of(self, card: int) -> str:
        """The one of KINDS that the card counts as in this game."""
        return DECK[card].kind

    def terms(self, view: Any) -> list[str]:
        """Sentences on what these rules settle beyond the primer and the guide."""
        return []

    def opening_draws(self, view: Any) -> list[Any]:
        """The events in which cards were drawn for the first dealer."""
        return list(takewhile(lambda event: event.kind != "deal", view.history))

    def opening_choices(self, view: Any) -> int:
        """Among how many face-down cards a player picks that card; 0 if it just draws one."""
        return 0

    def verb(self, view: Any, action: int) -> str:
        """What a legal action does with its card, such as "play"."""
        return "play" if view.pending is None else "take"

    def goes_without_saying(self, view: Any) -> bool:
        """Whether the mover has one action only, which a person should not be asked for."""
        return False

    def is_composing(self, view: Any) -> bool:
        """Whether the mover is amid a move of several actions, of which no other seat knows yet."""
        return False

    def stakes(self, view: Any) -> Iterator[Stake]:
        return iter(())

    def zones(self, view: Any, seat: int) -> dict[str, tuple[int, ...]] | None:
        """A seat's face-up cards by the name of their place, in a game that has those for captures."""
        return None

    def notes(self, view: Any, seat: int) -> tuple[str, ...]:
        """A word or two for each plain fact about a seat."""
        return ()

    def badges(self, view: Any, seat: int) -> tuple[str, ...]:
        """A word or two for each thing about a seat that the others should heed."""
        return ()

    def yaku(self, view: Any, seat: int) -> dict[str, int]:
        """A seat's yaku, with their points."""
        return {}

    def progress(self, view: Any, seat: int) -> tuple[Progress, ...]:
        """The same yaku in the same order for every seat."""
        return ()

    def guide(self, view: Any) -> Iterator[tuple[str, Phrase]]:
        """What a player looks up: each yaku in play with its points and cards, or each effect."""
        return iter(())

    def entries(self, view: Any) -> Iterator[Entry]:
        """The guide at length, for a beginner."""
        return iter(())


class PlainNarrator(Narrator):
    """For a game without a narrator of its own: it reads out the names of phases, events and actions."""

    primer = "The highest score after the last round wins."

    def task(self, view: Any) -> str:
        return str(view.phase).replace("_", " ")

    def opening(self, view: Any, names: Sequence[str]) -> Iterator[Phrase]:
        yield (f"{names[view.dealer]} dealt first.",)

    def moves(self, view: Any, start: int, names: Sequence[str]) -> Iterator[Phrase]:
        for event in view.history[start:]:
            actor = f"{names[event.seat]}: " if event.seat >= 0 else ""
            cards = (" ", *listed(event.cards)) if event.cards else ()
            points = f", {counted(event.points, 'point')}" if event.points else ""
            yield (f"{actor}{event.kind}", *cards, f"{points}.")

    def outcome(self, view: Any, action: int, names: Sequence[str]) -> Phrase:
        return ("" if action < len(DECK) else view.setup.spec.action_name(action),)

    def scoring(self, view: Any, names: Sequence[str]) -> Scoring:
        tallies = tuple(map(Tally, names, view.read_by_seat("gains")))
        return Scoring("Points in this round:", tallies, "They are added up.")
