"""Whether the stated scores, multiplier and koi-koi calls fit the rules and the captures."""

import functools
from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING, Any

from hanafuda_env.cards import card_list, to_bits
from hanafuda_env.core.from_cards import Cards, StatedPosition, by_seat, named
from hanafuda_env.core.narrator import counted, joined
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.from_cards.months import of_month
from hanafuda_env.games.koikoi.from_cards.turns import Moment
from hanafuda_env.games.koikoi.rules import KoiKoiRules, max_points
from hanafuda_env.support.errors import HanafudaError, found_in, whole

if TYPE_CHECKING:
    from hanafuda_env.core.setup import Setup

_max_points = functools.lru_cache(maxsize=16)(max_points)


def scores_of(setup: "Setup", stated: StatedPosition) -> tuple[int, ...]:
    rules: Any = setup.rules
    scores = stated.scores or (rules.start_score,) * 2
    gains = [score - rules.start_score for score in scores]
    if rules.loser_pays and sum(gains):
        reason = f"the loser pays, so they add up to {2 * rules.start_score}"
    elif not rules.loser_pays and min(gains) < 0:
        reason = f"no score falls below {rules.start_score}"
    elif rules.end_at_zero and min(scores) <= 0:
        reason = "the match ends at 0"
    elif sum(gain > 0 for gain in gains) > stated.round or max(gains) > stated.round * _max_points(rules):
        reason = f"they take more than {counted(stated.round, 'round')} to reach. Give a later round"
    else:
        return scores
    raise HanafudaError(f"The scores cannot be {scores[0]} and {scores[1]}: {reason}.")


def dealt_lights(setup: "Setup", stated: StatedPosition, moment: Moment, multiplier: object) -> int:
    """A set of face-up lights that gives the multiplier. It may go unstated where the cards tell it."""
    if not setup.compiled_rules["field_lights_multiply"].item():
        whole("Without field_lights_multiply, multiplier", 1 if multiplier is None else multiplier, 1, 1)
        return 0
    lights = [card for card in (*stated.field, *sum(stated.captures, ())) if k.LIGHTS >> card & 1]
    # Only the deal lays a card beside another of its month.
    certain = [card for card in lights if card in stated.field and len(of_month(stated.field, card // 4)) > 1]
    least, most = max(1, len(lights if moment.has_dealt_field else certain)), max(1, len(lights))
    if multiplier is None and least < most:
        raise HanafudaError(f"Give multiplier, {least} to {most}: the lights that were dealt to the field.")
    return to_bits(lights[: whole("multiplier", least if multiplier is None else multiplier, least, most)])


def _max_rises(rules: KoiKoiRules, pile: Cards, round: int) -> int:
    """A bound on how often the total rose: once for a first yaku, and then once for each card of one."""
    made = [yaku for yaku in rules.yaku_in_play(round) if len({*yaku.cards} & {*pile}) >= yaku.needed]
    counting = {card for yaku in made for card in (*yaku.cards, *yaku.further, *yaku.unless)} & {*pile}
    return len(counting) - min(yaku.needed for yaku in made) + 1 if made else 0


def _single_captures(pile: Cards) -> Iterator[Cards]:
    """What one card can have brought to a pile, nothing first."""
    yield ()
    for month in sorted({card // 4 for card in pile}):
        yield from (*combinations(of_month(pile, month), 2), *combinations(of_month(pile, month), 4))


def _read_taken(stated: StatedPosition, moment: Moment, taken: object) -> list[Cards]:
    """What the mover may have captured since its total was last counted."""
    possible = list(_single_captures(tuple(sorted(stated.captures[stated.seat]))))
    if taken is None:
        return possible if moment.phase == k.PICK_STOCK else [()]
    with found_in("taken"):
        cards = tuple(sorted(card_list(taken)))
    if cards and moment.phase != k.PICK_STOCK:
        raise HanafudaError(f"taken ({named(cards)}) is only for the phase pick_stock.")
    if cards not in possible:
        raise HanafudaError(
            f"taken must be two or four of a month that the seat captured, not {named(cards)}."
        )
    return [cards]


def _total(setup: "Setup", stated: StatedPosition, moment: Moment, seat: int, pile: Cards, calls: int) -> int:
    """The total of a seat that had `pile` when it was last counted, if `calls` fits that."""
    rules: Any = setup.rules
    yaku = setup.spec.yaku(rules, setup.compiled_rules, pile, calls=calls, round=stated.round)
    deciding = seat == stated.seat and moment.phase == k.DECIDE
    if deciding and not yaku:
        raise HanafudaError(f"Seat {seat} cannot stop or call koi-koi: it has no yaku in {named(pile)}.")
    if yaku and not calls and not deciding:
        raise HanafudaError(
            f"Seat {seat} has {joined(yaku)} in {named(pile)}, so it has called koi-koi or the round is over."
        )
    limits = {
        f"its captures ({named(pile)}) give no more chances": _max_rises(rules, pile, stated.round),
        "it has not had the turns": min(moment.finished(seat) + deciding, rules.hand_size - 1),
        f"max_koikoi is {rules.max_koikoi}": int(setup.compiled_rules["max_koikoi"][0]),
    }
    for reason, limit in limits.items():
        if calls + deciding > limit:
            verb = "be offered" if deciding else "have made"
            raise HanafudaError(
                f"Seat {seat} cannot {verb} koi-koi call number {calls + deciding}: {reason}."
            )
    return sum(yaku.values())


def _first_fit(
    setup: "Setup", stated: StatedPosition, moment: Moment, seat: int, calls: list[int], fresh: list[Cards]
) -> tuple[int, int]:
    errors = []
    for number in calls:
        for cards in fresh:
            pile = tuple(card for card in stated.captures[seat] if card not in cards)
            try:
                return number, _total(setup, stated, moment, seat, pile, number)
            except HanafudaError as error:
                errors.append(error)
    raise errors[0]


def calls_and_totals(
    setup: "Setup", stated: StatedPosition, moment: Moment, calls: object, taken: object
) -> tuple[list[int], list[int]]:
    """Calls that are not stated are the fewest that explain the yaku."""
    options = [[0, 1]] * 2
    if calls is not None:
        options = [[whole("A number of calls", one, 0, k.HAND_SIZE)] for one in by_seat("calls", calls, 2)]
    fresh = _read_taken(stated, moment, taken)
    fits = [
        _first_fit(setup, stated, moment, seat, options[seat], fresh if seat == stated.seat else [()])
        for seat in range(2)
    ]
    made, rules = [number for number, _ in fits], setup.compiled_rules[0]
    if rules["max_koikoi_shared"] and sum(made) + (moment.phase == k.DECIDE) > rules["max_koikoi"]:
        offer = " and be offered another" * (moment.phase == k.DECIDE)
        raise HanafudaError(
            f"The seats cannot have made {counted(sum(made), 'koi-koi call')}{offer}: "
            f"max_koikoi is {rules['max_koikoi']} for both together."
        )
    return made, [total for _, total in fits]
