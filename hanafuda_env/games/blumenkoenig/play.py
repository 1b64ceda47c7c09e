"""The course of a Blumenkönig round: the deal, a turn, and the count."""

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import (
    ALL_CARDS,
    CARDS,
    count,
    first,
    has,
    has_whole_month,
    nth,
    only,
    rest,
    with_month_mates,
)
from hanafuda_env.engine.jit import CompiledRules, Log, State, compiled
from hanafuda_env.engine.log import chance, emit, emit_to, take_top_card
from hanafuda_env.engine.state import (
    NO_CARD,
    NOBODY,
    ROUND_OVER,
    lay_out,
    seat_after,
    seat_count,
)
from hanafuda_env.games.blumenkoenig import state as b
from hanafuda_env.games.blumenkoenig.scoring import round_points
from hanafuda_env.games.blumenkoenig.state import STATE
from hanafuda_env.games.common.hand_constraints import vacate
from hanafuda_env.games.fishing.matching import capture_or_lay, matches, needs_pick
from hanafuda_env.games.fishing.play import note_left
from hanafuda_env.games.fishing.scoring import CARD_POINTS, card_points, report_sets


@compiled
def draw_for_lead(state: State, log: Log) -> int:
    drawing = only(state.players) - 1
    while rest(drawing):
        deck, highest, tied = ALL_CARDS, 0, 0
        for seat in range(seat_count(state)):
            if has(drawing, seat):
                card = nth(deck, chance(state, count(deck), log))
                deck &= ~only(card)
                emit(log, b.DREW, seat, only(card), CARD_POINTS[card], 0)
                if CARD_POINTS[card] > highest:
                    highest, tied = CARD_POINTS[card], 0
                if CARD_POINTS[card] == highest:
                    tied |= only(seat)
        drawing = tied
    return first(drawing)


@interface.supplies(interface.begin, STATE)
def begin(state: State, rules: CompiledRules, log: Log) -> None:
    for seat in range(seat_count(state)):
        state.scores[seat] = 0
    if state.next_dealer == NOBODY:
        state.next_dealer = draw_for_lead(state, log)


@interface.supplies(interface.deal, STATE)
def deal(state: State, rules: CompiledRules, log: Log) -> bool:
    lay_out(state, b.hand_size(state.players), b.FIELD_SIZE)
    if has_whole_month(state.field):
        return False
    state.turn = state.missed = 0
    for seat in range(seat_count(state)):
        state.points[seat] = state.left[seat] = 0
        if rules.must_capture:
            for slot in range(state.hand_sizes[seat]):
                state.slots[seat, slot] = ALL_CARDS
    state.phase, state.player = b.PLAY, state.dealer
    emit(log, b.DEALT, state.dealer, state.field, 0, 0)
    return True


@interface.supplies(interface.legal, STATE)
def legal(state: State, rules: CompiledRules) -> int:
    if state.phase != b.PLAY:
        return matches(state.field, state.pending) if state.phase == b.PICK else 0
    hand = state.hands[state.player]
    return (hand & with_month_mates(state.field) if rules.must_capture else 0) or hand


@compiled
def end_round(state: State, rules: CompiledRules, log: Log) -> None:
    state.phase, state.status, state.next_dealer = b.OVER, ROUND_OVER, state.dealer
    for steps in range(seat_count(state)):
        seat = seat_after(state, state.dealer, steps)
        emit(log, b.COUNTED, seat, state.captures[seat], card_points(state.captures[seat]), 0)
        report_sets(rules.sets, b.HELD_BONUS, seat, state.captures[seat], 0, log)
        emit(log, b.SCORED, seat, 0, state.points[seat], 0)
        state.scores[seat] += state.points[seat]
        if state.points[seat] > state.points[state.next_dealer]:
            state.next_dealer = seat


@compiled
def take_stock_card(state: State, rules: CompiledRules, log: Log) -> None:
    seat, card = state.player, only(take_top_card(state, log))
    if rules.must_capture:
        state.slots[seat, state.hand_sizes[seat]] = ALL_CARDS
    state.hands[seat] |= card
    state.hand_sizes[seat] += 1
    emit_to(log, only(seat), b.TOOK, seat, card, 0, 0)
    emit_to(log, ~only(seat), b.TOOK, seat, 0, 0, 0)


@compiled
def finish_turn(state: State, rules: CompiledRules, card: int, taken: int, log: Log) -> None:
    seat, earlier = state.player, state.captures[state.player]
    capture_or_lay(state, card, taken)
    state.phase, state.pending = b.PLAY, NO_CARD
    emit(log, b.CAPTURED if taken else b.LAID, seat, only(card) | taken, 0, 0)
    if taken:
        state.points[seat] = round_points(rules, state.captures[seat])
        report_sets(rules.sets, b.MADE_BONUS, seat, state.captures[seat], earlier, log)
    if state.top < CARDS and (rules.always_draws or not taken):
        take_stock_card(state, rules, log)
    state.turn += 1
    for _ in range(seat_count(state)):
        state.player = seat_after(state, state.player, 1)
        if state.hand_sizes[state.player]:
            return
    end_round(state, rules, log)


@compiled
def note_play(state: State, rules: CompiledRules, card: int) -> None:
    """Keep what a play tells of its hand. Under `must_capture`, a miss proves that it holds no match."""
    seat, missed = state.player, matches(state.field, card) == 0
    note_left(state, card)
    if rules.must_capture:
        vacate(state.slots[seat], state.hand_sizes[seat], card)
        for slot in range(state.hand_sizes[seat] * missed):
            state.slots[seat, slot] &= ~with_month_mates(state.field)


@interface.supplies(interface.step, STATE)
def step(state: State, rules: CompiledRules, action: int, log: Log) -> None:
    card, taken = state.pending, only(action)
    if state.phase == b.PLAY:
        card, taken = action, matches(state.field, action)
        note_play(state, rules, card)
        state.hands[state.player] &= ~only(card)
        state.hand_sizes[state.player] -= 1
        emit(log, b.PLAYED, state.player, only(card), 0, 0)
        if needs_pick(taken):
            state.phase, state.pending = b.PICK, card
            return
    finish_turn(state, rules, card, taken, log)
