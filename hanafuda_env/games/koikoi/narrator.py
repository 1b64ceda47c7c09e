"""Koi-Koi in words. What happened or would happen comes from the engine."""

import functools
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from hanafuda_env.cards import DECK, to_bits
from hanafuda_env.core.events import Event
from hanafuda_env.core.narrator import (
    Account,
    Announcement,
    Entry,
    Narrator,
    Phrase,
    Progress,
    Scoring,
    Stake,
    Tally,
    counted,
    grouped,
    joined,
    priced,
)
from hanafuda_env.engine.bits import MONTHS
from hanafuda_env.games.fishing.narrator import card_outcome, entry_of, price_and_cards, told
from hanafuda_env.games.koikoi.rules import KoiKoiRules, KoiKoiYaku
from hanafuda_env.games.koikoi.scoring import price_stop
from hanafuda_env.games.koikoi.state import FIELD_SIZE, HAND_SIZE, KOIKOI, STOP
from hanafuda_env.games.koikoi.view import KoiKoiView

_TASKS = {
    "play": "play a card",
    "pick_hand": "pick a field card for the played card",
    "pick_stock": "pick a field card for the turned card",
    "decide": "stop or call koi-koi",
    "lucky": "show a lucky hand",
}


def _rules(view: KoiKoiView) -> KoiKoiRules:
    assert isinstance(view.rules, KoiKoiRules)
    return view.rules


def _yaku_run(events: Sequence[Event]) -> dict[str, Event]:
    """The yaku that are reported at the start of `events`."""
    return {str(event.name): event for event in takewhile(lambda event: event.kind == "yaku", events)}


def _stop_outcome(view: KoiKoiView) -> Phrase:
    world, seat = view.sample(0), view.seat
    world.step(STOP)
    points = world.scores[seat] - view.scores[seat]
    standing = f"{world.scores[seat]} to {world.scores[1 - seat]}"
    if not world.is_over:
        return (f"score {counted(points, 'point')} and end the round, with the match at {standing}",)
    verb = "lose" if seat not in world.winners else "win" if len(world.winners) == 1 else "tie"
    return (f"score {counted(points, 'point')} and {verb} the match, {standing}",)


def _koikoi_outcome(view: KoiKoiView, names: Sequence[str]) -> Phrase:
    world = view.sample(0)
    world.step(KOIKOI)
    after = world.view(view.seat)
    assert isinstance(after, KoiKoiView)

    def least(seat: int) -> int:
        total = sum(after.yaku[seat].values()) + 1
        calls = after.calls[seat], after.calls[1 - seat]
        points = int(price_stop(view.setup.compiled_rules, total, *calls, view.multiplier))
        return max(points, _rules(view).min_points)

    other = 1 - view.seat
    doubled = "double points" if _rules(view).double_after_koikoi else f"{least(other)} or more"
    return (
        f"play on for up to {counted(len(view.hand), 'turn')}: raise your yaku to score {least(view.seat)} "
        f"or more. If {names[other]} stops first, you score nothing and they score {doubled}",
    )


def _end(view: KoiKoiView) -> Event:
    return next(event for event in view.history if event.kind in ("stop", "lucky", "exhausted"))


def _is_won_on_yaku(view: KoiKoiView, end: Event) -> bool:
    return end.kind == "exhausted" and _rules(view).exhausted_to_best_yaku and bool(view.yaku[end.seat])


def _stop_cause(view: KoiKoiView, seat: int) -> str:
    if not view.hand_sizes[seat]:
        return "stopped, with no card left to play"
    calls = sum(view.calls) if _rules(view).max_koikoi_shared else view.calls[seat]
    return "stopped, with no koi-koi call left" if calls == _rules(view).max_koikoi else "stopped"


