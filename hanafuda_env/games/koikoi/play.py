"""The course of a Koi-Koi round: the deal, a turn, and the round's end."""

from typing import Any

import numpy as np

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import (
    CARDS,
    MONTHS,
    count_pairs,
    either,
    has_whole_month,
    month_mates,
    month_of,
    only,
)
from hanafuda_env.engine.jit import CompiledRules, Log, State, compiled, inlined
from hanafuda_env.engine.log import chance, emit, take_top_card
from hanafuda_env.engine.simd import load, store
from hanafuda_env.engine.state import MATCH_OVER, NO_CARD, NOBODY, ROUND_OVER, lay_out
from hanafuda_env.games.fishing.matching import capture_or_lay, matches, needs_pick
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.scoring import (
    lucky_points,
    report_yaku,
    seat_stop_points,
    seat_total,
    winner_by_yaku,
)
from hanafuda_env.games.koikoi.state import STATE, opponent


@compiled
def sorted_card(rules: CompiledRules, place: int) -> Any:
    return np.int64(rules.deck[place])


@compiled
def draw_for_dealer(state: State, rules: CompiledRules, log: Log) -> int:
    if rules.first_dealer == k.AT_RANDOM:
        return chance(state, 2, log)
    stride = 1 if rules.first_dealer == k.BY_CARDS else CARDS // MONTHS  # a month is shown by its first card
    choices = rules.deck_size // stride
    while True:
        one = chance(state, choices, log)
        two = chance(state, choices - 1, log)
        two += two >= one
        one, two = sorted_card(rules, one * stride), sorted_card(rules, two * stride)
        emit(log, k.DREW, 0, only(one), 0, 0)
        emit(log, k.DREW, 1, only(two), 0, 0)
        if month_of(one) != month_of(two):
            return 0 if one < two else 1
        if rules.card_points[one] != rules.card_points[two]:
            return 0 if rules.card_points[one] > rules.card_points[two] else 1


@interface.supplies(interface.begin, STATE)
def begin(state: State, rules: CompiledRules, log: Log) -> None:
    state.scores[0] = state.scores[1] = rules.start_score
    if state.next_dealer == NOBODY:
        state.next_dealer = draw_for_dealer(state, rules, log)


@interface.supplies(interface.sort_deck, STATE)
def sort_deck(state: State, rules: CompiledRules) -> int:
    store(state.deck, 0, load(rules.deck, 0, CARDS))
    return rules.deck_size


@interface.supplies(interface.deal, STATE)
def deal(state: State, rules: CompiledRules, log: Log) -> bool:
    if rules.hand_size == k.HAND_SIZE and rules.field_size == k.FIELD_SIZE:
        lay_out(state, k.HAND_SIZE, k.FIELD_SIZE)  # as constants, with which LLVM writes out the loops
    else:
        lay_out(state, rules.hand_size, rules.field_size)
    state.buried = CARDS - rules.deck_size
    luck = lucky_points(rules, state.hands[0]), lucky_points(rules, state.hands[1])
    if has_whole_month(state.field) or min(luck) == k.REDEAL or min(luck) > 0:
        return False
    if rules.redeal_field_pairs and count_pairs(state.field) == 4:
        return False
    state.turn = 0
    state.shown = state.field & k.LIGHTS if rules.field_lights_multiply else 0
    for seat in range(2):
        state.calls[seat] = state.totals[seat] = state.played[seat] = state.passed_over[seat] = 0
        state.ignored[seat] = state.spurned[seat] = 0
    if max(luck) > 0:
        state.phase, state.player = k.LUCKY, 0 if luck[0] else 1
    else:
        state.phase, state.player = k.PLAY, state.dealer
    emit(log, k.DEALT, state.dealer, state.field, 0, 0)
    return True


@interface.supplies(interface.legal, STATE)
def legal(state: State, rules: CompiledRules) -> int:
    if state.phase == k.PLAY:
        return state.hands[state.player]
    if state.phase == k.PICK_HAND or state.phase == k.PICK_STOCK:
        return matches(state.field, state.pending)
    if state.phase == k.DECIDE:
        return only(k.STOP) | only(k.KOIKOI)
    return only(k.STOP) if state.phase == k.LUCKY else 0


@compiled
def end_round(state: State, rules: CompiledRules, winner: int, points: int, log: Log) -> None:
    state.phase, state.status, state.next_dealer = k.OVER, ROUND_OVER, winner
    if points:
        state.scores[winner] += points
        emit(log, k.SCORED, winner, 0, points, 0)
        if rules.loser_pays:
            state.scores[opponent(winner)] -= points
            emit(log, k.SCORED, opponent(winner), 0, -points, 0)
    if rules.end_at_zero and min(state.scores[0], state.scores[1]) <= 0:
        state.status = MATCH_OVER


@compiled
def score_yaku(state: State, rules: CompiledRules, seat: int, ending: int, log: Log) -> None:
    """`ending` is the kind of event that tells why."""
    total = state.totals[seat]
    emit(log, ending, seat, 0, total, 0)
    end_round(state, rules, seat, seat_stop_points(state, rules, seat, total, log), log)


