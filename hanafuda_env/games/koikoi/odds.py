"""The odds that a Koi-Koi player can work out at the table: of draws, and of completing yaku."""

import math

import numpy as np

from hanafuda_env.engine.bits import CARDS, add_to_each, count
from hanafuda_env.engine.jit import Array, Rules, State, compiled, inlined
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


def _hypergeometric() -> Array:
    """[unseen cards, cards looked at, wanted cards]: the chance of finding at least one."""
    table = np.zeros((CARDS + 1, HAND_SIZE + 2, 5), np.float32)
    for unseen, looked_at, wanted in np.ndindex(table.shape):
        if max(looked_at, wanted) <= unseen:
            none = math.comb(unseen - wanted, looked_at) / math.comb(unseen, looked_at)
            table[unseen, looked_at, wanted] = 1 - none
    return table


EXACTLY = _binomial()
AT_LEAST = np.ascontiguousarray(np.cumsum(EXACTLY[..., ::-1], axis=-1)[..., ::-1])
ANY_AMONG = _hypergeometric()


@inlined
def any_among(wanted: int, looked_at: int, unseen: int) -> float:
    """The chance that `looked_at` of the unseen cards include one of `wanted` certain ones of a month."""
    return ANY_AMONG[unseen, looked_at, wanted]


@inlined
def next_rise(state: State, rules: Rules, seat: int, yaku: int) -> tuple[int, int, int]:
    """For a yaku to raise a seat's total: the cards that help, how many it takes, and the points."""
    own, lost = state.captures[seat], state.captures[opponent(seat)]
    cards = rules.cards[round_month(state), yaku]
    missing = max(rules.need[yaku] - count(own & cards), count(rules.required[yaku] & ~own))
    points = yaku_points(rules, yaku, own, state.calls[seat])
    if rules.rivals[yaku] and state.totals[seat]:  # it may only improve on one of its group
        points = (points + 1) // 2
    if missing <= 0:
        cards, missing, points = rules.further[yaku], 1, rules.each_further[yaku]
    spoilt = (own & rules.unless[yaku]) | (lost & rules.required[yaku])
    return 0 if spoilt else cards & ~own & ~lost, missing, points


@inlined
def add_card_worths(state: State, rules: Rules, seat: int, worth: Array) -> None:
    """Add to each card what capturing it adds to the seat's expected yaku."""
    turns = state.hand_sizes[seat]
    for yaku in range(rules.yaku_count):
        helpful, missing, points = next_rise(state, rules, seat, yaku)
        # A card decides the yaku when the others bring it to exactly one short.
        decides = EXACTLY[turns, max(0, count(helpful) - 1), missing - 1]
        add_to_each(helpful, decides * (points + WINNING_THE_ROUND * rules.usual_yaku), worth)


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
