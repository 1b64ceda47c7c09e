"""Go-Stop judgement for the bots. games/fishing/strategy.py has the method for cards."""

import math

import numpy as np

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import ALL_CARDS, CARDS, count, first, has, months_with, rest, with_month_mates
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, inlined
from hanafuda_env.engine.memory import copy_of, scratch
from hanafuda_env.engine.state import NO_CARD, seat_after, seat_count
from hanafuda_env.games.common.standing import prospects, prospects_after
from hanafuda_env.games.fishing import strategy as fishing
from hanafuda_env.games.fishing.play import month_cards
from hanafuda_env.games.gostop import state as g
from hanafuda_env.games.gostop.scoring import in_role, stop, with_goes
from hanafuda_env.games.gostop.state import STATE

SPREADS = (0.0, 0.0, 24.0, 14.0)  # by players; see `prospects`
DECIDING = fishing.deciding_odds(1.0)
HASTE = 0.1
GOBAK_OF_THREE = (2.0, 2.0, 3.0)  # the caller's loss in shares, by `gobak_of_three`
JUNK, STEAL, DOUBLING = 1.0, 2.0, 1.0  # worths, in points of card score

# What a card is worth apart from the yaku that it may complete: toward junk, and long animals or ribbons.
WORTHS = np.array(
    [
        JUNK * (2 if has(g.DOUBLES, card) or card == g.CUP else 1 if has(g.PLAINS, card) else 0.25)
        for card in range(CARDS)
    ]
)


@inlined
def write_worths(state: State, rules: CompiledRules, months: int, worths: Array) -> None:
    cards = wanted = months & fishing.uncaptured(state)
    while cards:
        worths[first(cards)] = WORTHS[first(cards)]
        cards = rest(cards)
    fishing.add_shares(state, rules.sets, rules.sets.rise, 1.0, DECIDING, wanted, worths)


@compiled
def hazard(state: State, rules: CompiledRules, seat: int) -> float:
    """About the chance that a seat qualifies in one turn."""
    cards, free = state.captures[seat], fishing.uncaptured(state)
    free &= ~0 if seat == state.player else ~state.hands[state.player]
    junk = in_role(rules, cards, True)[1]
    reach = min(1.5, max(0.0, 0.4 * (junk - g.JUNK_FROM + 4)))
    for index in range(rules.sets.how_many):
        missing = rules.sets.need[index] - count(cards & rules.sets.cards[index])
        if free & rules.sets.cards[index] and missing <= 1:
            reach += 0.35 * (rules.sets.rise[index] if missing == 1 else rules.sets.each_further[index])
    gap = state.needs[seat] - state.points[seat] + (seat == state.player)
    return 0.8 * math.exp(-0.55 * max(gap - reach, 0.0) - 0.9 * (reach < 0.5))


@compiled
def rate_calls(state: State, rules: CompiledRules, out: Array) -> None:
    """A go starts a race, turn by turn, for the next qualifying score. Both are rated as match prospects."""
    seat, spread, after = state.player, SPREADS[state.players], copy_of(state)
    stop(after, rules, None)
    out[g.STOP] = prospects(after, seat, spread)
    each, score = (
        (after.scores[seat] - state.scores[seat]) / (state.players - 1),
        state.points[seat] + state.goes[seat],
    )
    raised = each * (score + 3) / score * (2 if state.goes[seat] >= 2 else 1)
    if rules.third_go_drops_points:
        points, goes = state.points[seat], state.goes[seat]
        raised = each * with_goes(rules, points + 2, goes + 1) / with_goes(rules, points, goes)
    penalty = GOBAK_OF_THREE[rules.gobak_of_three] if state.players == 3 else 2.0
    still_open, value, hazards, results = 1.0, 0.0, scratch(), scratch()
    for other in range(seat_count(state)):
        gobak = penalty * ((state.needs[other] + 1) * state.carry << state.doublings[other])
        hazards[other] = hazard(state, rules, other)
        results[other] = prospects_after(state, other, raised if other == seat else gobak, spread)
    for turn in range(g.turns_of(state.players) - state.turn - 1):
        mover = seat_after(state, seat, (turn + 1) % state.players)
        chance = min(0.8, hazards[mover] * (1 + turn // state.players))
        value += still_open * chance * results[mover]
        still_open *= 1 - chance
    out[g.GO] = value + still_open * prospects_after(state, seat, 0.0, spread)


@compiled
def rate_declarations(state: State, actions: int, worths: Array, out: Array) -> None:
    """After the plays have been rated."""
    while actions:
        month = month_cards(first(actions), g.DECLARE)
        if state.field & month:
            out[first(actions)] = STEAL + DOUBLING + HASTE * fishing.worth_of(month, worths)
        else:
            own = state.hands[state.player] & month
            out[first(actions)] = DOUBLING / 4 + max(
                out[first(own)], out[first(rest(own))], out[first(rest(rest(own)))]
            )
        actions = rest(actions)


@interface.supplies(interface.rate, STATE)
def rate(state: State, rules: CompiledRules, out: Array) -> None:
    if state.phase == g.DECIDE:
        rate_calls(state, rules, out)
        return
    actions, worths = interface.legal(state, rules), scratch()
    cards = actions & ALL_CARDS
    write_worths(state, rules, with_month_mates(cards), worths)
    out[g.STOP] = out[g.EMPTY_TURN] = 0.0
    if state.pending != NO_CARD:
        fishing.rate_picks(cards, worths, out)
        return
    odds = fishing.turning_odds(state, g.turns_of(state.players), HASTE)
    fishing.rate_plays(state, odds, state.hands[state.player], cards, worths, out)
    stacks = cards & months_with(state.field, 3)
    while stacks:
        out[first(stacks)] += HASTE * STEAL
        stacks = rest(stacks)
    rate_declarations(state, actions >> g.DECLARE << g.DECLARE, worths, out)


@interface.supplies(interface.evaluate, STATE)
def evaluate(state: State, rules: CompiledRules, seat: int) -> float:
    return prospects(state, seat, SPREADS[state.players])
