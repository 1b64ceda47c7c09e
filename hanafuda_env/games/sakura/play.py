"""The course of a Sakura round: the deal, a turn, hiki, and the wild gaji."""

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import count, has, month_mates, months_with, only
from hanafuda_env.engine.jit import CompiledRules, Log, State, compiled
from hanafuda_env.engine.log import emit
from hanafuda_env.engine.state import NOBODY, seat_count
from hanafuda_env.games.fishing import play as fishing
from hanafuda_env.games.fishing.matching import matches, needs_pick
from hanafuda_env.games.fishing.state import DEALT, OVER, PICK_HAND, PICK_STOCK, PICKED, PLAY
from hanafuda_env.games.sakura import state as s
from hanafuda_env.games.sakura.scoring import count_round, note_captures
from hanafuda_env.games.sakura.state import GAJI, STATE


@interface.supplies(interface.deal, STATE)
def deal(state: State, rules: CompiledRules, log: Log) -> bool:
    fishing.lay_out_round(state, *s.deal_sizes(state.players))
    whole = months_with(state.field, 4)
    if whole and rules.redeal_whole_month:
        return False
    state.claimant, state.claim = NOBODY, 0
    for seat in range(seat_count(state)):
        state.aside[seat] = state.denied[seat] = 0
    emit(log, DEALT, state.dealer, state.field, 0, 0)
    if whole:
        take_month(state, rules, state.dealer, whole, log)
    if rules.remove_dealt_gaji and has(state.field, GAJI):
        state.field &= ~only(GAJI)
        state.aside[state.dealer] = state.shown = only(GAJI)  # shown, so that it is not among the unseen
        emit(log, s.SET_ASIDE, state.dealer, only(GAJI), 0, 0)
    return True


@interface.supplies(interface.legal, STATE)
def legal(state: State, rules: CompiledRules) -> int:
    if state.phase == PLAY:
        hand = state.hands[state.player]
        return hand | fishing.month_actions(months_with(hand, 2) & months_with(hand | state.field, 4), s.HIKI)
    if state.phase == PICK_HAND or state.phase == PICK_STOCK:
        return matches(state.field, state.pending)
    return 0 if state.phase == OVER else state.field


@compiled
def take_month(state: State, rules: CompiledRules, seat: int, month: int, log: Log) -> None:
    fishing.capture_month(state, seat, month, log)
    note_captures(state, rules, seat, month, log)


@compiled
def settle(state: State, rules: CompiledRules, card: int, taken: int, log: Log) -> None:
    fishing.settle(state, card, taken, log)
    if taken:
        note_captures(state, rules, state.player, only(card) | taken, log)


@compiled
def resolve(state: State, rules: CompiledRules, card: int, from_hand: bool, log: Log) -> bool:
    """False if the player has to choose first."""
    if card == GAJI and state.field and (from_hand or rules.wild_from_stock):
        state.phase, state.pending = s.WILD_HAND if from_hand else s.WILD_STOCK, card
    elif needs_pick(matches(state.field, card)):
        state.phase, state.pending = PICK_HAND if from_hand else PICK_STOCK, card
    else:
        settle(state, rules, card, matches(state.field, card), log)
        return True
    return False


@compiled
def still_out(state: State, card: int) -> int:
    """The cards of its month that are not on the field, if none of the month has left play; else 0."""
    gone = state.shown
    for seat in range(seat_count(state)):
        gone |= state.captures[seat]
    return 0 if gone & month_mates(card) else month_mates(card) & ~state.field


@compiled
def aim(state: State, rules: CompiledRules, target: int, log: Log) -> bool:
    """The gaji goes for a field card. False if it was blocked and has to pick again."""
    month, out = month_mates(target), still_out(state, target)
    emit(log, PICKED, state.player, only(target), 0, 0)
    if has(month, GAJI):
        settle(
            state, rules, GAJI, state.field & month if count(state.field & month) == 3 else only(target), log
        )
        return True
    for seat in range(seat_count(state)):
        if out and seat != state.player and state.hands[seat] & out == out:
            emit(log, s.BLOCKED, seat, out, 0, 0)
            take_month(state, rules, seat, month, log)
            if not state.field:
                settle(state, rules, GAJI, state.field, log)
                return True
            return False
    for seat in range(seat_count(state)):
        state.denied[seat] |= out * (seat != state.player)
    settle(state, rules, GAJI, only(target), log)
    state.claimant, state.claim = state.player, month
    emit(log, s.CLAIMED, state.player, only(target), 0, 0)
    return True


@compiled
def makes_hiki(state: State, rules: CompiledRules, card: int) -> bool:
    """Under `automatic_hiki`, whether playing this card of the mover's hand takes its whole month."""
    hand, month = state.hands[state.player], month_mates(card)
    return rules.automatic_hiki and card != GAJI and count(hand & month) == 3 and state.field & month != 0


@compiled
def hand_step(state: State, rules: CompiledRules, action: int, log: Log) -> bool:
    """False if the player has to choose first."""
    seat = state.player
    if action >= s.HIKI:
        emit(log, s.DECLARED, seat, state.hands[seat] & fishing.month_cards(action, s.HIKI), 0, 0)
        take_month(state, rules, seat, fishing.month_cards(action, s.HIKI), log)
        return True
    is_hiki = makes_hiki(state, rules, action)
    fishing.play_card(state, action, log)
    if is_hiki:
        take_month(state, rules, seat, month_mates(action), log)
        return True
    if rules.automatic_hiki and action != GAJI and count(matches(state.field, action)) == 1:
        state.denied[seat] |= still_out(state, action)
    return resolve(state, rules, action, True, log)


@interface.supplies(interface.step, STATE)
def step(state: State, rules: CompiledRules, action: int, log: Log) -> None:
    """It goes on through the turns of empty hands, until somebody has a choice."""
    phase = state.phase
    if state.phase == PICK_HAND or state.phase == PICK_STOCK:
        emit(log, PICKED, state.player, only(action), 0, 0)
        settle(state, rules, state.pending, only(action), log)
    elif not (hand_step(state, rules, action, log) if phase == PLAY else aim(state, rules, action, log)):
        return
    is_turned = phase == PICK_STOCK or phase == s.WILD_STOCK
    while is_turned or resolve(state, rules, fishing.turn_card(state, log), False, log):
        fishing.next_turn(state)
        if state.turn == s.turns_of(rules, state.players):
            count_round(state, rules, log)
            return
        if state.hand_sizes[state.player]:
            return
        is_turned = False
