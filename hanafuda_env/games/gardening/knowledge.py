"""Moving cards into and out of Gardening's hands and stock, and what everybody remembers of it.

A mind is one memory of the game. Mind 0 has seen what all seats have. Only the butterflies show a card to
some seats and not to others, so each seat has a mind of its own only where there are more than two.
"""

from hanafuda_env.engine.bits import ALL_CARDS, CARDS, count, has, only
from hanafuda_env.engine.jit import State, compiled, inlined
from hanafuda_env.engine.state import card_at, seat_count
from hanafuda_env.games.common.hand_constraints import vacate
from hanafuda_env.games.gardening.state import LARGEST_HAND

COMMON = 0


@inlined
def minds(state: State) -> int:
    return 1 if state.players == 2 else state.players + 1


@inlined
def mind_of(state: State, seat: int) -> int:
    return COMMON if state.players == 2 else seat + 1


@inlined
def slots_used(state: State, mind: int, holder: int) -> int:
    return state.hand_sizes[holder] - count(state.known[mind, holder])


@inlined
def could_hold(state: State, mind: int, holder: int) -> int:
    """The cards that any hidden one of a hand may be."""
    used = slots_used(state, mind, holder)
    return state.slots[mind, holder, used - 1] if used else 0


@compiled
def buried_cards(state: State) -> int:
    cards = 0
    for place in range(CARDS - state.buried, CARDS):
        cards |= only(card_at(state, place))
    return cards


@compiled
def out_of_sight(state: State, seat: int) -> int:
    seen, mind = state.hands[seat] | buried_cards(state), mind_of(state, seat)
    for other in range(seat_count(state)):
        seen |= state.gardens[other] | state.shelves[other] | state.known[mind, other]
    return ALL_CARDS & ~seen


@compiled
def know_nothing(state: State) -> None:
    for mind in range(minds(state)):
        state.in_stock[mind] = ALL_CARDS
        for holder in range(seat_count(state)):
            state.known[mind, holder] = 0
            for slot in range(LARGEST_HAND):
                state.slots[mind, holder, slot] = ALL_CARDS if slot < state.hand_sizes[holder] else 0


@inlined
def _see_leave(state: State, mind: int, holder: int, card: int) -> None:
    if has(state.known[mind, holder], card):
        state.known[mind, holder] &= ~only(card)
    else:
        vacate(state.slots[mind, holder], slots_used(state, mind, holder), card)


@inlined
def _add_slot(state: State, mind: int, holder: int, cards: int) -> None:
    state.slots[mind, holder, slots_used(state, mind, holder)] = cards | could_hold(state, mind, holder)


@inlined
def _resize(state: State, holder: int, hand: int) -> None:
    """Last of all: the slots are counted from the hand's size."""
    state.hands[holder], state.hand_sizes[holder] = hand, count(hand)


@compiled
def leave_hand(state: State, holder: int, card: int) -> None:
    for mind in range(minds(state)):
        _see_leave(state, mind, holder, card)
    _resize(state, holder, state.hands[holder] & ~only(card))


@compiled
def enter_openly(state: State, holder: int, cards: int) -> None:
    for mind in range(minds(state)):
        state.known[mind, holder] |= cards
    _resize(state, holder, state.hands[holder] | cards)


@compiled
def enter_from_stock(state: State, holder: int, card: int) -> None:
    for mind in range(minds(state)):
        _add_slot(state, mind, holder, state.in_stock[mind])
    _resize(state, holder, state.hands[holder] | only(card))


@compiled
def show_hand(state: State, holder: int) -> None:
    for mind in range(minds(state)):
        state.known[mind, holder] = state.hands[holder]
        for slot in range(LARGEST_HAND):
            state.slots[mind, holder, slot] = 0


@compiled
def _rule_out(state: State, mind: int, cards: int) -> None:
    """Before cards go out of sight again: no hidden place holds them now."""
    state.in_stock[mind] &= ~cards
    for holder in range(seat_count(state)):
        for slot in range(LARGEST_HAND):
            state.slots[mind, holder, slot] &= ~cards


@compiled
def return_to_stock(state: State, cards: int) -> None:
    for mind in range(minds(state)):
        _rule_out(state, mind, cards)
        state.in_stock[mind] |= cards


@compiled
def _miss_a_pass(state: State, mind: int, giver: int, taker: int) -> None:
    """Any one of the giver's cards has gone: its known ones become its narrowest slots, less one."""
    known, used, slots = state.known[mind, giver], slots_used(state, mind, giver), state.slots[mind, giver]
    _rule_out(state, mind, known)
    for slot in range(used - 1, -1, -1):
        slots[slot + count(known)] = slots[slot] | known
    for slot in range(count(known)):
        slots[slot] = known
    size = state.hand_sizes[giver]
    _add_slot(state, mind, taker, slots[size - 1])
    for slot in range(size):
        slots[slot] = slots[slot + 1] if slot + 1 < size else 0
    state.known[mind, giver] = 0


@compiled
def pass_card(state: State, giver: int, taker: int, card: int, seen_by: int) -> None:
    """`seen_by` is a set of seats; all of them if it is negative."""
    for mind in range(minds(state)):
        if seen_by < 0 or (mind != COMMON and has(seen_by, mind - 1)):
            _see_leave(state, mind, giver, card)
            state.known[mind, taker] |= only(card)
        else:
            _miss_a_pass(state, mind, giver, taker)
    _resize(state, giver, state.hands[giver] & ~only(card))
    _resize(state, taker, state.hands[taker] | only(card))
