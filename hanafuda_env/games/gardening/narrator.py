"""Gardening in words. What happened or would happen comes from the engine."""

from collections.abc import Iterator, Sequence

from hanafuda_env.cards import DECK, from_bits
from hanafuda_env.core.events import Event
from hanafuda_env.core.narrator import Account, Announcement, Entry, Narrator, Phrase, Scoring, Tally, listed
from hanafuda_env.games.gardening import state as g
from hanafuda_env.games.gardening.columns import ENDINGS
from hanafuda_env.games.gardening.view import GardeningView

_EFFECTS = {
    g.RED_RIBBON: "take a card from your shelf",
    g.BLUE_RIBBON: "take a card from another shelf",
    g.POETRY_RIBBON: "take a month's cards from your shelf",
    g.BOAR: "move a planted card to its owner's shelf",
    g.CURTAIN: "put a shelved card under the stock",
    g.PHOENIX: "open a hand until the next planting",
    g.BUTTERFLIES: "take a card from a hand, and give one",
    g.BRIDGE: "it goes to another shelf",
    g.DEER: "shuffle the fullest shelf into the stock",
    g.RAIN_MAN: "he is planted in your garden",
    g.SAKE_CUP: "draw a card",
}
_FINE_PRINT = {
    g.BOAR: "; a planted moon protects its garden's August",
    g.BRIDGE: "; as the last stock card is drawn, it joins three planted May cards",
    g.RAIN_MAN: "; a bird planted later sends him to your shelf",
}
# By phase: what the mover has to do, and what it does with a card that it names.
_PHASES = {
    "plant": ("pick the cards to plant", "plant"),
    "red_ribbon": ("take back a shelved card", "take"),
    "blue_ribbon": ("take a card from another shelf", "take"),
    "poetry_ribbon": ("take back a shelved month", "take"),
    "boar": ("pick a planted card for the boar", "uproot"),
    "curtain": ("put a shelved card under the stock", "bury"),
    "phoenix": ("name the hand to open", ""),
    "butterflies": ("name the hand to take from", ""),
    "butterflies_take": ("take a card from the open hand", "take"),
    "butterflies_give": ("give a card in return", "give"),
    "bridge": ("name the shelf for the bridge", ""),
}
# By event: the words before its cards and after them. `mover` acted, and `seat` is the event's own.
_SENTENCES = {
    "deal": ("{seat} went first", ""),
    "plant": ("{seat} planted ", ""),
    "scare": ("The bird scared ", " from the garden onto {own} shelf"),
    "shelve": ("{seat} shelved ", ""),
    "fetch": ("The ribbon let {mover} take ", " from {own} shelf"),
    "uproot": ("The boar dug ", " out of {own} garden, onto the shelf"),
    "bury": ("The curtain put ", " from {own} shelf under the stock"),
    "open": ("The phoenix opened {own} hand until the next planting", ""),
    "close": ("That closed {own} hand again", ""),
    "steal": ("The butterflies brought {mover} ", " from {own} hand"),
    "give": ("In return {mover} gave ", " to {seat}"),
    "bridge": ("", " went to {own} shelf instead"),
    "shuffle": ("The deer shuffled {own} shelf into the stock: ", ""),
}
_ROUTINE = "deal", "draw", "plant", "shelve", "idle", "close"  # the kinds of event that are not announced
_IDLE = {
    "nothing to act on": "Its effect found nothing to act on.",
    "used this turn": "Its effect works once a turn.",
}


def _possessive(name: str) -> str:
    return "your" if name == "You" else f"{name}'s"


def _within(name: str) -> str:
    return "you" if name == "You" else name


def _sentence(before: Event, event: Event, mover: int, names: Sequence[str]) -> Phrase:
    name, cards = names[event.seat], listed(event.cards) or ("a card",)
    if event.kind == "draw":
        if before.kind == "shelve":
            return (f"The sake cup let {_within(name)} draw ", *cards, ".")
        return (f"{name} drew ", *cards, ".")
    if event.kind == "plant" and event.name == "by its effect":
        return (f"The rain man went on into {_possessive(name)} garden.",)
    if event.kind == "plant" and event.name == "from a shelf":
        return ("With the stock empty, ", *cards, f" left the shelf for {_possessive(name)} garden.")
    if event.kind == "idle":
        return (_IDLE[str(event.name)],)
    if event.kind not in _SENTENCES:
        return ()
    words = {"mover": _within(names[mover]), "own": _possessive(name)}
    start, end = _SENTENCES[event.kind]
    start, end = start.format(seat=name, **words), end.format(seat=_within(name), **words)
    return (start, *(cards if not start or start.endswith(" ") else ()), f"{end}.")


def _after(view: GardeningView, action: int) -> tuple[Event, ...]:
    """The events of an action in a made-up world."""
    world = view.sample(0)
    world.step(action)
    return world.events(view.seat)[len(view.history) :]


def _planting_outcome(view: GardeningView, action: int) -> Phrase:
    events = {event.kind: event for event in _after(view, action)}
    if "plant" not in events:
        return ("pick the cards next",) if action == g.PLANT else ("add it to the planting",)
    scares = (", which scares off the rain man",) if "scare" in events else ()
    wins = (" and win",) if "win" in events else ()
    return ("plant " if action != g.PLANT else "", *listed(events["plant"].cards), *scares, *wins)


