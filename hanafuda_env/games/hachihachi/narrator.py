"""Hachi-hachi in words."""

from collections.abc import Iterator, Sequence
from types import MappingProxyType

from hanafuda_env.core.events import Event
from hanafuda_env.core.narrator import Account, Entry, Phrase, Progress, Stake, Tally, counted, joined, listed
from hanafuda_env.games.fishing.narrator import PICKING, FishingNarrator, ending_outcome, entry_of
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
# A hand with each teyaku and no other.
EXAMPLES = (
    (0, 1, 2, 4, 8, 12, 20),
    (12, 13, 14, 0, 4, 8, 20),
    (0, 1, 2, 4, 5, 6, 8),
    (12, 13, 14, 0, 1, 2, 8),
    (12, 13, 14, 16, 17, 18, 0),
    (0, 1, 2, 4, 5, 8, 9),
    (0, 1, 4, 5, 8, 9, 12),
    (0, 1, 2, 3, 4, 8, 12),
    (0, 1, 2, 3, 4, 5, 8),
    (0, 1, 2, 3, 4, 5, 6),
    (1, 5, 10, 14, 18, 22, 26),
    (1, 6, 10, 14, 18, 22, 26),
    (4, 2, 10, 14, 18, 22, 26),
    (2, 6, 10, 14, 18, 22, 26),
    (0, 6, 10, 14, 18, 22, 26),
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
            "If the cards run out after a sage, everybody collects half of their yaku.",
            "Without a yaku, everybody scores their card points less 88.",
            "Three rare results take the place of all that. 168 card points collect 10 kan, and 1 for each "
            "further point. 16 chaff collect 12 kan, and 2 for each further one. If all have 88, the dealer "
            "collects 10 kan.",
            "Capturing your triplet's whole month (diving), or 89 points with a hand of chaff (escape), "
            "adds 1 kan.",
        ]

    def guide(self, view: HachiHachiView) -> Iterator[tuple[str, Phrase]]:
        yield "kan", (f"{_rules(view).kan} points, which is the unit of the numbers below",)
        yield from super().guide(view)
        for name, kan, hand in zip(h.TEYAKU, _rules(view).teyaku, _HANDS, strict=True):
            yield name, (f"{kan} for a dealt hand with {hand}",)

    def entries(self, view: HachiHachiView) -> Iterator[Entry]:
        def worth(kan: int) -> str:
            return f"{kan} kan, or {kan * _rules(view).kan} points, from each opponent"

        yield from (entry_of(yaku, self.words, worth(yaku.points)) for yaku in _rules(view).sets())
        for name, kan, hand, cards in zip(h.TEYAKU, _rules(view).teyaku, _HANDS, EXAMPLES, strict=True):
            yield Entry(name, worth(kan), f"A teyaku: a dealt hand with {hand}, such as this one.", cards)

    def stakes(self, view: HachiHachiView) -> Iterator[Stake]:
        if view.multiplier > 1:
            yield Stake(f"payments x{view.multiplier}")

    def progress(self, view: HachiHachiView, seat: int) -> tuple[Progress, ...]:
        """In points, as the terminal and the browser label it."""
        return tuple(
            one._replace(points=one.points * _rules(view).kan) for one in super().progress(view, seat)
        )

    def notes(self, view: HachiHachiView, seat: int) -> tuple[str, ...]:
        kan = sum(view.teyaku[seat].values())
        facts = {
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

    def accounts(self, view: HachiHachiView, names: Sequence[str]) -> Iterator[Account]:
        lines: list[list[Tally]] = [[] for _ in names]
        times = f", x{view.multiplier}" * (view.multiplier > 1)
        for event in (one for one in view.history if one.kind == "tally"):
            own, others = lines[event.seat], [seat for seat in range(h.SEATS) if seat != event.seat]
            if event.name == "card points":
                own.append(Tally(f"{view.points[event.seat]} card points less {h.PAR}{times}", event.points))
            elif event.name == "pays both":
                winner = next(one.seat for one in view.history if one.kind == "end")
                reason = f"{names[event.seat]} called sage, and so paid for both losers"
                own.append(Tally(reason, -event.points // 2))
                lines[sum(others) - winner].append(Tally(reason, event.points // 2))
            else:
                what, cards = self._paid_for(view, event)
                own.append(Tally(f"{what}{times}: {event.points} from each", 2 * event.points, cards))
                for seat in others:
                    lines[seat].append(Tally(f"{what}, won by {names[event.seat]}", -event.points))
        return map(Account, names, map(tuple, lines))

    def _paid_for(self, view: HachiHachiView, tally: Event) -> tuple[str, tuple[int, ...]]:
        kind = {"teyaku": "teyaku", "dekiyaku": "held", "half dekiyaku": "held"}.get(str(tally.name))
        sets = [one for one in view.history if (one.kind, one.seat) == (kind, tally.seat)]
        if not sets:
            return "an outright win" if tally.name == "special" else str(tally.name), ()
        what = "half of " * (tally.name == "half dekiyaku") + joined(
            self.titled(str(one.name)) for one in sets
        )
        return what, tuple(sorted({card for one in sets for card in one.cards}))

    def tally(self, view: HachiHachiView, event: Event, names: Sequence[str]) -> Tally:
        name, times = names[event.seat], f", x{view.multiplier}" * (view.multiplier > 1)
        if event.kind == "held":
            return Tally(f"{name}: {event.name}, in kan", event.points, event.cards)
        if event.name == "card points":
            return Tally(f"{name}: {view.points[event.seat]} less {h.PAR}{times}", event.points)
        return Tally(f"{name}: {_REASONS[str(event.name)]}{times}", event.points)
