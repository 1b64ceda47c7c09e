"""Go-Stop in words."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from types import MappingProxyType

from hanafuda_env.cards import DECK, from_bits, to_bits
from hanafuda_env.core.events import Event
from hanafuda_env.core.narrator import Account, Entry, Phrase, Progress, Stake, Tally, counted, joined, listed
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


def _by_players(view: GoStopView, option: str) -> str:
    two, three = view.setup.compiled_rules[option][0, 2:]
    return f"{two}" + f" ({three} with three players)" * int(two != three)


def _shares(view: GoStopView) -> dict[int, list[Event]]:
    """For each loser, what it owes after each step from the winner's amount on."""
    steps = [event for event in view.history if event.kind == "tally" and event.name != "go-bak"]
    losers = [event.seat for event in steps if event.name == "share"]
    return {loser: [event for event in steps if event.seat == loser] for loser in losers}


def _within(name: str) -> str:
    return "you" if name == "You" else name


def _step(reason: str, before: int, after: int) -> Tally:
    return Tally(f"{reason} ({before} becomes {after})", after - before)


def _goes(view: GoStopView, seat: int) -> str:
    goes = view.goes[seat]
    return "1 go" if goes == 1 else f"{goes} goes" + ", of which each from the third doubles" * (goes > 2)