def _shelving_outcome(view: GardeningView, card: int) -> Phrase:
    effect = int(g.EFFECT_OF[card])
    if effect == g.NO_EFFECT:
        return ("shelve",)
    idle = [event.name for event in _after(view, card) if event.kind == "idle"]
    return (f"shelve; no effect, {idle[0]}" if idle else f"shelve: {_EFFECTS[effect]}",)


def _choice_outcome(view: GardeningView, action: int, names: Sequence[str]) -> Phrase:
    if action >= g.FIRST_OPPONENT:
        return (names[(view.seat + action - g.FIRST_OPPONENT + 1) % view.players],)
    event = _after(view, action)[-1]
    if event.kind == "give":
        return (f"give it to {names[event.seat]}",)
    if len(event.cards) > 1:
        return ("takes ", *listed(event.cards))
    zone = {"uproot": "garden", "steal": "hand"}.get(event.kind, "shelf")
    return (f"from {_possessive(names[event.seat])} {zone}",)


class GardeningNarrator(Narrator):
    primer = (
        "Be first to have all four cards of a month in your garden. Draw, then plant cards of one month: "
        "three or more, two with a bird (crane, warbler, cuckoo, geese, swallow), or any number once that "
        "month is in your garden. With more than five cards you must plant or shelve, and many cards have an "
        "effect when shelved. An empty stock is a draw."
    )
    guide_name = "effects"

    def task(self, view: GardeningView) -> str:
        if view.phase != "play":
            return _PHASES[view.phase][0]
        if view.legal_actions() == list(view.hand) and view.player == view.seat:
            return "shelve a card"
        crowded = view.hand_sizes[view.mover] > g.HAND_LIMIT
        return "shelve or plant" if crowded else "plant or end the turn"

    def terms(self, view: GardeningView) -> list[str]:
        most_turns = view.setup.compiled_rules["max_turns"][0]
        return [
            "With five cards or fewer you cannot shelve.",
            "An effect is compulsory, and each card's works once a turn.",
            "The turn of the last draw is played out. If it refills the stock, the game goes on.",
            "A whole month in your garden wins at once, and scores 1 point.",
            f"An empty stock is a draw, and so are {most_turns} turns without a winner.",
        ]

    def verb(self, view: GardeningView, action: int) -> str:
        return "shelve" if view.phase == "play" else _PHASES[view.phase][1]

    def goes_without_saying(self, view: GardeningView) -> bool:
        return view.legal_actions() == [g.END_TURN]

    def is_composing(self, view: GardeningView) -> bool:
        return view.phase == "plant"

    def zones(self, view: GardeningView, seat: int) -> dict[str, tuple[int, ...]]:
        return {"garden": view.gardens[seat], "shelf": view.shelves[seat]}

    def badges(self, view: GardeningView, seat: int) -> tuple[str, ...]:
        return ("open hand",) if seat in view.open_hands else ()

    def guide(self, view: GardeningView) -> Iterator[tuple[str, Phrase]]:
        for effect, text in _EFFECTS.items():
            yield g.EFFECT_CARDS[effect], (text + _FINE_PRINT.get(effect, ""),)

    def entries(self, view: GardeningView) -> Iterator[Entry]:
        for effect, (name, (text,)) in zip(_EFFECTS, self.guide(view), strict=True):
            yield Entry(name, "", f"When shelved: {text}.", from_bits(int(g.CARDS_OF[effect])))

    def opening(self, view: GardeningView, names: Sequence[str]) -> Iterator[Phrase]:
        yield ("The first garden to hold all four cards of a month wins.",)

    def moves(self, view: GardeningView, start: int, names: Sequence[str]) -> Iterator[Phrase]:
        history, mover = view.history, view.seat
        for place, event in enumerate(history):
            before = history[place - 1] if place else event
            mover = event.seat if event.kind == "shelve" else mover
            if place >= start and (sentence := _sentence(before, event, mover, names)):
                yield sentence if event.kind in _ROUTINE else Announcement(sentence)
        if view.chosen:
            yield (f"{names[view.seat]} picked ", *listed(view.chosen), " so far.")

    def outcome(self, view: GardeningView, action: int, names: Sequence[str]) -> Phrase:
        if action == g.END_TURN:
            return ("keep your hand" if view.stock_size else "the stock is empty, so this is a draw",)
        if action == g.PLANT or view.phase == "plant":
            return _planting_outcome(view, action)
        return (
            _shelving_outcome(view, action) if view.phase == "play" else _choice_outcome(view, action, names)
        )

    def accounts(self, view: GardeningView, names: Sequence[str]) -> Iterator[Account]:
        end, won = next(one for one in view.history if one.kind in ENDINGS), self.scoring(view, names).tallies
        return (Account(name, won if seat == end.seat else ()) for seat, name in enumerate(names))

    def scoring(self, view: GardeningView, names: Sequence[str]) -> Scoring:
        end = next(event for event in view.history if event.kind in ENDINGS)
        if end.kind != "win":
            cause = "The stock ran out." if end.kind == "exhausted" else f"Nobody won in {view.turn} turns."
            return Scoring(cause, (), "It is a draw.")
        month, name = DECK[end.cards[0]].month, names[end.seat]
        return Scoring(
            f"{name} planted all of {month}.", (Tally(month, 1, end.cards),), f"{name} won the game."
        )
