"""Blumenkönig in words. What happened or would happen comes from the engine."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from hanafuda_env.core.events import Event
from hanafuda_env.core.narrator import (
    Account,
    Announcement,
    Entry,
    Narrator,
    Phrase,
    Progress,
    Scoring,
    Tally,
    counted,
    joined,
)
from hanafuda_env.core.yaku import Yaku
from hanafuda_env.games.blumenkoenig.rules import BlumenkoenigRules
from hanafuda_env.games.blumenkoenig.view import BlumenkoenigView
from hanafuda_env.games.fishing.narrator import card_outcome, entry_of, progress_toward, recipes, told


def _bonuses(view: BlumenkoenigView) -> tuple[Yaku, ...]:
    assert isinstance(view.rules, BlumenkoenigRules)
    return view.rules.bonuses()


class BlumenkoenigNarrator(Narrator):
    primer = (
        "Play a card: it captures from the field by month, or stays there. Then take the stock's top card "
        "into your hand. When the hands are empty, everybody scores their cards (lights 20, animals 10, "
        "ribbons 5, plains 1) and their bonuses."
    )
    guide_name = "bonuses"

    def task(self, view: BlumenkoenigView) -> str:
        return "play a card" if view.pending is None else "pick a field card for the played card"

    def terms(self, view: BlumenkoenigView) -> list[str]:
        return [
            "A card takes the one field card of its month, your pick of two, or all three.",
            "A round's best score leads the next, and the highest total wins the match.",
        ]

    def notes(self, view: BlumenkoenigView, seat: int) -> tuple[str, ...]:
        return (f"{view.points[seat]} this round",) if view.points[seat] else ()

    def yaku(self, view: BlumenkoenigView, seat: int) -> dict[str, int]:
        return view.yaku[seat]

    def progress(self, view: BlumenkoenigView, seat: int) -> tuple[Progress, ...]:
        return progress_toward(_bonuses(view), view, view.captures[seat], view.yaku[seat])

    def guide(self, view: BlumenkoenigView) -> Iterator[tuple[str, Phrase]]:
        return recipes(_bonuses(view))

    def entries(self, view: BlumenkoenigView) -> Iterator[Entry]:
        return (entry_of(yaku, self.words) for yaku in _bonuses(view))

    def opening(self, view: BlumenkoenigView, names: Sequence[str]) -> Iterator[Phrase]:
        draws = self.opening_draws(view)
        for before, event in pairwise([Event("", -1), *draws]):
            if event.seat <= before.seat:
                yield ("Those tied for the most points draw again.",)
            yield (f"{names[event.seat]} drew ", *event.cards, f", {counted(event.points, 'point')}.")
        yield (f"{names[view.dealer]} {'won' if draws else 'got'} the first lead.",)

    def moves(self, view: BlumenkoenigView, start: int, names: Sequence[str]) -> Iterator[Phrase]:
        events = view.history[start:]
        for place, (before, event) in enumerate(pairwise((Event("", 0), *events))):
            name = names[event.seat]
            if sentence := told(before, event, name, place == len(events) - 1):
                yield sentence
            elif event.kind == "yaku":
                yield Announcement([f"{name} made {event.name} {event.points}."])
            elif event.kind == "take" and event.cards:
                yield (f"{name} drew ", *event.cards, ".")
            elif event.kind == "deal":
                yield (f"{name} had the lead.",)

    def outcome(self, view: BlumenkoenigView, action: int, names: Sequence[str]) -> Phrase:
        setup = view.setup
        return card_outcome(
            view, action, lambda cards: setup.spec.yaku(setup.rules, setup.compiled_rules, cards)
        )

    def accounts(self, view: BlumenkoenigView, names: Sequence[str]) -> Iterator[Account]:
        for seat, name in enumerate(names):
            lines = (
                Tally(self.titled(str(one.name)), one.points, one.cards)
                if one.kind == "bonus"
                else Tally(counted(len(one.cards), "captured card"), one.points)
                for one in view.history
                if one.seat == seat and one.kind in ("cards", "bonus")
            )
            yield Account(name, tuple(lines))

    def scoring(self, view: BlumenkoenigView, names: Sequence[str]) -> Scoring:
        tallies, results = [], []
        for event in view.history:
            if event.kind == "cards":
                tallies.append(
                    Tally(f"{names[event.seat]}: {counted(len(event.cards), 'card')}", event.points)
                )
            elif event.kind == "bonus":
                tallies.append(Tally(f"  {event.name}", event.points, event.cards))
            elif event.kind == "score":
                results.append(f"{names[event.seat]} scored {event.points}")
        return Scoring("All hands are empty.", tuple(tallies), f"{joined(results)}.")
