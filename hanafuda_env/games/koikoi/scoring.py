"""Yaku, lucky hands and what a stop is worth."""

from hanafuda_env.engine.bits import (
    BYTES,
    MONTHS,
    count,
    count_pairs,
    first,
    has,
    has_whole_month,
    only,
    rest,
    within_byte,
    within_month,
)
from hanafuda_env.engine.jit import Array, CompiledRules, Log, State, compiled, inlined, kernel
from hanafuda_env.engine.log import emit
from hanafuda_env.engine.simd import Lanes, flagged, load, quarters
from hanafuda_env.engine.state import NOBODY
from hanafuda_env.games.koikoi.state import (
    BIG_TOTAL,
    BLOCK,
    FIELD_LIGHTS,
    FOUR_OF_A_MONTH,
    FOUR_PAIRS,
    GOT_BONUS,
    MADE_YAKU,
    MAX_YAKU,
    OPPONENT_CALLED,
    OWN_CALLS,
    TALLY,
    TOO_FEW_POINTS,
    opponent,
)


@compiled
def yaku_points(rules: CompiledRules, yaku: int, cards: int, calls: int) -> int:
    """What a complete yaku is worth."""
    points = rules.after_koikoi[yaku] if calls else rules.points[yaku]
    further = max(0, count(cards & rules.further[yaku]) - rules.need[yaku])
    return points + further * rules.each_further[yaku]


@inlined
def tally(rules: CompiledRules, block: int, cards: int, month: int) -> Lanes:
    """For a block of yaku, how many of the cards are in each of their TALLIED sets, a quarter for each."""
    counts = load(rules.tallies[block, BYTES, within_month(cards, month)], 0, TALLY)
    for byte in range(BYTES):
        counts += load(rules.tallies[block, byte, within_byte(cards, byte)], 0, TALLY)
    return counts


@compiled
def blocks(rules: CompiledRules) -> int:
    """How many blocks hold yaku. Written so that LLVM sees how few they can be."""
    return 1 if rules.yaku_count <= BLOCK else MAX_YAKU // BLOCK


@inlined
def complete_yaku(rules: CompiledRules, cards: int, month: int) -> int:
    """The set of yaku whose cards are there, whether or not they count."""
    complete = 0
    for block in range(blocks(rules)):
        held = quarters(tally(rules, block, cards, month))[0]
        complete |= flagged(held >= load(rules.narrow_need, BLOCK * block, BLOCK)) << BLOCK * block
    return complete


@inlined
def near_yaku(rules: CompiledRules, cards: int, month: int) -> int:
    """The set of yaku that lack at most one card, or two if they pay for further cards."""
    near = 0
    for block in range(blocks(rules)):
        held = quarters(tally(rules, block, cards, month))[0]
        need = load(rules.narrow_need, BLOCK * block, BLOCK)
        grows = flagged(load(rules.narrow_each_further, BLOCK * block, BLOCK) > 0)
        near |= (flagged(held + 1 >= need) | flagged(held + 2 >= need) & grows) << BLOCK * block
    return near


@compiled
def counting_yaku(rules: CompiledRules, complete: int, cards: int, calls: int) -> int:
    """Of complete yaku, those that are not spoilt, replaced, or beaten within their group."""
    held = replaced = 0
    while complete:
        yaku = first(complete)
        complete = rest(complete)
        if cards & rules.required[yaku] == rules.required[yaku] and not cards & rules.unless[yaku]:
            held |= only(yaku)
            replaced |= rules.replaces[yaku]
    held &= ~replaced
    waiting = held
    while waiting:
        yaku = first(waiting)
        waiting = rest(waiting)
        rivals = waiting & rules.rivals[yaku]
        while rivals:
            rival = first(rivals)
            rivals = rest(rivals)
            beaten = yaku_points(rules, rival, cards, calls) > yaku_points(rules, yaku, cards, calls)
            held &= ~only(yaku if beaten else rival)
    return held


@compiled
def counting_total(rules: CompiledRules, complete: int, cards: int, calls: int) -> int:
    total = 0
    held = counting_yaku(rules, complete, cards, calls)
    while held:
        total += yaku_points(rules, first(held), cards, calls)
        held = rest(held)
    return total


