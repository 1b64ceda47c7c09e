"""The codes for the cards that would raise a seat's yaku total at once: its needs, and its outs."""

from collections import namedtuple
from typing import Any

from hanafuda_env.engine.bits import ALL_CARDS, either, first, rest, with_month_mates
from hanafuda_env.engine.jit import Array, CompiledRules, State, inlined
from hanafuda_env.engine.simd import Lanes, count_each, where
from hanafuda_env.games.koikoi.afterstates.codebook import (
    BIG_YAKU,
    COLUMN,
    NEEDS_DIGITS,
    NO_OUT,
    OPPONENT_OUTS_DIGITS,
    OUTS_DIGITS,
    RISKY_OUT,
    SURE_OUT,
    TURNS_PER_STAGE,
)
from hanafuda_env.games.koikoi.afterstates.lanes import write_columns
from hanafuda_env.games.koikoi.scoring import near_yaku
from hanafuda_env.games.koikoi.state import PICK_STOCK, opponent

# Lanes of sets of cards.
# Capturing `any_one` completes or extends a yaku, and the `big` ones among them complete a big
# yaku. Capturing `any_two` together completes a yaku of animals, ribbons or plains.
Needs = namedtuple("Needs", "any_one big any_two")


@inlined
def needs_of(rules: CompiledRules, captures: Lanes, in_any_lane: int, month: int) -> Any:
    """A seat's Needs. It overlooks that a yaku may be spoilt or outranked, and two cards be for two yaku."""
    any_one = big = any_two = captures & 0
    near = near_yaku(rules, in_any_lane, month)
    while near:
        yaku = first(near)
        near = rest(near)
        cards = rules.cards[month, yaku]
        missing = rules.need[yaku] - count_each(cards & captures)
        required = rules.required[yaku] & ~captures
        completing = where(missing == 1, where(required != 0, required, cards), 0)
        any_one |= where(missing > 0, completing, rules.further[yaku])
        big |= completing & either(rules.points[yaku] >= BIG_YAKU, ALL_CARDS, 0)
        any_two |= where(missing == 2, either(rules.each_further[yaku] > 0, cards, 0), 0)
    return Needs(any_one & ~captures, big & ~captures, any_two & ~captures)


@inlined
def cards_that_win(wanted: Lanes, field: Lanes) -> Lanes:
    """The cards that, played onto the field, would capture a wanted card or be captured as one."""
    return with_month_mates(field & wanted) | wanted & with_month_mates(field)


@inlined
def outs_for(needs: Any, field: Lanes) -> Lanes:
    return cards_that_win(needs.any_one, field) | needs.any_two & with_month_mates(field & needs.any_two)


@inlined
def needs_pattern(needs: Any, cards: Any, stage: int) -> Lanes:
    """Where the needed cards lie: only the big ones, while any of those is still to be had."""
    needed = where(needs.big & ~cards.won & ~cards.lost != 0, needs.big, needs.any_one)
    return NEEDS_DIGITS.pack(
        unseen=count_each(needed & cards.unseen),
        on_field=needed & cards.field != 0,
        in_hand=needed & cards.hand != 0,
        are_big=needed == needs.big,
        stage=stage,
    )


@inlined
def write_threats(state: State, cards: Any, needs: Any, opponent_needs: Any, rows: Array) -> None:
    other, stage = opponent(state.player), state.turn // TURNS_PER_STAGE
    outs, big_outs = outs_for(needs, cards.field), cards_that_win(needs.big, cards.field)
    held = outs & cards.hand
    is_sure = (held & ~with_month_mates(cards.unseen) != 0) | (count_each(held) > 1)
    own = OUTS_DIGITS.pack(
        unseen=count_each(outs & cards.unseen),
        in_hand=where(is_sure, SURE_OUT, where(held != 0, RISKY_OUT, NO_OUT)),
        big_in_hand=big_outs & cards.hand != 0,
        big_unseen=big_outs & cards.unseen != 0,
        before_stock=state.phase < PICK_STOCK,
        stage=stage,
    )

    outs = outs_for(opponent_needs, cards.field) & cards.unseen
    big_outs = cards_that_win(opponent_needs.big, cards.field) & cards.unseen
    unlikely = with_month_mates(state.ignored[other])
    opponents = OPPONENT_OUTS_DIGITS.pack(
        likely=count_each(outs & ~unlikely),
        unlikely=count_each(outs & unlikely),
        big_likely=count_each(big_outs & ~unlikely),
        turns_left=state.hand_sizes[other],
    )
    own_needs, opponents_needs = (
        needs_pattern(needs, cards, stage),
        needs_pattern(opponent_needs, cards, stage),
    )
    write_columns(rows, COLUMN.outs, own, opponents, own_needs, opponents_needs)
