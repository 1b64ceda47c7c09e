"""The odds that a Koi-Koi player can work out at the table: of draws, and of completing yaku."""

import functools
import math
from typing import Any, TypeAlias

import numpy as np

from hanafuda_env.engine.bits import CARDS, first, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, inlined
from hanafuda_env.engine.simd import Lanes, convert, flagged, load, maximum, quarters, store, take, where
from hanafuda_env.games.koikoi.scoring import blocks, round_month, tally
from hanafuda_env.games.koikoi.state import BLOCK, HAND_SIZE, MAX_YAKU, TALLY

CAPTURES_A_TURN = 1.9
WINNING_THE_ROUND = 0.5  # what any yaku is worth beyond its points, in usual yaku: it can end the round

# What it takes for each yaku to raise each seat's total. The arrays are by seat and yaku.
Rises: TypeAlias = Any
RISES = np.dtype(
    [
        ("cards", np.int64, (2, MAX_YAKU)),  # those that count towards it, captured or not
        ("points", np.int32, (2, MAX_YAKU)),
        ("helpful", np.uint8, (2, MAX_YAKU)),  # how many of the cards are still to be had
        ("missing", np.uint8, (2, MAX_YAKU)),  # how many of them it takes
        ("possible", np.int64, (2,)),  # the set of the yaku that still can
    ]
)


def _binomial(deck_size: int, hand_size: int) -> Array:
    """[turns left, cards to be had, cards got]: the chance of getting exactly that many."""
    chances = np.zeros((HAND_SIZE + 1, CARDS + 1, CARDS + 1), np.float32)
    for turns in range(hand_size + 1):
        each = CAPTURES_A_TURN * turns / (deck_size - 2 * CAPTURES_A_TURN * (hand_size - turns))
        for free in range(deck_size + 1):
            chances[turns, free, : free + 1] = [
                math.comb(free, got) * each**got * (1 - each) ** (free - got) for got in range(free + 1)
            ]
    return chances


def _hypergeometric() -> Array:
    """[unseen cards, cards looked at, wanted cards]: the chance of finding at least one."""
    chances = np.zeros((CARDS + 1, HAND_SIZE + 2, 5), np.float32)
    for unseen, looked_at, wanted in np.ndindex(chances.shape):
        if max(looked_at, wanted) <= unseen:
            none = math.comb(unseen - wanted, looked_at) / math.comb(unseen, looked_at)
            chances[unseen, looked_at, wanted] = 1 - none
    return chances


@functools.lru_cache(maxsize=16)
def capture_odds(deck_size: int, hand_size: int) -> tuple[Array, Array]:
    """[turns left, cards to be had, cards missing]: the chances of getting enough, and that one decides.

    A card decides a yaku when the other helpful cards bring it to exactly one short.
    """
    exactly = _binomial(deck_size, hand_size)
    at_least = np.cumsum(exactly[..., ::-1], axis=-1)[..., ::-1]
    return at_least, np.pad(exactly[:, :-1, :-1], ((0, 0), (1, 0), (1, 0)))


ANY_AMONG = _hypergeometric()


@inlined
def any_among(wanted: int, looked_at: int, unseen: int) -> float:
    """The chance that `looked_at` of the unseen cards include one of `wanted` certain ones of a month."""
    return ANY_AMONG[unseen, looked_at, wanted]


@inlined
def any_among_each(wanted: Lanes, looked_at: int, unseen: int) -> Lanes:
    """`any_among` for lanes of up to three wanted cards."""
    return convert(take(load(ANY_AMONG[unseen, looked_at], 0, 4), convert(wanted, np.int32)), np.float64)


@inlined
def write_rises(
    state: State, rules: CompiledRules, seat: int, block: int, own: Lanes, lost: Lanes, out: Rises
) -> None:
    """One block of yaku for one seat, from the tallies of its own and its opponent's captures."""
    start = BLOCK * block
    sizes = load(rules.sizes[block], 0, TALLY)
    held, held_required, held_spoilers, held_further = quarters(own)
    free, _, _, free_further = quarters(sizes - own - lost)
    need, each_further = load(rules.narrow_need, start, BLOCK), load(rules.narrow_each_further, start, BLOCK)

    missing = maximum(need - held, quarters(sizes)[1] - held_required)
    points = load(rules.narrow_points[int(state.calls[seat] != 0)], start, BLOCK)
    points += convert(maximum(held_further - need, 0), np.int32) * each_further
    # With a total already, a yaku may only improve on one of its group.
    halved = load(rules.has_rivals, start, BLOCK) & (state.totals[seat] != 0)
    points = (points + halved) >> halved

    # A complete yaku rises by each further card.
    incomplete = missing > 0
    helpful, missing = where(incomplete, free, free_further), maximum(missing, 1)
    cards = load(rules.cards[round_month(state)], start, BLOCK)
    store(out.cards[seat], start, where(incomplete, cards, load(rules.further, start, BLOCK)))
    store(out.points[seat], start, where(incomplete, points, each_further))
    store(out.helpful[seat], start, helpful)
    store(out.missing[seat], start, missing)
    unspoilt = (held_spoilers | quarters(lost)[1]) == 0
    out.possible[seat] |= flagged(unspoilt & (helpful >= missing)) << start


@compiled
def find_rises(state: State, rules: CompiledRules, out: Rises) -> None:
    out.possible[0] = out.possible[1] = 0
    for block in range(blocks(rules)):
        tallies = (
            tally(rules, block, state.captures[0], round_month(state)),
            tally(rules, block, state.captures[1], round_month(state)),
        )
        write_rises(state, rules, 0, block, tallies[0], tallies[1], out)
        write_rises(state, rules, 1, block, tallies[1], tallies[0], out)


@inlined
def card_worths(state: State, rules: CompiledRules, rises: Rises, cards: Lanes) -> Lanes:
    """What capturing a card adds to both seats' expected yaku. Each lane is the set of one free card."""
    worth = where(cards != 0, 0.0, 0.0)
    for seat in range(2):
        decides = rules.decides[state.hand_sizes[seat]]
        possible = rises.possible[seat]
        while possible:
            yaku = first(possible)
            possible = rest(possible)
            prize = rises.points[seat, yaku] + WINNING_THE_ROUND * rules.usual_yaku
            share = decides[rises.helpful[seat, yaku], rises.missing[seat, yaku]] * prize
            worth += where(cards & rises.cards[seat, yaku] == 0, 0.0, share)
    return worth


@inlined
def rise_odds(rules: CompiledRules, rises: Rises, seat: int, turns: int) -> tuple[float, float]:
    """The chance that a seat's total rises within some turns, and the mean rise if it does."""
    none, chances, expected = 1.0, 1e-9, 0.0
    possible = rises.possible[seat]
    while possible:
        yaku = first(possible)
        possible = rest(possible)
        chance = np.float64(rules.at_least[turns, rises.helpful[seat, yaku], rises.missing[seat, yaku]])
        none *= 1 - chance
        chances += chance
        expected += chance * rises.points[seat, yaku]
    return 1 - none, expected / chances
