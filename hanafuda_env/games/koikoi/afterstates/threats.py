"""The codes for the cards that would raise a seat's yaku total at once: its needs, and its outs."""

from collections import namedtuple
from typing import Any

from hanafuda_env.engine.bits import count, first, rest, with_month_mates
from hanafuda_env.engine.jit import Array, CompiledRules, State, inlined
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
    write_code,
)
from hanafuda_env.games.koikoi.scoring import near_yaku
from hanafuda_env.games.koikoi.state import PICK_STOCK, opponent

# Sets of cards. Capturing `any_one` completes or extends a yaku, and the `big` ones among them complete a big
# yaku. Capturing `any_two` together completes a yaku of animals, ribbons or plains.
Needs = namedtuple("Needs", "any_one big any_two")


@inlined
def needs_of(rules: CompiledRules, captures: int, month: int) -> Any:
    """A seat's Needs. It overlooks that a yaku may be spoilt or outranked, and two cards be for two yaku."""
    any_one = big = any_two = 0
    near = near_yaku(rules, captures, month)
    while near:
        yaku = first(near)
        near = rest(near)
        cards = rules.cards[month, yaku]
        missing = rules.need[yaku] - count(cards & captures)
        required = rules.required[yaku] & ~captures
        completing = (required if required else cards) * (missing == 1)
        any_one |= completing | rules.further[yaku] * (missing <= 0)
        big |= completing * (rules.points[yaku] >= BIG_YAKU)
        any_two |= cards * (missing == 2 and rules.each_further[yaku] > 0)
    return Needs(any_one & ~captures, big & ~captures, any_two & ~captures)


@inlined
def cards_that_win(wanted: int, field: int) -> int:
    """The cards that, played onto the field, would capture a wanted card or be captured as one."""
    return with_month_mates(field & wanted) | wanted & with_month_mates(field)


@inlined
def outs_for(needs: Any, field: int) -> int:
    return cards_that_win(needs.any_one, field) | needs.any_two & with_month_mates(field & needs.any_two)


@inlined
def needs_pattern(needs: Any, cards: Any, stage: int) -> int:
    """Where the needed cards lie: only the big ones, while any of those is still to be had."""
    needed = needs.big if needs.big & ~cards.won & ~cards.lost else needs.any_one
    return NEEDS_DIGITS.pack(
        unseen=count(needed & cards.unseen),
        on_field=needed & cards.field != 0,
        in_hand=needed & cards.hand != 0,
        are_big=needed == needs.big,
        stage=stage,
    )


@inlined
def write_threats(state: State, cards: Any, needs: Any, opponent_needs: Any, row: Array) -> None:
    other, stage = opponent(state.player), state.turn // TURNS_PER_STAGE
    outs, big_outs = outs_for(needs, cards.field), cards_that_win(needs.big, cards.field)
    held = outs & cards.hand
    is_sure = (held & ~with_month_mates(cards.unseen) != 0) | (count(held) > 1)
    pattern = OUTS_DIGITS.pack(
        unseen=count(outs & cards.unseen),
        in_hand=SURE_OUT if is_sure else RISKY_OUT if held else NO_OUT,
        big_in_hand=big_outs & cards.hand != 0,
        big_unseen=big_outs & cards.unseen != 0,
        before_stock=state.phase < PICK_STOCK,
        stage=stage,
    )
    write_code(row, COLUMN.outs, pattern)
    write_code(row, COLUMN.needs, needs_pattern(needs, cards, stage))

    outs = outs_for(opponent_needs, cards.field) & cards.unseen
    big_outs = cards_that_win(opponent_needs.big, cards.field) & cards.unseen
    unlikely = with_month_mates(state.ignored[other])
    pattern = OPPONENT_OUTS_DIGITS.pack(
        likely=count(outs & ~unlikely),
        unlikely=count(outs & unlikely),
        big_likely=count(big_outs & ~unlikely),
        turns_left=state.hand_sizes[other],
    )
    write_code(row, COLUMN.opponent_outs, pattern)
    write_code(row, COLUMN.opponent_needs, needs_pattern(opponent_needs, cards, stage))
