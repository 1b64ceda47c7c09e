"""The codes for the cards that would raise a seat's yaku total at once."""

from collections import namedtuple
from typing import Any

from hanafuda_env.engine.bits import (
    count,
    with_month_mates,
)
from hanafuda_env.engine.jit import Array, Rules, State, compiled, inlined
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.afterstates.codebook import COLUMN, MOST_OUTS, put
from hanafuda_env.games.koikoi.state import opponent

BIG_YAKU = 3  # points

# Cards of which one completes or extends a yaku; the same for a big yaku; cards of which two do.
Needs = namedtuple("Needs", "one big two")


@compiled
def needs_of(rules: Rules, captures: int, month: int) -> Any:
    """It overlooks that a yaku may be spoilt or outranked, and that two cards may be for different yaku."""
    one = big = two = 0
    for yaku in range(rules.yaku_count):
        cards = rules.cards[month, yaku]
        missing = rules.need[yaku] - count(cards & captures)
        required = rules.required[yaku] & ~captures
        helpful = (required if required else cards) * (missing == 1)
        one |= helpful | rules.further[yaku] * (missing <= 0)
        big |= helpful * (rules.points[yaku] >= BIG_YAKU)
        two |= cards * (missing == 2 and rules.each_further[yaku] > 0)
    return Needs(one & ~captures, big & ~captures, two & ~captures)


@inlined
def takers(field: int, wanted: int) -> int:
    """The cards that, played onto the field, would capture a wanted card or be one."""
    return with_month_mates(field & wanted) | wanted & with_month_mates(field)


@inlined
def outs(needs: Any, field: int) -> int:
    """The cards that would raise the total if they were played or turned now."""
    return takers(field, needs.one) | needs.two & with_month_mates(field & needs.two)


@inlined
def whereabouts(needs: Any, cards: Any) -> int:
    wanted = needs.big if needs.big & ~cards.own & ~cards.lost else needs.one
    found = (
        4 * min(count(wanted & cards.unseen), 3)
        + 2 * (wanted & cards.field != 0)
        + (wanted & cards.hand != 0)
    )
    return 2 * found + (wanted == needs.big)


@inlined
def write_threats(state: State, cards: Any, own: Any, others: Any, row: Array) -> None:
    """`own` and `others` are the two sides' needs."""
    other, stage = opponent(state.player), state.turn // 4
    ways, big_ways = outs(own, cards.field), takers(cards.field, own.big)
    held = ways & cards.hand
    in_hand = (held != 0) + (held & ~with_month_mates(cards.unseen) != 0 or count(held) > 1)
    pattern = min(count(ways & cards.unseen), MOST_OUTS) * 3 + in_hand
    pattern = 4 * pattern + 2 * (big_ways & cards.hand != 0) + (big_ways & cards.unseen != 0)
    put(row, COLUMN.outs, (2 * pattern + (state.phase < k.PICK_STOCK)) * 4 + stage)
    put(row, COLUMN.needs, 4 * whereabouts(own, cards) + stage)

    ways, big_ways = outs(others, cards.field) & cards.unseen, takers(cards.field, others.big) & cards.unseen
    unlikely = with_month_mates(state.ignored[other])
    pattern = min(count(ways & ~unlikely), MOST_OUTS) * 3 + min(count(ways & unlikely), 2)
    pattern = 4 * pattern + min(count(big_ways & ~unlikely), 3)
    put(row, COLUMN.opponent_outs, 8 * pattern + min(state.hand_sizes[other], 7))
    put(row, COLUMN.opponent_needs, 4 * whereabouts(others, cards) + stage)
