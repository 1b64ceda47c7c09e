"""Hachi-hachi in words."""

from collections.abc import Iterator, Sequence
from types import MappingProxyType

from hanafuda_env.core.events import Event
from hanafuda_env.core.narrator import Phrase, Progress, Tally, counted, listed
from hanafuda_env.games.fishing.narrator import PICKING, FishingNarrator, ending_outcome
from hanafuda_env.games.hachihachi import state as h
from hanafuda_env.games.hachihachi.rules import HachiHachiRules
from hanafuda_env.games.hachihachi.view import HachiHachiView

_HANDS = (
    "three of a month",
    "three of April, May or July, or December's three plains",
    "three each of two months",
    "two triplets, one of them standing",
    "two triplets, both standing",
    "a triplet and two pairs",
    "two each of three months",
    "a whole month",
    "a whole month and a pair",
    "a whole month and a triplet",
    "two or more ribbons, and chaff",
    "one ribbon and six chaff",
    "one animal and six chaff",
    "seven chaff",
    "one light and six chaff",
)
_REASONS = {
    "special": "from each",
    "teyaku": "teyaku, from each",
    "dekiyaku": "dekiyaku, from each",
    "half dekiyaku": "half the dekiyaku, from each",
    "pays both": "called sage, so paid for both",
    "diving": "diving, from each",
    "escape": "escape, from each",
}


def _rules(view: HachiHachiView) -> HachiHachiRules:
    assert isinstance(view.rules, HachiHachiRules)
    return view.rules


class HachiHachiNarrator(FishingNarrator):
    primer = (
        "Play a card, and the top card of the stock is turned. Each captures from the field by month, or "
        "stays there. Beat 88 card points (lights 20, animals 10, ribbons 5, plains 1), or capture a yaku: "
        "then end the round with shoubu, or call sage and play on for more. Rare dealt hands, teyaku, are "
        "paid too."
    )
    unit = " kan"
    tasks = MappingProxyType({"decide": "call shoubu or sage", "four_three": "collect for a four-three"})
    endings = MappingProxyType(
        {
            "shoubu": "{} ended the round with shoubu.",
            "cancel": "{} cancelled a sage.",
            "sage ran out": "The cards ran out after a sage, which {} called first.",
            "card points": "All cards are captured, and {} had the most points.",
            "all eighty-eight": "Everybody had 88, so the dealer collects: {}.",
            "double eighty-eight": "{} captured 168 points or more.",
            "sixteen chaff": "{} captured 16 chaff or more.",
            "four-three": "{} won at once with a four-three.",
        }
    )

    def terms(self, view: HachiHachiView) -> list[str]:
        return [
            PICKING,
            f"Yaku and teyaku count in kan, of {_rules(view).kan} points, and each opponent pays them.",
            "The rain man or the phoenix on the dealt field multiplies all payments by 4, and another "
            "light by 2. Further ones wait for later rounds.",
            "Chaff is the plains and all of November.",
            "After a sage you may cancel at the start of a turn, for half. If another calls shoubu first, "
            "a lone sage caller pays for both losers.",
            "Without a yaku, everybody scores their card points less 88. 168 points or 16 chaff win "
            "outright.",
            "Capturing your triplet's whole month (diving), or 89 points with a hand of chaff (escape), "
            "adds 1 kan.",
        ]

    def guide(self, view: HachiHachiView) -> Iterator[tuple[str, Phrase]]:
        yield "kan", (f"{_rules(view).kan} points, which is the unit of the numbers below",)
        yield from super().guide(view)
        for name, kan, hand in zip(h.TEYAKU, _rules(view).teyaku, _HANDS, strict=True):
            yield name, (f"{kan} for a dealt hand with {hand}",)

    def progress(self, view: HachiHachiView, seat: int) -> tuple[Progress, ...]:
        """In points, as the terminal and the browser label it."""
        return tuple(
            one._replace(points=one.points * _rules(view).kan) for one in super().progress(view, seat)
        )

    def notes(self, view: HachiHachiView, seat: int) -> tuple[str, ...]:
        kan = sum(view.teyaku[seat].values())
        facts = {
            f"field x{view.multiplier}": view.multiplier > 1 and seat == view.dealer,
            f"{view.points[seat]} in cards": view.points[seat],
            f"teyaku {kan}": kan,
        }
        return tuple(fact for fact, holds in facts.items() if holds)

    def badges(self, view: HachiHachiView, seat: int) -> tuple[str, ...]:
        return ("sage",) * (view.sages[seat] > 0)

    def sentence(self, view: HachiHachiView, event: Event, names: Sequence[str]) -> Phrase:
        if event.kind == "teyaku":
            declared = f"{names[event.seat]} declared {event.name}, {event.points} kan, and showed "
            return (declared, *listed(event.cards), ".")
        if event.kind == "multiplier" and event.points > 1:
            cause = (
                (", with ", *listed(event.cards), " on the field")
                if event.cards
                else (", left from an earlier round",)
            )
            return (f"All payments count {event.points} times", *cause, ".")
        return (f"{names[event.seat]} called sage!",) if event.kind == "sage" else ()

    def own_outcome(self, view: HachiHachiView, action: int, names: Sequence[str]) -> Phrase:
        if action == h.SAGE:
            return (
                f"play on for up to {counted(len(view.hand), 'turn')}. Without another yaku you get half, "
                "and if another calls shoubu first you may pay for both",
            )
        return ending_outcome(view, action, names) if action in (h.SHOUBU, h.CANCEL) else ()

    def tally(self, view: HachiHachiView, event: Event, names: Sequence[str]) -> Tally:
        name, times = names[event.seat], f", x{view.multiplier}" * (view.multiplier > 1)
        if event.kind == "held":
            return Tally(f"{name}: {event.name}, in kan", event.points, event.cards)
        if event.name == "card points":
            return Tally(f"{name}: {view.points[event.seat]} less {h.PAR}{times}", event.points)
        return Tally(f"{name}: {_REASONS[str(event.name)]}{times}", event.points)
