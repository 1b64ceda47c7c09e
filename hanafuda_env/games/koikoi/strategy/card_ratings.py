"""Rating the cards that a Koi-Koi player may play or pick, four at a time.

A card's worth is what it adds to the mover's yaku plus what it denies the opponent's. Each lane holds one
card to rate. `month` holds the four cards of its month, each as a set of one, and `worth` their worths.
"""

import math
from typing import TypeAlias

import numpy as np

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import count, first, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, inlined
from hanafuda_env.engine.memory import blank
from hanafuda_env.engine.simd import Lanes, convert, join, lane, lanes_of, maximum, minimum, quarters, where
from hanafuda_env.engine.state import unseen
from hanafuda_env.games.koikoi.state import PLAY, opponent
from hanafuda_env.games.koikoi.strategy.yaku_odds import RISES, any_among_each, card_worths, find_rises

OPPONENT_TAKES = 0.8  # how often the opponent takes a card that it can
LATER = 0.75  # what a capture put off is worth, against one made now

Month: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]


@inlined
def next_four(cards: int) -> tuple[Lanes, int]:
    """The four lowest cards of a set, the last repeated if there are fewer, and the set without them."""
    second = rest(cards) or cards
    third = rest(second) or second
    fourth = rest(third) or third
    return lanes_of((first(cards), first(second), first(third), first(fourth))), rest(fourth)


@inlined
def month_cards(card: Lanes) -> Lanes:
    """Each of the four cards of a card's month, as a set of one."""
    lowest = 1 << (card & ~3)
    return join(join(lowest, lowest << 1), join(lowest << 2, lowest << 3))


@inlined
def survey(cards: Lanes, month: Month, worth: Month) -> tuple[Lanes, Lanes, Lanes]:
    """Of a month's cards in a set: how many they are, the highest worth, and the sum."""
    among = month[0] & cards != 0, month[1] & cards != 0, month[2] & cards != 0, month[3] & cards != 0
    how_many = where(among[0], 1, 0) + where(among[1], 1, 0) + where(among[2], 1, 0) + where(among[3], 1, 0)
    a, b = where(among[0], worth[0], 0.0), where(among[1], worth[1], 0.0)
    c, d = where(among[2], worth[2], 0.0), where(among[3], worth[3], 0.0)
    return how_many, maximum(maximum(a, b), maximum(c, d)), a + b + c + d


@inlined
def least(cards: int, month: Month, worth: Month) -> Lanes:
    """The lowest worth of a month's cards in a set."""
    a, b = where(month[0] & cards != 0, worth[0], math.inf), where(month[1] & cards != 0, worth[1], math.inf)
    c, d = where(month[2] & cards != 0, worth[2], math.inf), where(month[3] & cards != 0, worth[3], math.inf)
    return minimum(minimum(a, b), minimum(c, d))


@inlined
def month_outlook(
    state: State,
    hand: tuple[Lanes, ...],
    hidden: tuple[Lanes, ...],
    on_field: Lanes,
    lying: Lanes,
    unknown: int,
) -> Lanes:
    """The net worth that the mover expects of one month's cards, as its own stock card is turned.

    `hand` and `hidden` are surveys. `lying` is what one card takes from the field, of `unknown` unseen ones.
    """
    in_hand, held, all_held = hand
    mates, _, all_mates = hidden
    mate = all_mates / maximum(convert(convert(mates, np.int32), np.float64), 1.0)
    turns, replies = state.hand_sizes[state.player], state.hand_sizes[opponent(state.player)]
    later = where(in_hand > 0, LATER * (turns > 1), 0.0)

    # With none on the field, the mover waits for an unseen one to come up, or pairs its own.
    paired = where(mates == 0, LATER * all_held, 0.0)
    waiting = later * (any_among_each(mates, turns, unknown) * (held + mate) + paired)

    drawn = any_among_each(mates, 1, unknown)
    lost = OPPONENT_TAKES * any_among_each(mates, replies + (replies > 0), unknown)
    not_drawn = (1 - lost) * later * (lying + held) - lost * (lying + mate)
    return where(on_field, drawn * (lying + mate) + (1 - drawn) * not_drawn, waiting)


@inlined
def rate_plays(state: State, card: Lanes, month: Month, worth: Month, own: Lanes) -> Lanes:
    """What a card takes now, and how playing it changes its month's outlook. `own` is its worth."""
    hand, out_of_sight = state.hands[state.player], unseen(state, state.player)
    hidden, unknown = survey(out_of_sight, month, worth), count(out_of_sight)
    matching, best, everything = survey(state.field, month, worth)
    takes, picks = matching > 0, matching == 2
    prize = where(picks, best, everything)
    before = month_outlook(state, survey(hand, month, worth), hidden, takes, prize, unknown)

    left = where(picks, least(state.field, month, worth), own)
    kept = survey(hand ^ (1 << card), month, worth)
    after = month_outlook(state, kept, hidden, picks | (matching == 0), left, unknown)
    return where(takes, own, 0.0) + prize + after - before


@compiled
def rate_cards(state: State, rules: CompiledRules, out: Array) -> None:
    rises = blank(RISES)
    find_rises(state, rules, rises)
    actions = interface.legal(state, rules)
    while actions:
        card, actions = next_four(actions)
        cards = month_cards(card)
        month, worth = quarters(cards), quarters(card_worths(state, rules, rises, cards))
        rating = survey(1 << card, month, worth)[2]
        if state.phase == PLAY:
            rating = rate_plays(state, card, month, worth, rating)
        for place in range(4):
            out[lane(card, place)] = lane(rating, place)
