"""The fields that every game's state begins with, and what follows from them alone."""

from typing import Any

import numpy as np

from hanafuda_env.engine.bits import ALL_CARDS, CARDS, count, first, only, rest
from hanafuda_env.engine.jit import State, compiled
from hanafuda_env.engine.rng import next_word, shuffle

NOBODY = NO_CARD = -1

# A state's status. ROUND_OVER lasts from a round's last action until the next deal.
PLAYING, ROUND_OVER, MATCH_OVER, CUT_OFF = range(4)

# How many worlds a game draws in search of one that fits a view, before it keeps one that does not. Views
# from play are met far sooner; the bound is for made-up positions, since compiled code cannot be interrupted.
MAX_WORLDS = 100_000


def state_dtype(seats: int, own_fields: list[Any]) -> np.dtype[np.void]:
    """The record of a game with up to `seats` seats.

    Numbers are all int64, so that a function is compiled once and the record has no padding.
    """
    by_seat = (np.int64, (seats,))
    shared: list[Any] = [
        ("seed", np.uint64),  # gives every deal of the match
        ("rng", np.uint64),
        ("players", np.int64),
        ("sides", np.int64),  # a seat belongs to side `seat % sides`, and has that side's score
        ("rounds", np.int64),
        ("round", np.int64),
        ("status", np.int64),
        ("dealer", np.int64),
        ("next_dealer", np.int64),
        ("player", np.int64),
        ("phase", np.int64),
        ("pending", np.int64),  # the face-up card that waits for a choice
        ("field", np.int64),
        ("shown", np.int64),  # hand cards that everybody has seen
        ("top", np.int64),  # the stock's unknown part is deck[top : CARDS - buried]
        ("buried", np.int64),  # how many cards at the deck's bottom everybody knows, or are out of play
        ("hands", *by_seat),
        ("hand_sizes", *by_seat),  # public, so they outlast the hiding of the hands
        ("captures", *by_seat),
        ("scores", *by_seat),
        ("opening_scores", *by_seat),  # as this round began
        ("gains", *by_seat),  # the change of score in the last round that ended
        ("deck", np.uint8, (CARDS,)),  # the hands by seat as dealt, the field, the stock, what is out of play
    ]
    return np.dtype(shared + own_fields, align=True)


@compiled
def seat_count(state: State) -> int:
    """`state.players`, with a bound that lets LLVM write out a loop over them instead of vectorising it."""
    return min(state.players, len(state.hands))


@compiled
def side_count(state: State) -> int:
    """The first seats stand for the sides."""
    return min(state.sides, len(state.hands))


@compiled
def side_of(state: State, seat: int) -> int:
    return seat if seat < state.sides else seat % state.sides


@compiled
def seat_after(state: State, seat: int, steps: int) -> int:
    """The seat that lies fewer than `players` steps on in the order of play."""
    return seat + steps - (state.players if seat + steps >= state.players else 0)


@compiled
def card_at(state: State, place: int) -> Any:
    return np.int64(state.deck[place])


@compiled
def take_from_deck(state: State, how_many: int) -> int:
    cards = 0
    for place in range(state.top, state.top + how_many):
        cards |= only(card_at(state, place))
    state.top += how_many
    return cards


@compiled
def lay_out(state: State, hand_size: int, field_size: int) -> None:
    """Deal the hands and the field from the deck, and leave the rest as the stock."""
    state.top = 0
    for seat in range(seat_count(state)):
        state.hands[seat] = take_from_deck(state, hand_size)
        state.hand_sizes[seat] = hand_size
        state.captures[seat] = 0
    state.field = take_from_deck(state, field_size)
    state.shown = state.buried = 0
    state.pending = NO_CARD


@compiled
def pending_cards(state: State) -> int:
    return 0 if state.pending == NO_CARD else only(state.pending)


@compiled
def unseen(state: State, seat: int) -> int:
    """In a game whose only zones are the hands, the field and the captures."""
    seen = state.hands[seat] | state.field | state.shown | pending_cards(state)
    for other in range(seat_count(state)):
        seen |= state.captures[other]
    place = CARDS - state.buried
    while place < CARDS:
        seen |= only(card_at(state, place))
        place += 1
    return ALL_CARDS & ~seen


@compiled
def hide_cards(state: State, seat: int) -> None:
    """Wipe the other hands, the stock's order and the generator."""
    state.seed = state.rng = 0
    for other in range(seat_count(state)):
        if other != seat:
            state.hands[other] &= state.shown
    for place in range(CARDS - state.buried):
        state.deck[place] = 0


@compiled
def deal_unseen(state: State, seat: int) -> None:
    """Spread the cards that `seat` cannot see over the other hands and the stock, uniformly."""
    hidden = unseen(state, seat)
    stock_top = state.top
    state.top = bottom = CARDS - state.buried
    while hidden:
        state.top -= 1
        state.deck[state.top] = first(hidden)
        hidden = rest(hidden)
    shuffle(state, state.deck[:bottom], state.top)
    for other in range(seat_count(state)):
        if other != seat:
            known = state.hands[other] & state.shown
            state.hands[other] = known | take_from_deck(state, state.hand_sizes[other] - count(known))
    state.top = stock_top
    state.seed = next_word(state)
