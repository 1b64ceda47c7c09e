"""The words that these games share. What happened or would happen comes from the engine."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hanafuda_env.cards import DECK
from hanafuda_env.core.events import Event
from hanafuda_env.core.narrator import Narrator, Phrase, Progress, Scoring, Tally, counted, joined, listed
from hanafuda_env.games.fishing.words import card_outcome, progress_toward, recipes

PICKING = "A card takes the one field card of its month, your pick of two, or all three."

_TASKS = {
    "play": "play a card",
    "pick_hand": "pick a field card for the played card",
    "pick_stock": "pick a field card for the turned card",
}
_VERBS = {"play": "played", "turn": "turned"}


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
    unit = ""  # after a yaku's points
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
                yield (f"{name} made {event.name} {event.points}{self.unit}.",)
            elif event.kind == "deal":
                yield (f"{name} dealt.",)
            elif sentence := self.sentence(view, event, names):
                yield sentence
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
            self.endings[end.name].format(joined(names[end.seat % view.sides :: view.sides])),
            tallies,
            f"This round: {joined(results)}.",
        )
