"""Go-Stop in words."""

from collections.abc import Iterator, Sequence
from types import MappingProxyType

from hanafuda_env.cards import from_bits, to_bits
from hanafuda_env.core.events import Event
from hanafuda_env.core.narrator import Phrase, Progress, Tally, counted, listed
from hanafuda_env.games.fishing.narrator import PICKING, FishingNarrator, ending_outcome
from hanafuda_env.games.gostop import state as g
from hanafuda_env.games.gostop.rules import GoStopRules
from hanafuda_env.games.gostop.scoring import appraise_captures
from hanafuda_env.games.gostop.view import GoStopView

_SPECIALS = {
    "bomb": "Bomb! {} played a month's cards at once",
    "jjok": "Jjok! {} turned the mate of the card just laid",
    "ttadak": "Ttadak! {} took a whole month with the played and the turned card",
    "stack": "{} captured a stack",
    "sweep": "Sweep! {} cleared the field",
}
_REASONS = {
    "card score": "card score",
    "goes": "with the goes",
    "shakes and bombs": "doubled for each shake and bomb",
    "meong-tta": "meong-tta: doubled for 7 animals",
    "carry": "times the carry from nagari",
    "flat win": "from each opponent",
    "pi-bak": "pi-bak: doubled for too little junk",
    "gwang-bak": "gwang-bak: doubled for no light",
    "own go-bak": "go-bak: doubled for calling go",
    "no captures": "nothing, having no captures",
}
_GOBAK_OF_THREE = {
    "both": "for both losers",
    "double": "double",
    "double and both": "double, and for both losers",
}


def _rules(view: GoStopView) -> GoStopRules:
    assert isinstance(view.rules, GoStopRules)
    return view.rules


def _junk(view: GoStopView, seat: int) -> int:
    return int(appraise_captures(view.setup.compiled_rules, to_bits(view.captures[seat]))[2])


def _go_terms(rules: GoStopRules) -> str:
    if rules.third_go_drops_points:
        return (
            "One or two goes add a point each. From the third on, goes only double, and those points lapse."
        )
    return (
        f"Each go adds a point, and from the third on doubles {'too' if rules.late_goes_add else 'instead'}."
    )


def _go_gain(rules: GoStopRules, goes: int) -> str:
    """What a go does for a seat that has called `goes` already."""
    if goes < 2:
        return "adds a point"
    if rules.third_go_drops_points:
        return "doubles your win" + ", in place of the 2 points for your goes" * (goes == 2)
    return "adds a point and " * rules.late_goes_add + "doubles your win"


