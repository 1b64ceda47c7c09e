"""Matching by month in words, and a base for narrators. The engine tells what happened or would happen."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from hanafuda_env.cards import DECK, from_bits, to_bits
from hanafuda_env.core.events import Event
from hanafuda_env.core.narrator import (
    Announcement,
    Entry,
    Narrator,
    Phrase,
    Progress,
    Scoring,
    Tally,
    counted,
    grouped,
    joined,
    listed,
    priced,
)
from hanafuda_env.core.view import View
from hanafuda_env.core.words import Words
from hanafuda_env.core.yaku import Yaku
from hanafuda_env.games.fishing.matching import matches

PICKING = "A card takes the one field card of its month, your pick of two, or all three."

_TASKS = {
    "play": "play a card",
    "pick_hand": "pick a field card for the played card",
    "pick_stock": "pick a field card for the turned card",
}
_VERBS = {"play": "played", "turn": "turned"}

Scorer = Callable[[Sequence[int]], dict[str, int]]  # the yaku that captured cards make for the view's seat


def told(before: Event, event: Event, name: str, is_last: bool) -> Phrase:
    """The sentence for an event of playing, turning, laying or capturing a card; else nothing."""
    if event.kind in _VERBS and is_last:
        return (f"{name} {_VERBS[event.kind]} ", *event.cards, ", which matches two cards.")
    if event.kind == "lay":
        return (f"{name} {_VERBS[before.kind]} ", *event.cards, " onto the field.")
    if event.kind == "capture" and before.kind in _VERBS:
        taken = listed([card for card in event.cards if card not in before.cards])
        return (f"{name} {_VERBS[before.kind]} ", *before.cards, " and took ", *taken, ".")
    return (f"{name} took ", *listed(event.cards, " and "), ".") if event.kind == "capture" else ()


def card_outcome(view: View, card: int, scorer: Scorer) -> Phrase:
    """What playing or picking a card would take, and the yaku that this would make or raise."""

    before = scorer(view.captures[view.seat])

    def gain(*cards: int) -> Phrase:
        after = scorer((*view.captures[view.seat], *cards))
        raised = {name: points for name, points in after.items() if points > before.get(name, 0)}
        return (f" (makes {priced(raised)})",) if raised else ()

    if view.pending is not None:
        return ("goes with ", view.pending, *gain(view.pending, card))
    lying = from_bits(matches(to_bits(view.field), card))
    if len(lying) == 2:
        return ("takes ", lying[0], *gain(card, lying[0]), " or ", lying[1], *gain(card, lying[1]))
    return ("takes ", *listed(lying), *gain(card, *lying)) if lying else ("stays on the field",)


def price_and_cards(yaku: Yaku) -> Phrase:
    share = f"{yaku.needed} of " if yaku.needed < len(yaku.cards) else ""
    return (f"{yaku.points} for {share}", *grouped(yaku.cards))


def recipes(yaku: Sequence[Yaku]) -> Iterator[tuple[str, Phrase]]:
    for one in yaku:
        further = f"; {step} for each further one" if (step := getattr(one, "each_further", 0)) else ""
        replaced = f"; in place of {joined(one.replaces)}" if one.replaces else ""
        yield one.name, (*price_and_cards(one), *filter(None, (further, replaced)))


def entry_of(yaku: Yaku, words: Words, worth: str = "", conditions: Sequence[str] = ()) -> Entry:
    further = getattr(yaku, "each_further", 0)
    sentences = {
        f"Any {yaku.needed} of these cards.": yaku.needed < len(yaku.cards),
        "All of these cards.": yaku.needed == len(yaku.cards),
        **dict.fromkeys(conditions, True),
        f"Each further one adds {counted(further, 'point')}.": further,
        f"It takes the place of {joined(map(words.in_english, yaku.replaces or ['']))}.": yaku.replaces,
    }
    needs = " ".join(sentence for sentence, holds in sentences.items() if holds)
    return Entry(yaku.name, worth or counted(yaku.points, "point"), needs, yaku.cards)


def progress_toward(
    yaku: Sequence[Yaku], view: View, own: Sequence[int], held: Mapping[str, int]
) -> tuple[Progress, ...]:
    """For the side that has captured `own`, and whose yaku are `held`."""
    taken = set(own)
    lost = set().union(*view.captures) - taken
    return tuple(
        Progress(
            one.name,
            min(one.needed, len(taken.intersection(one.cards))),
            one.needed,
            len(set(one.cards) - lost) >= one.needed,
            held.get(one.name, 0),
        )
        for one in yaku
    )


def _doings(name: str, moved: Sequence[Event]) -> Phrase:
    first, *others = moved
    then: Phrase = (f" and {_VERBS[others[0].kind]} ", *others[0].cards) if others else ()
    return (f"{name} {_VERBS[first.kind]} ", *first.cards, *then)


def _settling(name: str, moved: Sequence[Event], event: Event) -> Phrase:
    """`moved` are the played and turned cards that this event lays or captures with."""
    if not moved:
        verb, end = ("left", " on the field.") if event.kind == "lay" else ("took", ".")
        return (f"{name} {verb} ", *listed(event.cards), end)
    if event.kind == "lay":
        return (*_doings(name, moved), " onto the field.")
    taken = [card for card in event.cards if all(card not in one.cards for one in moved)]
    return (
        *_doings(name, moved),
        ", and took " if moved[1:] else " and took ",
        *(listed(taken) or ["both"]),
        ".",
    )


def side_name(view: View, seat: int, names: Sequence[str]) -> str:
    """The names of a seat and its partners, joined."""
    return joined(names[seat % view.sides :: view.sides])


def signed(points: int) -> str:
    return f"{points:+}" if points else "0"


def ending_outcome(view: Any, action: int, names: Sequence[str]) -> Phrase:
    """Of an action that ends the round."""
    world = view.sample(0)
    world.step(action)
    gains = [after - before for before, after in zip(view.scores, world.scores, strict=True)]
    others = joined(f"{names[seat]} {signed(gain)}" for seat, gain in enumerate(gains) if seat != view.seat)
    own = f"{'collect' if gains[view.seat] >= 0 else 'pay'} {counted(abs(gains[view.seat]), 'point')}"
    verb = "lose" if view.seat not in world.winners else "tie" if world.is_tied else "win"
    result = f"{verb} the match" if world.is_over else "end the round"
    return (f"{own} and {result}" + f" ({others})" * (view.players > 2),)


class FishingNarrator(Narrator):
    """`view.rules.sets()` are the yaku in play."""

    tasks: Mapping[str, str]  # by the game's own phases
    endings: Mapping[str, str]  # by an `end` event's name: a sentence, with {} for its seat
    tallied: tuple[str, ...] = ("held", "tally")  # the kinds of event that are a line of the settlement

    @abstractmethod
    def sentence(self, view: Any, event: Event, names: Sequence[str]) -> Phrase:
        """For one of the game's own events; else nothing."""

    @abstractmethod
    def own_outcome(self, view: Any, action: int, names: Sequence[str]) -> Phrase:
        """For an action that is more than a plain play or pick; else nothing."""

    def tells_at_once(self, view: Any, event: Event) -> bool:
        """Whether a played or turned card is told before what becomes of it."""
        return False

    def tally(self, view: Any, event: Event, names: Sequence[str]) -> Tally:
        """For an event of a `tallied` kind."""
        return Tally(f"{names[event.seat]}: {event.name}", event.points, event.cards)

    def task(self, view: Any) -> str:
        return {**_TASKS, **self.tasks}[view.phase]

    def yaku(self, view: Any, seat: int) -> dict[str, int]:
        made: dict[str, int] = view.yaku_of(view.side_captures(seat))
        return made

    def progress(self, view: Any, seat: int) -> tuple[Progress, ...]:
        return progress_toward(view.rules.sets(), view, view.side_captures(seat), self.yaku(view, seat))

    def guide(self, view: Any) -> Iterator[tuple[str, Phrase]]:
        return recipes(view.rules.sets())

    def entries(self, view: Any) -> Iterator[Entry]:
        return (entry_of(yaku, self.words) for yaku in view.rules.sets())

    def opening(self, view: Any, names: Sequence[str]) -> Iterator[Phrase]:
        yield (f"{names[view.dealer]} got the first deal.",)

    def moves(self, view: Any, start: int, names: Sequence[str]) -> Iterator[Phrase]:
        waiting: list[Event] = []
        history = view.history
        for place, event in enumerate(history[start:], start):
            name = names[event.seat]
            if event.kind in _VERBS and self.tells_at_once(view, event):
                yield (*_doings(name, [event]), ".")
            elif event.kind in _VERBS:
                waiting.append(event)
            elif event.kind in ("lay", "capture"):
                yield _settling(name, [one for one in waiting if one.cards[0] in event.cards], event)
                waiting = [one for one in waiting if one.cards[0] not in event.cards]
            elif event.kind == "yaku" and event not in history[:place]:
                yield Announcement([f"{name} made {event.name} {event.points}{self.unit}."])
            elif event.kind == "deal":
                yield (f"{name} dealt.",)
            elif sentence := self.sentence(view, event, names):
                yield sentence if event.kind == "pass" else Announcement(sentence)
        for event in waiting:
            end = ", which matches two cards." if event.cards[0] == view.pending else "."
            yield (*_doings(names[event.seat], [event]), end)

    def outcome(self, view: Any, action: int, names: Sequence[str]) -> Phrase:
        if (own := self.own_outcome(view, action, names)) or action >= len(DECK):
            return own
        pile = view.side_captures(view.seat)
        return card_outcome(view, action, lambda cards: view.yaku_of((*pile, *cards)))

    def scoring(self, view: Any, names: Sequence[str]) -> Scoring:
        history = view.history
        end = next(event for event in history if event.kind == "end")
        tallies = tuple(self.tally(view, one, names) for one in history if one.kind in self.tallied)
        results = [f"{names[one.seat]} {signed(one.points)}" for one in history if one.kind == "score"]
        return Scoring(
            self.endings[end.name].format(side_name(view, end.seat, names)),
            tallies,
            f"This round: {joined(results)}.",
        )
