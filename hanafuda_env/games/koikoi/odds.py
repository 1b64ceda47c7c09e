"""The odds that a Koi-Koi player can work out at the table: of draws, and of completing yaku."""

import math

import numpy as np

from hanafuda_env.engine.bits import CARDS, count, first, rest
from hanafuda_env.engine.jit import Array, Rules, State, compiled
from hanafuda_env.games.koikoi.scoring import round_month, yaku_points
from hanafuda_env.games.koikoi.state import HAND_SIZE, opponent

CAPTURES_A_TURN = 1.9
WINNING_THE_ROUND = 0.5  # what any yaku is worth beyond its points, in usual yaku: it can end the round


def _binomial() -> Array:
    """[turns left, cards to be had, cards got]: the chance of getting exactly that many."""
    table = np.zeros((HAND_SIZE + 1, CARDS + 1, CARDS + 1), np.float32)
    for turns in range(HAND_SIZE + 1):
        each = CAPTURES_A_TURN * turns / (CARDS - 2 * CAPTURES_A_TURN * (HAND_SIZE - turns))
        for free in range(CARDS + 1):
            table[turns, free, : free + 1] = [
                math.comb(free, got) * each**got * (1 - each) ** (free - got) for got in range(free + 1)
            ]
    return table


EXACTLY = _binomial()
AT_LEAST = np.ascontiguousarray(np.cumsum(EXACTLY[..., ::-1], axis=-1)[..., ::-1])


@compiled
def any_among(wanted: int, looked_at: int, unseen: int) -> float:
    """The chance that `looked_at` of the unseen cards include one of `wanted` certain ones."""
    none = 1.0
    for drawn in range(wanted):
        none *= max(0, unseen - looked_at - drawn) / (unseen - drawn)
    return 1 - none


@compiled
def next_rise(state: State, rules: Rules, seat: int, yaku: int) -> tuple[int, int, int]:
    """For a yaku to raise a seat's total: the cards that help, how many it takes, and the points."""
    own, lost = state.captures[seat], state.captures[opponent(seat)]
    if own & rules.unless[yaku] or lost & rules.required[yaku]:
        return 0, 1, 0
    cards = rules.cards[round_month(state), yaku]
    missing = max(rules.need[yaku] - count(own & cards), count(rules.required[yaku] & ~own))
    if missing <= 0:
        return rules.further[yaku] & ~own & ~lost, 1, rules.each_further[yaku]
    points = yaku_points(rules, yaku, own, state.calls[seat])
    if rules.rivals[yaku] and state.totals[seat]:  # it may only improve on one of its group
        points = (points + 1) // 2
    return cards & ~own & ~lost, missing, points


@compiled
def add_card_worths(state: State, rules: Rules, seat: int, among: int, worth: Array) -> None:
    """Add to each card in `among` what capturing it adds to the seat's expected yaku."""
    turns = state.hand_sizes[seat]
    for yaku in range(rules.yaku_count):
        helpful, missing, points = next_rise(state, rules, seat, yaku)
        free = count(helpful)
        if free >= missing:
            # A card decides the yaku when the others bring it to exactly one short.
            decides = EXACTLY[turns, free - 1, missing - 1]
            gain = decides * (points + WINNING_THE_ROUND * rules.usual_yaku)
            helpful &= among
            while helpful:
                worth[first(helpful)] += gain
                helpful = rest(helpful)


@compiled
def rise_odds(state: State, rules: Rules, seat: int, turns: int) -> tuple[float, float]:
    """The chance that a seat's total rises within some turns, and the mean rise if it does."""
    none, chances, expected = 1.0, 1e-9, 0.0
    for yaku in range(rules.yaku_count):
        helpful, missing, points = next_rise(state, rules, seat, yaku)
        chance = AT_LEAST[turns, count(helpful), missing]
        none *= 1 - chance
        chances += chance
        expected += chance * points
    return 1 - none, expected / chances
