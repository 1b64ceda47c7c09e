"""The steps of a round whose turns are a hand card and then a stock card."""

from typing import Any

from hanafuda_env.engine.bits import count, first, month_mates, month_of, only
from hanafuda_env.engine.jit import Log, State, compiled, inlined
from hanafuda_env.engine.log import chance, emit, take_top_card
from hanafuda_env.engine.state import NO_CARD, NOBODY, ROUND_OVER, lay_out, seat_after, seat_count
from hanafuda_env.games.fishing.matching import capture_or_lay, matches, needs_pick
from hanafuda_env.games.fishing.state import CAPTURED, ENDED, LAID, OVER, PICKED, PLAY, PLAYED, SCORED, TURNED


@compiled
def begin_at_zero(state: State, log: Log) -> None:
    """For a game whose `begin` has more to set up than the default."""
    for seat in range(seat_count(state)):
        state.scores[seat] = 0
    if state.next_dealer == NOBODY:
        state.next_dealer = chance(state, state.players, log)


@compiled
def lay_out_round(state: State, hand_size: int, field_size: int) -> None:
    lay_out(state, hand_size, field_size)
    state.turn = state.missed = 0
    for seat in range(seat_count(state)):
        state.points[seat] = state.played[seat] = state.left[seat] = 0
    state.phase, state.player = PLAY, state.dealer


@compiled
def month_actions(cards: int, january: int) -> int:
    """For a game with one action a month: those of the months that have a card in the set."""
    actions = 0
    while cards:
        actions |= only(january + month_of(first(cards)))
        cards &= ~month_mates(first(cards))
    return actions


@compiled
def month_cards(action: int, january: int) -> int:
    return month_mates(4 * (action - january))


@compiled
def leave_hand(state: State, seat: int, cards: int) -> None:
    state.hands[seat] &= ~cards
    state.hand_sizes[seat] -= count(cards)
    state.played[seat] |= cards


@compiled
def note_left(state: State, card: int) -> None:
    """Keep what a play tells of its hand, in the state's fields `left` and `missed`."""
    seat = state.player
    state.left[seat] = state.field & ~month_mates(card)
    state.missed = state.missed & ~only(seat) | only(seat) * (matches(state.field, card) == 0)


@inlined
def play_card(state: State, card: int, log: Log) -> None:
    note_left(state, card)
    leave_hand(state, state.player, only(card))
    emit(log, PLAYED, state.player, only(card), 0, 0)


@compiled
def turn_card(state: State, log: Log) -> Any:
    card = take_top_card(state, log)
    emit(log, TURNED, state.player, only(card), 0, 0)
    return card


@compiled
def settle(state: State, card: int, taken: int, log: Log) -> None:
    """The card captures `taken`, or stays on the field if that is nothing."""
    capture_or_lay(state, card, taken)
    state.pending = NO_CARD
    emit(log, CAPTURED if taken else LAID, state.player, only(card) | taken, 0, 0)


@compiled
def settle_pick(state: State, picked: int, log: Log) -> None:
    emit(log, PICKED, state.player, only(picked), 0, 0)
    settle(state, state.pending, only(picked), log)


@compiled
def match_card(state: State, card: int, pick_phase: int, log: Log) -> bool:
    """Match a card against the field. False if the player has to pick first."""
    matching = matches(state.field, card)
    if needs_pick(matching):
        state.phase, state.pending = pick_phase, card
        return False
    settle(state, card, matching, log)
    return True


@compiled
def capture_month(state: State, seat: int, month: int, log: Log) -> None:
    """All four cards, from the seat's hand and the field."""
    leave_hand(state, seat, state.hands[seat] & month)
    state.field &= ~month
    state.captures[seat] |= month
    emit(log, CAPTURED, seat, month, 0, 0)


@compiled
def next_turn(state: State) -> None:
    state.turn += 1
    state.phase, state.player = PLAY, seat_after(state, state.player, 1)


@compiled
def end_round(state: State, winner: int, ending: int, log: Log) -> None:
    """The winner deals next. The round's payments follow, and then `report_scores`."""
    state.phase, state.status, state.next_dealer = OVER, ROUND_OVER, winner
    emit(log, ENDED, winner, 0, 0, ending)


@compiled
def collect(state: State, seat: int, each: int) -> None:
    """Every other seat pays."""
    for other in range(seat_count(state)):
        state.scores[other] += each * (state.players - 1) if other == seat else -each


@compiled
def report_scores(state: State, log: Log) -> None:
    if log is not None:
        for seat in range(seat_count(state)):
            emit(log, SCORED, seat, 0, state.scores[seat] - state.opening_scores[seat], 0)
