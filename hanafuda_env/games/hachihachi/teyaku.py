"""Teyaku: what a dealt hand of seven declares."""

from hanafuda_env.cards import card_set, to_bits
from hanafuda_env.engine.bits import count, count_pairs, first, months_with, only, rest
from hanafuda_env.engine.jit import CompiledRules, compiled, kernel
from hanafuda_env.games.hachihachi import state as h

# Three of these in one month are a standing triplet.
STANDING = to_bits(card_set(["April", "May", "July", "December"])) & ~h.LIGHTS


@compiled
def by_months(hand: int) -> tuple[int, int]:
    """The hand's teyaku of group A as a set, and the cards that it shows."""
    fours, threes, pairs = months_with(hand, 4), months_with(hand, 3), count_pairs(hand)
    if fours:
        if threes != fours or pairs:
            return only(h.ONE_TWO_FOUR if pairs else h.FOUR_THREE), hand
        return only(h.FOUR_OF_A_KIND), fours
    if not threes:
        return (only(h.THREE_PAIRS), hand & months_with(hand, 2)) if pairs == 3 else (0, 0)
    if pairs == 2:
        return only(h.TRIPLET_AND_PAIRS), hand
    standing = count(months_with(hand & STANDING, 3)) // 4
    return only((h.TRIPLET if count(threes) == 4 else h.TWO_TRIPLETS) + standing), hand & threes


@compiled
def by_chaff(hand: int) -> int:
    """The hand's teyaku of group B as a set. It shows the chaff."""
    others = hand & ~h.CHAFF
    if not others & ~h.RIBBONS:
        return only(h.RED if rest(others) else h.ONE_RIBBON if others else h.EMPTY_HAND)
    return 0 if rest(others) else only(h.ONE_LIGHT if others & h.LIGHTS else h.ONE_ANIMAL)


@compiled
def teyaku_of(hand: int) -> tuple[int, int]:
    """The set of a hand's teyaku, and the cards that they show."""
    (teyaku, shown), chaffy = by_months(hand), by_chaff(hand)
    return teyaku | chaffy, shown | hand & h.CHAFF * (chaffy != 0)


@compiled
def can_dive(teyaku: int) -> bool:
    return teyaku & (only(h.TRIPLET_AND_PAIRS + 1) - 1) != 0


@compiled
def can_escape(teyaku: int) -> bool:
    return teyaku & (only(h.ONE_LIGHT) - only(h.RED)) != 0


@compiled
def teyaku_kan(rules: CompiledRules, teyaku: int) -> int:
    total = 0
    while teyaku:
        total += rules.teyaku[first(teyaku)]
        teyaku = rest(teyaku)
    return total


@kernel
def list_teyaku(hand: int) -> tuple[int, int]:
    return teyaku_of(hand)
