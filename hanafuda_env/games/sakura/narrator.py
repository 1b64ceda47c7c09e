"""Sakura in words."""

from collections.abc import Iterator, Sequence
from types import MappingProxyType

from hanafuda_env.cards import DECK
from hanafuda_env.core.events import Event
from hanafuda_env.core.narrator import Account, Entry, Phrase, Stake, Tally, listed, priced
from hanafuda_env.games.fishing.narrator import PICKING, FishingNarrator, entry_of, side_name
from hanafuda_env.games.sakura import state as s
from hanafuda_env.games.sakura.rules import SakuraRules
from hanafuda_env.games.sakura.view import SakuraView


def _rules(view: SakuraView) -> SakuraRules:
    assert isinstance(view.rules, SakuraRules)
    return view.rules


def _of_month(cards: Sequence[int], card: int) -> list[int]:
    return [one for one in cards if one // 4 == card // 4]


def _claimed(view: SakuraView, month: str) -> str:
    return "the field" if _rules(view).claim_takes_all else month


def _making(view: SakuraView, *cards: int) -> str:
    pile = view.side_captures(view.seat)
    made = dict(view.yaku_of((*pile, *cards)).items() - view.yaku_of(pile).items())
    return f" (makes {priced(dict(sorted(made.items())))})" if made else ""


class SakuraNarrator(FishingNarrator):
    primer = (
        "Play a card, and the top card of the stock is turned. Each captures from the field by month, or "
        "stays there; November's lightning, the gaji, is wild. At the end everybody scores their cards "
        "(lights 20, ribbons 10, animals 5) and loses 50 for each yaku of the others."
    )
    tasks = MappingProxyType(dict.fromkeys(("wild_hand", "wild_stock"), "pick any field card for the gaji"))
    endings = MappingProxyType({"played out": "All turns are played, and {} won the round."})

    def kind_of(self, card: int) -> str:
        return s.KINDS[card]

    def terms(self, view: SakuraView) -> list[str]:
        partners = [
            "Partners sit alternately. They share their captures and their score, but not their hands."
        ]
        return [
            PICKING,
            "The rain man counts as an animal, and December's coloured plain as a ribbon.",
            "Hiki: if your hand and the field hold a whole month, you may take it all in one turn.",
            "The gaji takes any one field card, and claims whatever of that month is left on the field at "
            "the end.",
            "Another player who holds all the rest of that month blocks the gaji and takes the month. It "
            "picks again.",
            *partners * (_rules(view).side_size > 1),
            "A round's best score deals the next, and the highest total wins the match.",
        ]

    def notes(self, view: SakuraView, seat: int) -> tuple[str, ...]:
        facts = {
            f"side {'ABC'[seat % view.sides % 3]}": view.sides < view.players,
            f"{view.points[seat]} in cards": view.points[seat],
        }
        return tuple(fact for fact, holds in facts.items() if holds)

    def stakes(self, view: SakuraView) -> Iterator[Stake]:
        if view.claim:
            yield Stake(f"claim on {DECK[min(view.claim)].month}", view.claimant)

    def entries(self, view: SakuraView) -> Iterator[Entry]:
        for yaku in _rules(view).sets():
            yield entry_of(yaku, self.words, f"{yaku.points} points off each other side's score")

    def tells_at_once(self, view: SakuraView, event: Event) -> bool:
        return event.cards == (s.GAJI,)

    def sentence(self, view: SakuraView, event: Event, names: Sequence[str]) -> Phrase:
        name, cards = names[event.seat], listed(event.cards)
        month = DECK[min(event.cards, default=0)].month
        sentences: dict[str, Phrase] = {
            "aside": ("The gaji was dealt to the field, and left the round.",),
            "hiki": (f"Hiki! {name} showed ", *cards, "."),
            "block": (f"Blocked! The gaji went for {month}, but {name} held the rest: ", *cards, "."),
            "claim": (f"{name} claimed what is left of {_claimed(view, month)} at the round's end.",),
            "claimed": (f"{name} took ", *cards, " by the gaji's claim."),
        }
        return sentences.get(event.kind, ())

    def own_outcome(self, view: SakuraView, action: int, names: Sequence[str]) -> Phrase:
        if action >= s.HIKI:
            month = range(4 * (action - s.HIKI), 4 * (action - s.HIKI + 1))
            return ("take ", *listed(month), _making(view, *month))
        lying = _of_month(view.field, action)
        if view.phase.startswith("wild"):
            if action // 4 == s.GAJI // 4:
                return ("the gaji takes ", *listed(lying if len(lying) == 3 else [action]))
            hidden = len(_of_month(view.unseen, action))
            risk = ", unless blocked" * (0 < hidden == 4 - len(lying))
            claimed = _claimed(view, DECK[action].month)
            return (f"the gaji takes it{_making(view, action)} and claims {claimed}{risk}",)
        if view.phase != "play":
            return ()
        if action == s.GAJI and view.field:
            return ("is wild: takes any field card",)
        if _rules(view).automatic_hiki and lying and len(_of_month(view.hand, action)) == 3:
            return self.own_outcome(view, s.HIKI + action // 4, names)
        return ()

    def accounts(self, view: SakuraView, names: Sequence[str]) -> Iterator[Account]:
        held = [event for event in view.history if event.kind == "held"]
        for side in range(view.sides):
            lines = [Tally("captured cards", view.points[side])]
            lines += [
                Tally(
                    f"{self.titled(str(one.name))}, made by {side_name(view, one.seat, names)}",
                    -one.points,
                    one.cards,
                )
                for one in held
                if one.seat % view.sides != side
            ]
            if _rules(view).count_wins:
                change = view.read_by_seat("gains")[side] - sum(line.points for line in lines)
                lines.append(Tally("only wins are counted", change))
            yield Account(side_name(view, side, names), tuple(lines))

    def tally(self, view: SakuraView, event: Event, names: Sequence[str]) -> Tally:
        side = side_name(view, event.seat, names)
        if event.kind == "held":
            return Tally(f"  {event.name}, costing the others {event.points}", 0, event.cards)
        reasons = {"cards": f"{side}: cards", "others' yaku": "  the others' yaku", "wins": f"{side}: wins"}
        return Tally(reasons[str(event.name)], event.points)
