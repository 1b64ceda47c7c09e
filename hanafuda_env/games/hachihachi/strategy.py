"""Hachi-hachi judgement for the bots. games/fishing/strategy.py has the method for cards."""

import math

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import ALL_CARDS, count, first, month_mates, rest, with_month_mates
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled
from hanafuda_env.engine.memory import scratch
from hanafuda_env.engine.state import NO_CARD
from hanafuda_env.games.common.standing import prospects
from hanafuda_env.games.fishing import strategy as fishing
from hanafuda_env.games.fishing.scoring import CARD_POINTS
from hanafuda_env.games.hachihachi import state as h
from hanafuda_env.games.hachihachi.state import STATE

SPREAD_IN_KAN = 14.0  # see `prospects`
DECIDING = fishing.deciding_odds(1.0)
HASTE = 0.05


@compiled
def coming_rise(state: State, rules: CompiledRules, seat: int) -> tuple[float, float]:
    """As the mover sees it: about the chance that a seat's dekiyaku rise, and the kan to expect from that."""
    own, free = state.hands[state.player], fishing.uncaptured(state)
    none, expected = 1.0, 0.0
    for index in range(rules.sets.how_many):
        wanted = rules.sets.cards[index] & free
        if not wanted or rules.sets.need[index] - count(state.captures[seat] & rules.sets.cards[index]) != 1:
            continue
        mates = month_mates(first(wanted)) & free
        if seat == state.player and own & mates and (own | state.field) & wanted:
            chance = 0.7 if mates & ~(own | state.field) else 0.95
        else:
            chance = 0.1 if own & wanted else 0.3
        none *= 1 - chance
        expected += chance * rules.sets.rise[index]
    return 1 - none, expected


@compiled
def worth_of_going_on(state: State, rules: CompiledRules) -> float:
    """In kan from each opponent, after a sage: the whole after a rise, else half, less the risk."""
    chance, expected = coming_rise(state, rules, state.player)
    value = expected + state.dekiyaku[state.player] * (1 + chance) / 2
    for seat in range(h.SEATS):
        if seat != state.player:
            chance, expected = coming_rise(state, rules, seat)
            value -= (chance * value + expected) / 2
    return value


@interface.supplies(interface.rate, STATE)
def rate(state: State, rules: CompiledRules, out: Array) -> None:
    actions, worths, held = interface.legal(state, rules), scratch(), state.dekiyaku[state.player]
    if not actions & ALL_CARDS:
        out[h.SHOUBU], out[h.SAGE] = held, worth_of_going_on(state, rules)
        return
    cards = wanted = with_month_mates(actions & ALL_CARDS) & fishing.uncaptured(state)
    while cards:
        worths[first(cards)] = 1.5 * CARD_POINTS[first(cards)]
        cards = rest(cards)
    fishing.add_shares(state, rules.sets, rules.sets.rise, 2.5 * rules.kan, DECIDING, wanted, worths)
    if state.pending != NO_CARD:
        fishing.rate_picks(actions, worths, out)
        return
    hand = state.hands[state.player]
    fishing.rate_plays(state, fishing.turning_odds(state, h.TURNS, HASTE), hand, hand, worths, out)
    if state.sages[state.player]:
        best, worst = -math.inf, math.inf
        while hand:
            best, worst = max(best, out[first(hand)]), min(worst, out[first(hand)])
            hand = rest(hand)
        out[h.CANCEL] = best + 1 if worth_of_going_on(state, rules) < held / 2 else worst - 1


@interface.supplies(interface.evaluate, STATE)
def evaluate(state: State, rules: CompiledRules, seat: int) -> float:
    return prospects(state, seat, SPREAD_IN_KAN * rules.kan)