@compiled
def stop(state: State, rules: CompiledRules, log: Log) -> None:
    score_yaku(state, rules, state.player, k.STOPPED, log)


@compiled
def show_lucky_hand(state: State, rules: CompiledRules, log: Log) -> None:
    hand = state.hands[state.player]
    state.shown |= hand
    points = lucky_points(rules, hand)
    kind = k.FOUR_OF_A_MONTH if has_whole_month(hand) else k.FOUR_PAIRS
    emit(log, k.SHOWED_LUCKY, state.player, hand, points, kind)
    end_round(state, rules, state.player, points, log)


@compiled
def exhaust(state: State, rules: CompiledRules, log: Log) -> None:
    winner = winner_by_yaku(state, rules)
    if winner != NOBODY:
        report_yaku(state, rules, winner, log)
        score_yaku(state, rules, winner, k.EXHAUSTED, log)
        return
    emit(log, k.EXHAUSTED, state.dealer, 0, rules.exhausted_points, 0)
    end_round(state, rules, state.dealer, rules.exhausted_points, log)
    if rules.exhausted_passes_deal:
        state.next_dealer = opponent(state.dealer)


@compiled
def pass_turn(state: State, rules: CompiledRules, log: Log) -> None:
    state.turn += 1
    if state.turn < 2 * rules.hand_size:
        state.phase, state.player = k.PLAY, opponent(state.player)
    else:
        exhaust(state, rules, log)


@compiled
def call_koikoi(state: State, rules: CompiledRules, log: Log) -> None:
    seat = state.player
    emit(log, k.CALLED, seat, 0, state.totals[seat], 0)
    state.calls[seat] += 1
    # A call can raise a yaku's price; that rise must not offer a stop next turn.
    state.totals[seat] = seat_total(state, rules, seat)
    pass_turn(state, rules, log)


@inlined
def finish_turn(state: State, rules: CompiledRules, log: Log) -> None:
    seat = state.player
    before = state.totals[seat]
    state.totals[seat] = seat_total(state, rules, seat)
    if state.totals[seat] <= before:
        pass_turn(state, rules, log)
        return
    report_yaku(state, rules, seat, log)
    calls = state.calls[seat] + rules.max_koikoi_shared * state.calls[opponent(seat)]
    if state.hands[seat] and calls < rules.max_koikoi:
        state.phase = k.DECIDE
    else:
        stop(state, rules, log)


@compiled
def settle(state: State, card: int, taken: int, log: Log) -> None:
    """The card captures `taken`, or stays on the field if that is nothing."""
    capture_or_lay(state, card, taken)
    state.pending = NO_CARD
    emit(log, k.CAPTURED if taken else k.LAID, state.player, only(card) | taken, 0, 0)


@compiled
def match_card(state: State, card: int, pick_phase: int, log: Log) -> bool:
    """Match a card against the field. False if the player has to pick first."""
    matching = matches(state.field, card)
    if needs_pick(matching):
        state.phase, state.pending = pick_phase, card
        return False
    settle(state, card, matching, log)
    return True


@inlined
def note_neglect(state: State, card: int) -> None:
    """Keep what a play tells of the hand that it came from: the rules do not need it, but observations do."""
    seat, others = state.player, ~month_mates(card)
    only_plains = (matches(state.field, card) | only(card)) & ~k.PLAINS == 0
    again = either(only_plains, state.field, state.field & state.ignored[seat])
    state.spurned[seat] = (state.spurned[seat] | again) & others
    state.ignored[seat] = (state.ignored[seat] | state.field) & others


@compiled
def play_from_hand(state: State, card: int, log: Log) -> bool:
    seat = state.player
    state.hands[seat] &= ~only(card)
    state.hand_sizes[seat] -= 1
    state.played[seat] |= only(card)
    state.passed_over[seat] |= 0 if matches(state.field, card) else state.field
    note_neglect(state, card)
    emit(log, k.PLAYED, seat, only(card), 0, 0)
    return match_card(state, card, k.PICK_HAND, log)


@compiled
def turn_stock_card(state: State, log: Log) -> bool:
    card = take_top_card(state, log)
    emit(log, k.TURNED, state.player, only(card), 0, 0)
    return match_card(state, card, k.PICK_STOCK, log)


@interface.supplies(interface.step, STATE)
def step(state: State, rules: CompiledRules, action: int, log: Log) -> None:
    phase = state.phase
    if phase == k.LUCKY:
        show_lucky_hand(state, rules, log)
    elif action == k.STOP:
        stop(state, rules, log)
    elif action == k.KOIKOI:
        call_koikoi(state, rules, log)
    else:
        if phase != k.PLAY:
            settle(state, state.pending, only(action), log)
        elif not play_from_hand(state, action, log):
            return
        if phase == k.PICK_STOCK or turn_stock_card(state, log):
            finish_turn(state, rules, log)