def _is_saved_by_cup(view: GoStopView, loser: int, steps: Sequence[Event]) -> bool:
    """Whether it would owe pi-bak if its sake cup were an animal."""
    cards = to_bits(view.captures[loser])
    junk = (cards & g.PLAINS).bit_count() + (cards & g.DOUBLES).bit_count()
    return (
        g.CUP in view.captures[loser]
        and int(not _rules(view).pibak_at_zero)
        <= junk
        <= view.setup.compiled_rules["pibak_limit"][0, view.players]
        and any((event.kind, event.name) == ("held", "junk") for event in view.history)
        and all(step.name != "pi-bak" for step in steps)
    )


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
        rules, threshold = _rules(view), _by_players(view, "threshold")
        return [
            PICKING,
            f"You may stop with a card score of at least {threshold}. Each loser then pays you that score, "
            "raised as below.",
            "Ppeok: if the turned card is of the month of the pair that you just made, all three stay as a "
            f"stack. A ppeok on your first turn collects {threshold} from each opponent at once. A third "
            f"ppeok in a round wins it, for {threshold} from each.",
            "You steal a junk from each opponent for a bomb, a stack (two for your own), a sweep of the "
            "field, a jjok (turning the mate of the card you laid) and a ttadak (a whole month with both "
            "cards). The round's last turn steals nothing.",
            "With three of a month in hand you may declare it: a shake if none is on the field, else a "
            "bomb. Each doubles your win.",
            f"{_go_terms(_rules(view))} To stop after a go, your score must rise.",
            "Seven animals double the win (meong-tta).",
            f"Pi-bak: if the winner has {g.JUNK_FROM} junk or more, a loser with "
            f"{int(not rules.pibak_at_zero)} to {_by_players(view, 'pibak_limit')} junk pays double.",
            "Gwang-bak: if the winner has three lights or more, a loser with none pays double.",
            "Go-bak: a loser who called go pays double. With three players, that loser pays "
            f"{_GOBAK_OF_THREE[rules.gobak_of_three]}{' instead' * (rules.gobak_of_three == 'both')}.",
            "The sake cup is an animal or two junk, whichever is better for its holder. So it can save a "
            "loser from pi-bak.",
            f"Four of a month in a dealt hand win {_by_players(view, 'chongtong_points')} from each opponent "
            "at once (chongtong).",
            "If the stock runs out and nobody has stopped, nobody pays (nagari). That doubles the next win, "
            f"up to {rules.carry_cap} times after several (the carry).",
        ]

    def guide(self, view: GoStopView) -> Iterator[tuple[str, Phrase]]:
        yield from super().guide(view)
        doubles = listed(from_bits(g.DOUBLES), " and ")
        recipe = f"1 for {g.JUNK_FROM} plains; 1 for each further one. "
        yield (
            "junk",
            (recipe, *doubles, " count two, as does ", g.CUP, " if that pays more than as an animal"),
        )

    def entries(self, view: GoStopView) -> Iterator[Entry]:
        yield from super().entries(view)
        doubles = joined(f"the {DECK[card].name}" for card in from_bits(g.DOUBLES))
        needs = (
            f"Any {g.JUNK_FROM} of these cards. Each further one adds 1 point. Two each are counted for "
            f"{doubles}, and for the sake cup if that pays more than as an animal."
        )
        yield Entry("junk", "1 point", needs, (*from_bits(g.PLAINS), g.CUP))

    def stakes(self, view: GoStopView) -> Iterator[Stake]:
        if view.carry > 1 and view.player is not None:
            yield Stake(f"carry x{view.carry}")
        for seat, cards in enumerate(view.stacks):
            yield from (Stake(f"{DECK[card].month} stack", seat) for card in cards[::3])

    def progress(self, view: GoStopView, seat: int) -> tuple[Progress, ...]:
        junk = min(_junk(view, seat), g.JUNK_FROM)
        made = self.yaku(view, seat).get("junk", 0)
        return (*super().progress(view, seat), Progress("junk", junk, g.JUNK_FROM, True, made))

    def notes(self, view: GoStopView, seat: int) -> tuple[str, ...]:
        facts = {
            f"{view.points[seat]} in cards, stops at {view.needs[seat]}": view.points[seat],
            counted(view.empty_turns[seat], "empty turn"): view.empty_turns[seat],
            counted(view.ppeoks[seat], "ppeok"): view.ppeoks[seat],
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

    def accounts(self, view: GoStopView, names: Sequence[str]) -> Iterator[Account]:
        winner = next(event.seat for event in view.history if event.kind == "end")
        won, amount = self._amount(view, winner)
        shares = _shares(view)
        owed = {
            seat: shares[seat][-1].points if shares else amount
            for seat in range(view.players)
            if seat != winner
        }
        won += [Tally("the same from the other loser", amount)] * (view.players - 2) * bool(amount)
        for loser, steps in shares.items():
            won += [
                _step(f"from {_within(names[loser])}, {_REASONS[str(now.name)]}", before.points, now.points)
                for before, now in pairwise(steps)
            ]
            if _is_saved_by_cup(view, loser, steps):
                won.append(Tally(f"from {_within(names[loser])}, no pi-bak: the sake cup counts as junk", 0))
        lines = {seat: [Tally("paid to the winner", -share)] * bool(share) for seat, share in owed.items()}
        lines[winner] = won
        for event in view.history:
            if event.kind == "side":
                for seat, own in lines.items():
                    times = view.players - 1 if seat == event.seat else -1
                    own.append(Tally(f"side payment, won by {names[event.seat]}", times * event.points))
            elif event.kind == "tally" and event.name == "go-bak":
                other, more = (
                    next((s for s in owed if s != event.seat), winner),
                    event.points - owed[event.seat],
                )
                how = "paid double" if other == winner else "paid for both losers"
                reason = f"go-bak: {_within(names[event.seat])} called go and lost, and so {how}"
                lines[event.seat].append(Tally(reason, -more))
                lines[other].append(Tally(reason, more))
        return (Account(name, tuple(lines[seat])) for seat, name in enumerate(names))

    def _amount(self, view: GoStopView, winner: int) -> tuple[list[Tally], int]:
        """What each loser's share starts at: its lines, and their sum."""
        lines, amount = [], 0
        for event in view.history:
            if event.kind == "held":
                junk = f", which counts {event.points + g.JUNK_FROM - 1}" * (event.name == "junk")
                lines.append(Tally(self.titled(str(event.name)) + junk, event.points, event.cards))
            elif event.kind == "tally" and event.seat == winner:
                if event.name == "flat win":
                    lines.append(Tally("a win without a stop", event.points, event.cards))
                elif event.name != "card score":
                    reason = _goes(view, winner) if event.name == "goes" else _REASONS[str(event.name)]
                    lines.append(_step(reason, amount, event.points))
                amount = event.points
        return lines, amount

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