@inlined
def yaku_total(rules: CompiledRules, cards: int, calls: int, month: int) -> int:
    complete = complete_yaku(rules, cards, month)
    return counting_total(rules, complete, cards, calls) if complete else 0


@compiled
def round_month(state: State) -> int:
    return (state.round & 0xFFFFFFFF) % MONTHS  # the remainder is cheaper where the sign is known


@inlined
def seat_total(state: State, rules: CompiledRules, seat: int) -> int:
    return yaku_total(rules, state.captures[seat], state.calls[seat], round_month(state))


@compiled
def report_yaku(state: State, rules: CompiledRules, seat: int, log: Log) -> None:
    if log is not None:
        cards, calls, month = state.captures[seat], state.calls[seat], round_month(state)
        held = counting_yaku(rules, complete_yaku(rules, cards, month), cards, calls)
        while held:
            yaku = first(held)
            held = rest(held)
            used = cards & (rules.cards[month, yaku] | rules.further[yaku])
            emit(log, MADE_YAKU, seat, used, yaku_points(rules, yaku, cards, calls), yaku)


@compiled
def field_multiplier(state: State) -> int:
    """For a round without a lucky hand, in which only the field's lights can be `shown`."""
    return max(1, count(state.shown))


@compiled
def stop_points(
    rules: CompiledRules, total: int, calls: int, opponent_calls: int, multiplier: int, seat: int, log: Log
) -> int:
    """What stopping with a yaku total scores. Each bonus is reported with the points after it."""
    points = total
    if calls >= rules.multiply_from:
        points *= calls - rules.multiply_from + rules.first_multiplier
    else:
        points += calls * rules.koikoi_bonus
    if points != total:
        emit(log, GOT_BONUS, seat, 0, points, OWN_CALLS)
    if total >= rules.double_from:
        points *= 2
        emit(log, GOT_BONUS, seat, 0, points, BIG_TOTAL)
    if opponent_calls and rules.double_after_koikoi:
        points *= 2
        emit(log, GOT_BONUS, seat, 0, points, OPPONENT_CALLED)
    if multiplier > 1:
        emit(log, GOT_BONUS, seat, 0, points * multiplier, FIELD_LIGHTS)
    if points * multiplier < rules.min_points:
        emit(log, GOT_BONUS, seat, 0, 0, TOO_FEW_POINTS)
        return 0
    return points * multiplier


@compiled
def seat_stop_points(state: State, rules: CompiledRules, seat: int, total: int, log: Log) -> int:
    """With the calls as they stand."""
    calls, opponent_calls = state.calls[seat], state.calls[opponent(seat)]
    return stop_points(rules, total, calls, opponent_calls, field_multiplier(state), seat, log)


@compiled
def winner_by_yaku(state: State, rules: CompiledRules) -> int:
    """The seat whose yaku would take the round if it were exhausted now, or NOBODY."""
    if not rules.exhausted_to_best_yaku or not max(state.totals[0], state.totals[1]):
        return NOBODY
    other = opponent(state.dealer)
    return other if state.totals[other] > state.totals[state.dealer] else state.dealer


@compiled
def lucky_points(rules: CompiledRules, hand: int) -> int:
    """What a dealt hand is worth by itself: points, nothing, or REDEAL."""
    if has_whole_month(hand):
        return rules.lucky_points[FOUR_OF_A_MONTH]
    return rules.lucky_points[FOUR_PAIRS] if count_pairs(hand) == 4 else 0


@kernel
def list_yaku(rules: Array, cards: int, calls: int, month: int, points: Array) -> None:
    """Write the points of each yaku that counts, and 0 for the others."""
    held = counting_yaku(rules[0], complete_yaku(rules[0], cards, month), cards, calls)
    for yaku in range(len(points)):
        points[yaku] = yaku_points(rules[0], yaku, cards, calls) if has(held, yaku) else 0


@kernel
def price_hand(rules: Array, hand: int) -> int:
    return lucky_points(rules[0], hand)


@kernel
def price_stop(rules: Array, total: int, calls: int, opponent_calls: int, multiplier: int) -> int:
    return stop_points(rules[0], total, calls, opponent_calls, multiplier, 0, None)
