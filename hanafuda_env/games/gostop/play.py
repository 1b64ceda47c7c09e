"""The course of a Go-Stop round: the deal, a turn with its special events, and go or stop."""

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import (
    count,
    first,
    has,
    has_whole_month,
    month_mates,
    months_with,
    only,
    with_month_mates,
)
from hanafuda_env.engine.jit import CompiledRules, Log, State, compiled
from hanafuda_env.engine.log import emit
from hanafuda_env.engine.state import NO_CARD, seat_after, seat_count
from hanafuda_env.games.fishing import play as fishing
from hanafuda_env.games.fishing.matching import matches, needs_pick
from hanafuda_env.games.fishing.state import (
    CAPTURED,
    DEALT,
    LAID,
    MADE_YAKU,
    PICK_HAND,
    PICK_STOCK,
    PICKED,
    PLAY,
)
from hanafuda_env.games.gostop import state as g
from hanafuda_env.games.gostop.scoring import card_score, in_best_role, nagari, report_yaku, stop, win_flat
from hanafuda_env.games.gostop.state import STATE


@interface.supplies(interface.begin, STATE)
def begin(state: State, rules: CompiledRules, log: Log) -> None:
    state.carry = 1
    fishing.begin_at_zero(state, log)


@interface.supplies(interface.deal, STATE)
def deal(state: State, rules: CompiledRules, log: Log) -> bool:
    fishing.lay_out_round(state, *g.deal_sizes(state.players))
    if has_whole_month(state.field):
        return False
    state.steals, state.shaken, state.flipped = 0, 0, NO_CARD
    for seat in range(seat_count(state)):
        state.empty_turns[seat] = state.doublings[seat] = state.ppeoks[seat] = state.stacks[seat] = 0
        state.goes[seat] = state.go_turns[seat] = 0
        state.needs[seat] = rules.threshold[state.players]
    emit(log, DEALT, state.dealer, state.field, 0, 0)
    for steps in range(seat_count(state)):
        seat = seat_after(state, state.dealer, steps)
        if has_whole_month(state.hands[seat]):
            state.phase, state.player, state.shown = g.CHONGTONG, seat, months_with(state.hands[seat], 4)
            emit(log, g.SHOWED, seat, state.shown, 0, 0)
            break
    return True


@compiled
def declarable(state: State, rules: CompiledRules) -> int:
    """The months that the mover may shake or bomb. One that was shaken can still be bombed."""
    hand = state.hands[state.player]
    months = months_with(hand, 3) & (with_month_mates(state.field) | ~with_month_mates(state.shown))
    return months | months_with(hand, 2) & months_with(state.field, 2) if rules.pair_bombs else months


@interface.supplies(interface.legal, STATE)
def legal(state: State, rules: CompiledRules) -> int:
    if state.phase == PLAY:
        empty_turn = only(g.EMPTY_TURN) * (state.empty_turns[state.player] > 0)
        return (
            state.hands[state.player]
            | empty_turn
            | fishing.month_actions(declarable(state, rules), g.DECLARE)
        )
    if state.phase == PICK_HAND or state.phase == PICK_STOCK:
        return matches(state.field, state.pending)
    if state.phase == g.DECIDE:
        return only(g.STOP) | only(g.GO)
    return state.shaken if state.phase == g.SHAKE else only(g.STOP) * (state.phase == g.CHONGTONG)


@compiled
def earn(state: State, rules: CompiledRules, kind: int, cards: int, steals: int, log: Log) -> None:
    """Report a special event, with the steals that it earns."""
    is_last = state.turn >= g.turns_of(state.players) - (state.players if rules.each_last_turn else 1)
    steals *= not is_last or (kind == g.TOOK_STACK and rules.stacks_always_steal != 0)
    state.steals += steals
    emit(log, kind, state.player, cards, steals, 0)


@compiled
def earn_side_payment(state: State, rules: CompiledRules, times: int, log: Log) -> None:
    each = times * rules.threshold[state.players]
    fishing.collect(state, state.player, each)
    emit(log, g.SIDE_PAID, state.player, 0, each, 0)


@compiled
def steal_junk(state: State, rules: CompiledRules, log: Log) -> None:
    for steps in range(1, seat_count(state)):
        giver, given = seat_after(state, state.player, steps), 0
        for _ in range(state.steals):
            junk = state.captures[giver] & g.PLAINS & ~given
            given |= only(first(junk & ~g.DOUBLES or junk)) if junk else 0
        if given:
            state.captures[giver] &= ~given
            state.captures[state.player] |= given
            state.points[giver] = card_score(rules, state.captures[giver])
            emit(log, g.GAVE, giver, given, 0, 0)
    state.steals = 0


@compiled
def pass_turn(state: State, rules: CompiledRules, log: Log) -> None:
    fishing.next_turn(state)
    if state.turn == g.turns_of(state.players):
        nagari(state, rules, log)


@compiled
def finish_turn(state: State, rules: CompiledRules, log: Log) -> None:
    seat, before = state.player, state.points[state.player]
    if not state.field:
        earn(state, rules, g.SWEPT, 0, 1, log)
    if state.steals:
        steal_junk(state, rules, log)
    cards = state.captures[seat]
    state.points[seat] = card_score(rules, cards)
    if log is not None and state.points[seat] > before:
        report_yaku(rules, MADE_YAKU, seat, cards, in_best_role(rules, cards), log)
    if state.ppeoks[seat] == g.WINNING_PPEOKS:
        win_flat(state, rules, g.BY_PPEOKS, rules.threshold[state.players], log)
    elif state.points[seat] < state.needs[seat]:
        pass_turn(state, rules, log)
    elif state.hand_sizes[seat] + state.empty_turns[seat]:
        state.phase = g.DECIDE
    else:
        stop(state, rules, log)


