"""Matching by month in words, for the narrators of the fishing games."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from hanafuda_env.cards import from_bits, to_bits
from hanafuda_env.core.events import Event
from hanafuda_env.core.narrator import Phrase, Progress, grouped, joined, listed, priced
from hanafuda_env.core.view import View
from hanafuda_env.core.yaku import Yaku
from hanafuda_env.games.fishing.matching import matches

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
