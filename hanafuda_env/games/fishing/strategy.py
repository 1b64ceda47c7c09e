"""Rating the plays of a fishing game, given what each card is worth.

A card's worth is what capturing it adds to the mover's lead: its own points, and its share in the yaku that
it may decide. A play is rated by how it changes the worth that the mover expects to get of its month.
"""

import math
from collections import namedtuple
from typing import Any

import numpy as np

from hanafuda_env.engine.bits import ALL_CARDS, CARDS, count, first, month_mates, only, rest
from hanafuda_env.engine.jit import Array, State, compiled, inlined
from hanafuda_env.engine.state import seat_count, side_count, side_of, unseen
from hanafuda_env.games.fishing.matching import needs_pick, pile_of
from hanafuda_env.games.fishing.scoring import Sets

OPPONENT_TAKES = 0.9  # how often an opponent takes a card that it can
MATE_COMES = 0.55  # how often a held card gets to capture before it has to be thrown away
MAX_SIDES = 7

# `kept`: by the number of a month's hidden cards, the chance that its field cards stay until the next turn.
# `drawn`: the chance that a hidden card comes to the mover. `known`: hidden cards that an opponent has shown.
# `haste`: the share by which a capture now is worth more than the same one later.
Odds = namedtuple("Odds", "hidden kept drawn known haste")


def deciding_odds(zeal: float) -> Array:
    """[sides, cards to be had, cards missing]: the chance that the other cards leave a side one short.

    A side that aims at a yaku gets `zeal` times its share of the cards.
    """
    chances = np.zeros((MAX_SIDES + 1, CARDS + 1, CARDS + 1), np.float32)
    for sides in range(2, MAX_SIDES + 1):
        each = zeal / sides
        for free in range(1, CARDS + 1):
            chances[sides, free, 1 : free + 1] = [
                math.comb(free - 1, got) * each**got * (1 - each) ** (free - 1 - got) for got in range(free)
            ]
    return chances


@inlined
def uncaptured(state: State) -> int:
    free = ALL_CARDS
    for seat in range(seat_count(state)):
        free &= ~state.captures[seat]
    return free


@inlined
def add_shares(
    state: State, sets: Sets, prices: Array, scale: float, deciding: Array, wanted: int, worths: Array
) -> None:
    """Add to each `wanted` card its share in the yaku, the mover's and the others'."""
    own, others, free = side_of(state, state.player), state.sides - 1, uncaptured(state)
    for index in range(sets.how_many):
        cards = sets.cards[index] & wanted
        if not cards:
            continue
        decides, share = deciding[state.sides, count(sets.cards[index] & free)], 0.0
        for side in range(side_count(state)):
            missing = max(0, sets.need[index] - count(sets.cards[index] & pile_of(state, side)))
            share += decides[missing] * (1.0 if side == own else 1 / others**2)
        while cards and share:
            worths[first(cards)] += share * prices[index] * scale
            cards = rest(cards)


@inlined
def worth_of(cards: int, worths: Array) -> float:
    total = 0.0
    while cards:
        total += worths[first(cards)]
        cards = rest(cards)
    return total


@inlined
def keeping(harmless: int, unknown: int) -> Any:
    """`Odds.kept`, where this many of the `unknown` cards do not reach an opponent before the next turn."""
    one = harmless / unknown
    two = one * max(harmless - 1, 0) / (unknown - 1)
    three = two * max(harmless - 2, 0) / (unknown - 2)
    slip = 1 - OPPONENT_TAKES
    return 1.0, slip + OPPONENT_TAKES * one, slip + OPPONENT_TAKES * two, slip + OPPONENT_TAKES * three


@inlined
def turning_odds(state: State, turns: int, haste: float) -> Any:
    """In a round of `turns` turns, each of which turns a stock card."""
    hidden, own, left = unseen(state, state.player), side_of(state, state.player), turns - state.turn
    unknown = max(count(hidden), 4)
    harmless, known = unknown - min(state.players - state.players // state.sides, left - 1), 0
    for seat in range(seat_count(state)):
        if side_of(state, seat) != own:
            known |= state.hands[seat] & state.shown
            harmless -= state.hand_sizes[seat]
    kept = keeping(max(harmless + count(known), 0), unknown)
    return Odds(hidden | known, kept, left / (state.sides * unknown), known, haste)


@inlined
def month_outlook(odds: Any, hand: int, field: int, hidden: int, worths: Array) -> float:
    """The worth that the mover expects of one month's cards, with the others to move."""
    in_hand, lying, unknown = count(hand), count(field), count(hidden)
    held, laid = worth_of(hand, worths), worth_of(field, worths)
    if unknown == 0:
        return held + laid
    mate, kept = worth_of(hidden, worths) / unknown, odds.kept[min(unknown, 3)]
    kept = 1 - OPPONENT_TAKES if hidden & odds.known else kept
    if in_hand == 0:
        return kept * unknown * odds.drawn * (laid + mate) if lying else unknown * odds.drawn * mate
    waits = MATE_COMES + (1 - MATE_COMES) * (1.0 if in_hand > unknown else unknown * odds.drawn / 2)
    if lying == 0:
        return waits * (held + mate * min(in_hand, unknown))
    return kept * (held + laid / lying) + (1 - kept) * waits * (held + (laid / 2 if lying == 2 else mate))


@inlined
def best_of_two(cards: int, worths: Array) -> int:
    return only(first(cards) if worths[first(cards)] >= worths[first(rest(cards))] else first(rest(cards)))


@compiled
def rate_plays(state: State, odds: Any, own: int, actions: int, worths: Array, out: Array) -> None:
    """Rate `actions`, which are some of the mover's `own` cards."""
    while actions:
        month = month_mates(first(actions))
        hand, field, hidden = own & month, state.field & month, odds.hidden & month
        before = month_outlook(odds, hand, field, hidden, worths)
        taken = best_of_two(field, worths) if needs_pick(field) else field
        while actions & month:
            card = first(actions)
            actions = rest(actions)
            won = worths[card] + worth_of(taken, worths) if taken else 0.0
            after = month_outlook(
                odds, hand & ~only(card), field & ~taken if taken else only(card), hidden, worths
            )
            out[card] = won * (1 + odds.haste) + after - before


@inlined
def rate_picks(cards: int, worths: Array, out: Array) -> None:
    while cards:
        out[first(cards)] = worths[first(cards)]
        cards = rest(cards)