def _bonus_reason(view: KoiKoiView, bonus: Event) -> str:
    return {
        "own koi-koi": f"with {counted(view.calls[bonus.seat], 'own koi-koi call')}",
        "big total": f"doubled for {_rules(view).double_from} or more",
        "opponent's koi-koi": "doubled for the opponent's koi-koi",
        "field lights": f"times {view.multiplier} for the lights dealt to the field",
        "too few points": f"nothing for fewer than {_rules(view).min_points}",
    }[str(bonus.name)]


def _yaku_tallies(view: KoiKoiView, end: Event) -> Iterator[Tally]:
    history = view.history
    stop = history.index(end)
    made = _yaku_run(history[stop - 1 :: -1])
    for name, event in reversed(made.items()):
        yield Tally(name, event.points, event.cards)
    if len(made) > 1:
        yield Tally("together", history[stop].points)
    for event in history[stop:]:
        if event.kind == "bonus":
            yield Tally(_bonus_reason(view, event), event.points)


class _Goal(NamedTuple):
    """A yaku, with its sets of cards as integers."""

    name: str
    needed: int
    cards: int
    required: int
    unless: int

    def progress(self, own: int, lost: int, points: int) -> Progress:
        name, needed, cards, required, unless = self
        of_others = min((own & cards & ~required).bit_count(), max(0, needed - required.bit_count()))
        within_reach = (cards & ~lost & ~unless).bit_count() >= needed and not required & lost
        have, possible = (own & required).bit_count() + of_others, within_reach and not own & unless
        return Progress(name, have, max(needed, required.bit_count()), possible, points)


@functools.lru_cache(maxsize=256)
def _goals(rules: KoiKoiRules, month: int) -> tuple[_Goal, ...]:
    return tuple(
        _Goal(yaku.name, yaku.needed, *map(to_bits, (yaku.cards, yaku.required, yaku.unless)))
        for yaku in rules.yaku_in_play(month)
    )


@functools.lru_cache(maxsize=1024)  # every seat at a table is shown it
def _progress(
    rules: KoiKoiRules, month: int, own: int, lost: int, held: tuple[tuple[str, int], ...]
) -> tuple[Progress, ...]:
    points = dict(held)
    return tuple(goal.progress(own, lost, points.get(goal.name, 0)) for goal in _goals(rules, month))


def _recipe(yaku: KoiKoiYaku) -> Iterator[str | int]:
    yield from price_and_cards(yaku)
    if yaku.required:
        yield from (" with ", *grouped(yaku.required))
    if yaku.unless:
        yield from (" without ", *grouped(yaku.unless))
    if yaku.each_further:
        yield f"; {yaku.each_further} for each further one"
        yield from (" of ", *grouped(yaku.further)) if yaku.further else ()
    if yaku.after_koikoi:
        yield f"; {yaku.after_koikoi} after an own koi-koi"
    if yaku.replaces:
        yield f"; in place of {joined(yaku.replaces)}"
    if yaku.group:
        yield f" (best of {yaku.group})"


def _conditions(yaku: KoiKoiYaku) -> Iterator[str]:
    if yaku.required:
        yield f"The {joined(DECK[card].name for card in yaku.required)} must be among them."
    if yaku.unless:
        yield f"It is lost if you capture the {joined((DECK[card].name for card in yaku.unless), 'or')}."
    if yaku.after_koikoi:
        yield f"It is worth {yaku.after_koikoi} once you have called koi-koi."
    if yaku.group:
        yield f"Only your best yaku of {yaku.group} counts."