@compiled
def resolve(state: State, rules: CompiledRules, card: int, taken: int, log: Log) -> None:
    fishing.settle(state, card, taken, log)
    if count(taken) == 3:
        earn(
            state,
            rules,
            g.TOOK_STACK,
            taken,
            rules.own_stack_steals if state.stacks[state.player] & taken else 1,
            log,
        )
        for seat in range(seat_count(state)):
            state.stacks[seat] &= ~taken


@compiled
def resolve_turned(state: State, rules: CompiledRules, card: int, log: Log) -> None:
    if needs_pick(matches(state.field, card)):
        state.phase, state.pending = PICK_STOCK, card
    else:
        resolve(state, rules, card, matches(state.field, card), log)
        finish_turn(state, rules, log)


@compiled
def resolve_together(state: State, rules: CompiledRules, both: int, log: Log) -> None:
    """The played and the turned card are of one month."""
    seat, lying = state.player, matches(state.field, first(both))
    is_first = state.turn < state.players
    state.pending = NO_CARD
    if count(lying) == 1:
        state.field |= both
        state.stacks[seat] |= both | lying
        state.ppeoks[seat] += 1
        emit(log, LAID, seat, both, 0, 0)
        emit(log, g.PPEOK, seat, both | lying, state.ppeoks[seat], 0)
        if is_first and rules.side_payments >= g.FOR_PPEOK:
            earn_side_payment(state, rules, 1, log)
        elif state.ppeoks[seat] == 2 and state.turn < 2 * state.players and rules.side_payments == g.FOR_ALL:
            earn_side_payment(state, rules, 2, log)
    else:
        state.field &= ~lying
        state.captures[seat] |= both | lying
        emit(log, CAPTURED, seat, both | lying, 0, 0)
        earn(state, rules, g.TTADAK if lying else g.JJOK, both | lying, 1, log)
        if lying and is_first and rules.side_payments == g.FOR_ALL:
            earn_side_payment(state, rules, 1, log)
    finish_turn(state, rules, log)


@compiled
def turn_and_resolve(state: State, rules: CompiledRules, picked: int, log: Log) -> None:
    """`pending` is the played card, if there is one, and `picked` what it was to take, if that is chosen."""
    played, turned = state.pending, fishing.turn_card(state, log)
    if played != NO_CARD:
        taken = matches(state.field, played) if picked == NO_CARD else only(picked)
        if has(month_mates(played), turned):
            resolve_together(state, rules, only(played) | only(turned), log)
            return
        if needs_pick(taken):
            state.phase, state.flipped = PICK_HAND, turned
            state.field |= only(turned)
            return
        resolve(state, rules, played, taken, log)
    resolve_turned(state, rules, turned, log)


@compiled
def shake(state: State, rules: CompiledRules, cards: int, log: Log) -> None:
    state.shown |= cards
    state.doublings[state.player] += 1
    emit(log, g.SHOOK, state.player, cards, 0, 0)
    if not rules.shake_any_time:
        state.phase, state.shaken = g.SHAKE, cards


@compiled
def bomb(state: State, rules: CompiledRules, cards: int, log: Log) -> None:
    seat = state.player
    state.empty_turns[seat] += count(cards) - 1
    state.doublings[seat] += count(cards) == 3 or rules.pair_bombs == g.DOUBLING
    earn(state, rules, g.BOMBED, cards, 1, log)
    fishing.capture_month(state, seat, with_month_mates(cards), log)


@compiled
def call_go(state: State, rules: CompiledRules, log: Log) -> None:
    seat = state.player
    if not (state.goes[seat] and rules.first_go_pays):
        state.go_turns[seat] = state.turn
    state.goes[seat] += 1
    state.needs[seat] = state.points[seat] + 1
    emit(log, g.WENT, seat, 0, state.goes[seat], 0)
    pass_turn(state, rules, log)


@compiled
def open_turn(state: State, rules: CompiledRules, action: int, log: Log) -> bool:
    """The action that a turn begins with. True if the stock card is turned next."""
    seat = state.player
    if action == g.EMPTY_TURN:
        state.empty_turns[seat] -= 1
        emit(log, g.PASSED, seat, 0, 0, 0)
    elif action >= g.DECLARE:
        month = fishing.month_cards(action, g.DECLARE)
        if not state.field & month:
            shake(state, rules, state.hands[seat] & month, log)
            return False
        bomb(state, rules, state.hands[seat] & month, log)
    else:
        fishing.play_card(state, action, log)
        state.phase, state.pending, state.shaken = PICK_HAND, action, 0
        return not (rules.pick_before_turning and needs_pick(matches(state.field, action)))
    return True


@interface.supplies(interface.step, STATE)
def step(state: State, rules: CompiledRules, action: int, log: Log) -> None:
    if state.phase == PLAY or state.phase == g.SHAKE:
        if open_turn(state, rules, action, log):
            turn_and_resolve(state, rules, NO_CARD, log)
    elif state.phase == g.CHONGTONG:
        win_flat(state, rules, g.BY_CHONGTONG, rules.chongtong_points[state.players], log)
    elif action == g.STOP:
        stop(state, rules, log)
    elif action == g.GO:
        call_go(state, rules, log)
    elif state.phase == PICK_STOCK:
        fishing.settle_pick(state, action, log)
        finish_turn(state, rules, log)
    elif state.flipped == NO_CARD:
        emit(log, PICKED, state.player, only(action), 0, 0)
        turn_and_resolve(state, rules, action, log)
    else:
        turned, state.flipped = state.flipped, NO_CARD
        state.field &= ~only(turned)
        fishing.settle_pick(state, action, log)
        resolve_turned(state, rules, turned, log)
