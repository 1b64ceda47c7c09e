"""The course of a Hachi-hachi round: the deal with its multiplier and teyaku, a turn, and shoubu or sage."""

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import count, first, has, has_whole_month, months_with, only
from hanafuda_env.engine.jit import CompiledRules, Log, State, compiled
from hanafuda_env.engine.log import emit
from hanafuda_env.engine.state import NOBODY, seat_after
from hanafuda_env.games.fishing import play as fishing
from hanafuda_env.games.fishing.matching import matches
from hanafuda_env.games.fishing.scoring import card_points, report_sets, sets_total
from hanafuda_env.games.fishing.state import DEALT, MADE_YAKU, OVER, PICK_HAND, PICK_STOCK, PLAY
from hanafuda_env.games.hachihachi import state as h
from hanafuda_env.games.hachihachi.scoring import pay_played_out, pay_round, win_outright
from hanafuda_env.games.hachihachi.state import STATE
from hanafuda_env.games.hachihachi.teyaku import by_chaff, by_months, can_dive, teyaku_kan, teyaku_of


@interface.supplies(interface.begin, STATE)
def begin(state: State, rules: CompiledRules, log: Log) -> None:
    state.waiting[0] = state.waiting[1] = 0
    fishing.begin_at_zero(state, log)


@compiled
def fix_multiplier(state: State, rules: CompiledRules, log: Log) -> None:
    grand = state.waiting[0] + count(state.field & h.GRAND_LIGHTS)
    large = state.waiting[1] + count(state.field & h.LARGE_LIGHTS)
    if rules.multiply_fields:
        state.multiplier, grand, large = 1 << (2 * grand + large), 0, 0
    elif grand:
        state.multiplier, grand = 4, grand - 1
    else:
        state.multiplier, large = 2 if large else 1, max(large - 1, 0)
    state.carried[0], state.carried[1] = grand, large
    emit(
        log, h.MULTIPLIED, state.dealer, state.field & (h.GRAND_LIGHTS | h.LARGE_LIGHTS), state.multiplier, 0
    )


@compiled
def declare(state: State, rules: CompiledRules, seat: int, log: Log) -> None:
    hand = state.hands[seat]
    state.teyaku[seat], shown = teyaku_of(hand)
    state.shown |= shown
    state.triplets[seat] = months_with(hand, 3) * can_dive(state.teyaku[seat])
    if log is not None:
        for teyaku, cards in (by_months(hand), (by_chaff(hand), hand & h.CHAFF)):
            if teyaku:
                emit(log, h.DECLARED, seat, cards, teyaku_kan(rules, teyaku), first(teyaku))


@interface.supplies(interface.deal, STATE)
def deal(state: State, rules: CompiledRules, log: Log) -> bool:
    fishing.lay_out_round(state, h.HAND_SIZE, h.FIELD_SIZE)
    if has_whole_month(state.field):
        return False
    emit(log, DEALT, state.dealer, state.field, 0, 0)
    fix_multiplier(state, rules, log)
    state.first_sage = NOBODY
    for steps in range(h.SEATS):
        seat = seat_after(state, state.dealer, steps)
        state.dekiyaku[seat] = state.sages[seat] = 0
        declare(state, rules, seat, log)
        if rules.four_three_wins and has(state.teyaku[seat], h.FOUR_THREE) and state.phase == PLAY:
            state.phase, state.player = h.FOUR_THREE_WINS, seat
    return True


@interface.supplies(interface.legal, STATE)
def legal(state: State, rules: CompiledRules) -> int:
    if state.phase == PLAY:
        return state.hands[state.player] | only(h.CANCEL) * (state.sages[state.player] > 0)
    if state.phase == PICK_HAND or state.phase == PICK_STOCK:
        return matches(state.field, state.pending)
    return 0 if state.phase == OVER else only(h.SHOUBU) | only(h.SAGE) * (state.phase == h.DECIDE)


@compiled
def pass_turn(state: State, rules: CompiledRules, log: Log) -> None:
    fishing.next_turn(state)
    if state.turn == h.TURNS:
        pay_played_out(state, rules, log)


@compiled
def finish_turn(state: State, rules: CompiledRules, log: Log) -> None:
    seat, cards, before = state.player, state.captures[state.player], state.dekiyaku[state.player]
    state.points[seat], state.dekiyaku[seat] = card_points(cards), sets_total(rules.sets, cards)
    if state.dekiyaku[seat] <= before:
        pass_turn(state, rules, log)
        return
    report_sets(rules.sets, MADE_YAKU, seat, cards, 0, log)
    if state.hand_sizes[seat]:
        state.phase = h.DECIDE
    else:
        pay_round(state, rules, seat, h.BY_SHOUBU, log)


@compiled
def call_sage(state: State, rules: CompiledRules, log: Log) -> None:
    state.sages[state.player] += 1
    state.first_sage = state.player if state.first_sage == NOBODY else state.first_sage
    emit(log, h.CALLED, state.player, 0, state.dekiyaku[state.player], 0)
    pass_turn(state, rules, log)


@interface.supplies(interface.step, STATE)
def step(state: State, rules: CompiledRules, action: int, log: Log) -> None:
    phase, seat = state.phase, state.player
    if phase == h.FOUR_THREE_WINS:
        win_outright(state, rules, seat, h.BY_FOUR_THREE, teyaku_kan(rules, state.teyaku[seat]), log)
    elif action == h.SAGE:
        call_sage(state, rules, log)
    elif action == h.SHOUBU or action == h.CANCEL:
        pay_round(state, rules, seat, h.BY_SHOUBU if action == h.SHOUBU else h.BY_CANCEL, log)
    else:
        if phase != PLAY:
            fishing.settle_pick(state, action, log)
        else:
            fishing.play_card(state, action, log)
            if not fishing.match_card(state, action, PICK_HAND, log):
                return
        if phase == PICK_STOCK or fishing.match_card(state, fishing.turn_card(state, log), PICK_STOCK, log):
            finish_turn(state, rules, log)
        else:
            state.points[seat] = card_points(state.captures[seat])