class KoiKoiNarrator(Narrator):
    primer = (
        "Play a card, and the top card of the stock is turned. Each captures from the field by month, or "
        "stays there. Captured cards make yaku. When yours rise, stop and score them, or call koi-koi and "
        "play on for more. Only the player who stops scores."
    )

    def task(self, view: KoiKoiView) -> str:
        return _TASKS[view.phase]

    def terms(self, view: KoiKoiView) -> list[str]:
        rules = _rules(view)
        callers = "to both players together" if rules.max_koikoi_shared else "to each player"
        no_winner = "nobody stops or has a yaku" if rules.exhausted_to_best_yaku else "nobody stops"
        luck = {"four of a month": (rules.four_of_a_month, 4), "four pairs": (rules.four_pairs, 8)}
        months = joined(DECK[4 * month - 1].month for month in rules.months)
        sentences = {
            f"The deck has only the cards of {months}.": len(rules.months) < MONTHS,
            f"Each is dealt {counted(rules.hand_size, 'card')}, and the field {rules.field_size}.": (
                view.setup.deal_sizes != (HAND_SIZE, FIELD_SIZE)
            ),
            "A card takes the one field card of its month, your pick of two, or all three.": True,
            f"A stop with a yaku total of {rules.double_from} or more counts double.": rules.double_from
            != "never",
            "A stop after the opponent's koi-koi counts double.": rules.double_after_koikoi,
            f"Each own koi-koi adds {counted(rules.koikoi_bonus, 'point')}.": rules.koikoi_bonus,
            f"From {rules.multiply_from} own calls on, they multiply the total instead: by "
            f"{rules.first_multiplier}, and by 1 more for each further call.": rules.multiply_from != "never",
            "A stop is multiplied by the number of lights dealt to the field.": rules.field_lights_multiply,
            f"A stop worth fewer than {rules.min_points} points scores nothing.": rules.min_points > 1,
            f"Koi-koi calls allowed in a round, {callers}: {rules.max_koikoi}.": rules.max_koikoi
            != "unlimited",
            "If nobody stops, the higher yaku total scores; in a tie, the dealer's.": (
                rules.exhausted_to_best_yaku
            ),
            **{
                f"A dealt hand with {name} scores {n} at once.": n not in (0, "redeal")
                and cards <= rules.hand_size
                for name, (n, cards) in luck.items()
            },
            f"If {no_winner}, the dealer scores {rules.exhausted_points}.": rules.exhausted_points,
            f"If {no_winner}, nobody scores.": not rules.exhausted_points,
            f"Each starts with {rules.start_score} points, and the loser pays the winner.": rules.loser_pays,
            "The match ends early when a player has no points left.": rules.end_at_zero,
            "Each draws a card for the first deal. The earlier month deals; within a month a light beats an "
            "animal, a ribbon and a plain, in that order.": rules.first_dealer == "cards",
            "Whoever scores deals the next round.": True,
        }
        return [sentence for sentence, holds in sentences.items() if holds]

    def opening_choices(self, view: KoiKoiView) -> int:
        return len(_rules(view).months) if _rules(view).first_dealer == "months" else 0

    def badges(self, view: KoiKoiView, seat: int) -> tuple[str, ...]:
        calls = view.calls[seat]
        return ("koi-koi" if calls == 1 else f"koi-koi x{calls}",) if calls else ()

    def stakes(self, view: KoiKoiView) -> Iterator[Stake]:
        if view.multiplier > 1:
            yield Stake(f"field lights x{view.multiplier}")

    def yaku(self, view: KoiKoiView, seat: int) -> dict[str, int]:
        return view.yaku_of(seat)

    def progress(self, view: KoiKoiView, seat: int) -> tuple[Progress, ...]:
        captures, held = view.read_by_seat("captures"), tuple(view.yaku_of(seat).items())
        return _progress(_rules(view), view.round % MONTHS, captures[seat], captures[1 - seat], held)

    def guide(self, view: KoiKoiView) -> Iterator[tuple[str, Phrase]]:
        return ((yaku.name, tuple(_recipe(yaku))) for yaku in _rules(view).yaku_in_play(view.round))

    def entries(self, view: KoiKoiView) -> Iterator[Entry]:
        for yaku in _rules(view).yaku_in_play(view.round):
            yield entry_of(yaku, self.words, conditions=list(_conditions(yaku)))

    def opening(self, view: KoiKoiView, names: Sequence[str]) -> Iterator[Phrase]:
        draws = self.opening_draws(view)
        for number, event in enumerate(draws):
            if number and not event.seat:
                yield ("Neither is better, so both draw again.",)
            if _rules(view).first_dealer == "months":
                yield (f"{names[event.seat]} picked the month of {DECK[event.cards[0]].month}.",)
            else:
                yield (f"{names[event.seat]} drew ", *event.cards, ".")
        if not draws:
            yield (f"{names[view.dealer]} got the first deal.",)
            return
        same_month = len({DECK[event.cards[0]].month for event in draws[-2:]}) == 1
        reason = "the higher card of the month" if same_month else "the earlier month"
        yield (f"{names[view.dealer]} won the first deal with {reason}.",)

    def moves(self, view: KoiKoiView, start: int, names: Sequence[str]) -> Iterator[Phrase]:
        events, nothing = view.history[start:], Event("", 0)
        for place, (before, event) in enumerate(pairwise((nothing, *events))):
            name = names[event.seat]
            if sentence := told(before, event, name, place == len(events) - 1):
                yield sentence
            elif event.kind == "yaku" and before.kind != "yaku":
                made = {yaku: one.points for yaku, one in _yaku_run(events[place:]).items()}
                is_over = any(later.kind == "exhausted" for later in events[place : place + len(made) + 1])
                verb = "was left with" if is_over else "made"
                yield Announcement([f"{name} {verb} {priced(made)}."])
            elif event.kind == "koikoi":
                yield Announcement([f"{name} called koi-koi!"])
            elif event.kind == "deal":
                yield (f"{name} dealt.",)

    def outcome(self, view: KoiKoiView, action: int, names: Sequence[str]) -> Phrase:
        if action == STOP:
            return _stop_outcome(view)
        if action == KOIKOI:
            return _koikoi_outcome(view, names)
        setup, now = view.setup, {"calls": view.calls[view.seat], "round": view.round}
        return card_outcome(
            view, action, lambda cards: setup.spec.yaku(setup.rules, setup.compiled_rules, cards, **now)
        )

    def accounts(self, view: KoiKoiView, names: Sequence[str]) -> Iterator[Account]:
        end, bonuses = _end(view), [event for event in view.history if event.kind == "bonus"]
        made = _yaku_run(view.history[view.history.index(end) - 1 :: -1])
        if end.kind == "stop" or _is_won_on_yaku(view, end):
            lines = [Tally(self.titled(name), one.points, one.cards) for name, one in reversed(made.items())]
        else:
            lines = list(self.scoring(view, names).tallies)
        lines += [
            Tally(_bonus_reason(view, now), now.points - before.points)
            for before, now in pairwise([end, *bonuses])
        ]
        won = sum(line.points for line in lines)
        paid = [Tally("paid to the winner", -won)] if won and _rules(view).loser_pays else []
        for seat, name in enumerate(names):
            yield Account(name, tuple(lines if seat == end.seat else paid))

    def scoring(self, view: KoiKoiView, names: Sequence[str]) -> Scoring:
        end = _end(view)
        changes = [
            f"{names[event.seat]} {'scored' if event.points > 0 else 'paid'} "
            f"{counted(abs(event.points), 'point')}."
            for event in view.history
            if event.kind == "score"
        ]
        result = " ".join(changes) or "Nobody scored."
        if end.kind == "stop":
            cause = f"{names[end.seat]} {_stop_cause(view, end.seat)}."
            return Scoring(cause, tuple(_yaku_tallies(view, end)), result)
        if end.kind == "lucky":
            hand = Tally(str(end.name), end.points, end.cards)
            return Scoring(f"{names[end.seat]} showed a lucky hand.", (hand,), result)
        if _is_won_on_yaku(view, end):
            cause = f"{names[end.seat]} won on yaku, with both hands empty."
            return Scoring(cause, tuple(_yaku_tallies(view, end)), result)
        privilege = (Tally("the dealer's privilege", end.points),) if end.points else ()
        return Scoring("Both hands are empty and nobody stopped.", privilege, result)