class GoStopNarrator(FishingNarrator):
    primer = (
        "Play a card, and the top card of the stock is turned. Each captures from the field by month, or "
        "stays there. Lucky captures steal junk, the plain cards. Once your captures score enough, "
        "stop and collect from the others, or call go and play on for more."
    )
    tallied = ("side", "held", "tally")
    tasks = MappingProxyType(
        {
            "shake": "play one of the shaken cards",
            "decide": "stop or call go",
            "chongtong": "collect for a chongtong",
        }
    )
    endings = MappingProxyType(
        {
            "stop": "{} stopped.",
            "chongtong": "{} held a whole month: chongtong.",
            "three ppeoks": "{} won with a third ppeok.",
            "nagari": "Nagari: the stock is gone and nobody stopped. The next win counts more.",
        }
    )

    def terms(self, view: GoStopView) -> list[str]:
        two, three = view.setup.compiled_rules["threshold"][0, 2:]
        for_both = {"both": ", or for both", "double": "", "double and both": ", and for both"}
        return [
            PICKING,
            f"You may stop with a card score of {two}"
            + f", or {three} with three players" * int(two != three)
            + ".",
            "Ppeok: if the turned card is of the month of the pair that you just made, all three stay as a "
            "stack. A ppeok on your first turn is paid at once, and a third wins the round.",
            "You steal a junk from each opponent for a bomb, a stack (two for your own), a sweep of the "
            "field, a jjok (turning the mate of the card you laid) and a ttadak (a whole month with both "
            "cards). The round's last turn steals nothing.",
            "With three of a month in hand you may declare it: a shake if none is on the field, else a "
            "bomb. Each doubles your win.",
            f"{_go_terms(_rules(view))} To stop after a go, your score must rise.",
            "Seven animals double the win. A loser pays double for little junk against a junk score "
            "(pi-bak), and for no light against three (gwang-bak). A loser who called go pays double"
            f"{for_both[_rules(view).gobak_of_three]} (go-bak).",
            "Four of a month in a dealt hand win at once (chongtong). A round without a winner doubles the "
            "next.",
        ]

    def guide(self, view: GoStopView) -> Iterator[tuple[str, Phrase]]:
        yield from super().guide(view)
        doubles = listed(from_bits(g.DOUBLES), " and ")
        recipe = f"1 for {g.JUNK_FROM} plains; 1 for each further one. "
        yield (
            "junk",
            (recipe, *doubles, " count two, as does ", g.CUP, " if that pays more than as an animal"),
        )

    def progress(self, view: GoStopView, seat: int) -> tuple[Progress, ...]:
        junk = min(_junk(view, seat), g.JUNK_FROM)
        made = self.yaku(view, seat).get("junk", 0)
        return (*super().progress(view, seat), Progress("junk", junk, g.JUNK_FROM, True, made))

    def notes(self, view: GoStopView, seat: int) -> tuple[str, ...]:
        facts = {
            f"{view.points[seat]} in cards, stops at {view.needs[seat]}": view.points[seat],
            counted(view.empty_turns[seat], "empty turn"): view.empty_turns[seat],
            counted(view.ppeoks[seat], "ppeok"): view.ppeoks[seat],
            f"carry x{view.carry}": view.carry > 1 and seat == view.dealer and view.player is not None,
        }
        return tuple(fact for fact, holds in facts.items() if holds)

    def badges(self, view: GoStopView, seat: int) -> tuple[str, ...]:
        goes, doublings = view.goes[seat], view.doublings[seat]
        return (f"{goes} go",) * (goes > 0) + (f"x{2**doublings}",) * (doublings > 0)

    def sentence(self, view: GoStopView, event: Event, names: Sequence[str]) -> Phrase:
        name, cards = names[event.seat], listed(event.cards)
        if event.kind in _SPECIALS:
            steals = counted(event.points, "steal") if event.points else "no steal on this turn"
            return (f"{_SPECIALS[event.kind].format(name)}: {steals}.",)
        sentences: dict[str, Phrase] = {
            "chongtong": (f"Chongtong! {name} showed ", *cards, "."),
            "shake": (f"{name} shook ", *cards, ", which doubles a win."),
            "pass": (f"{name} spent an empty turn.",),
            "ppeok": (f"Ppeok! {name} left ", *cards, " as a stack."),
            "give": (f"{name} gave up ", *cards, "."),
            "side": (f"{name} got {event.points} from each opponent at once.",),
            "go": (
                f"{name} called go!" if event.points == 1 else f"{name} called go number {event.points}!",
            ),
        }
        return sentences.get(event.kind, ())

    def own_outcome(self, view: GoStopView, action: int, names: Sequence[str]) -> Phrase:
        seat = view.seat
        if action == g.STOP:
            return ending_outcome(view, action, names)
        if action == g.GO:
            turns = counted(len(view.hand) + view.empty_turns[seat], "turn")
            gain = _go_gain(_rules(view), view.goes[seat])
            risk = "double" if view.players == 2 else _GOBAK_OF_THREE[_rules(view).gobak_of_three]
            return (
                f"play on for up to {turns}, to score {view.points[seat] + 1} or more; this go {gain}. "
                f"If another stops first, you pay {risk}",
            )
        if action == g.EMPTY_TURN:
            return ("play no card, and only turn the stock's",)
        if action < g.DECLARE:
            return ()
        own, lying = (
            [card for card in zone if card // 4 == action - g.DECLARE] for zone in (view.hand, view.field)
        )
        if not lying:
            then = "" if _rules(view).shake_any_time else ", and play one"
            return ("shake: show ", *listed(own), f" to double a win{then}")
        doubles = ", double a win" if len(own) == 3 or _rules(view).pair_bombs == "doubling" else ""
        return (
            "bomb: take ",
            *listed(lying),
            f" with your {len(own)}, steal junk{doubles} and gain empty turns",
        )

    def tally(self, view: GoStopView, event: Event, names: Sequence[str]) -> Tally:
        name = names[event.seat]
        if event.kind == "side":
            return Tally(f"{name}: side payment, from each", event.points)
        if event.name == "go-bak":
            return Tally(f"go-bak: {name} paid {'double' if view.players == 2 else 'for both'}", event.points)
        if event.kind == "held":
            return Tally(str(event.name), event.points, event.cards)
        reason = f"{name} owed" if event.name == "share" else _REASONS[str(event.name)]
        return Tally(reason, event.points, event.cards)
