"""What can be told of a closed hand that draws, and worlds that fit it.

The hand is a row of slots, one for each hidden card. A slot is the set of the cards that it may be, and each
includes the one before it. Slots beyond the last are 0.
"""

from typing import Any

import numpy as np

from hanafuda_env.engine.bits import CARDS, count, first, has, only
from hanafuda_env.engine.jit import Array, State, compiled
from hanafuda_env.engine.memory import blank
from hanafuda_env.engine.rng import next_word, pick
from hanafuda_env.engine.state import seat_count

# The hidden places of a world: the hands' slots, then the stock's. `holder` goes by card, the rest by place.
_PLACES = np.dtype(
    [(name, np.int64, (CARDS,)) for name in ("allowed", "card", "holder", "wanted_by", "queue")], align=True
)


@compiled
def vacate(slots: Array, used: int, card: int) -> None:
    """A hidden card is shown and leaves. Taking the narrowest slot that fits rules out no possible hand."""
    place = 0
    while place < used - 1 and not has(slots[place], card):
        place += 1
    for later in range(place, used - 1):
        slots[later] = slots[later + 1]
    slots[used - 1] = 0


@compiled
def _make_room(state: State, places: Any, start: int, free: int) -> int:
    """Fill a place that no free card fits, by moving the fewest cards. Returns the free one used."""
    places.queue[0], places.wanted_by[start] = start, -1
    head, tail, seen = 0, 1, 0
    while head < tail:
        place = places.queue[head]
        head += 1
        if places.allowed[place] & free:
            used = card = pick(next_word(state), places.allowed[place] & free)
            while place >= 0:
                places.holder[card] = place
                card, places.card[place] = places.card[place], card
                place = places.wanted_by[place]
            return used
        while places.allowed[place] & ~seen:
            card = pick(next_word(state), places.allowed[place] & ~seen)
            seen |= only(card)
            places.queue[tail], places.wanted_by[places.holder[card]] = places.holder[card], place
            tail += 1
    # The true world always fits. A made-up one may not fit what its other seats are taken to know.
    places.card[start], places.holder[first(free)] = first(free), start
    return first(free)


@compiled
def _fill(state: State, places: Any, cards: int) -> None:
    """The narrowest places first, which is uniform among the ways to fill them if their sets are nested."""
    free, done = cards, -1
    while free:
        least = CARDS
        for place in range(count(cards)):
            if count(places.allowed[place]) > done:
                least = min(least, count(places.allowed[place]))
        for place in range(count(cards)):
            if count(places.allowed[place]) != least:
                continue
            if places.allowed[place] & free:
                card = pick(next_word(state), places.allowed[place] & free)
                places.card[place], places.holder[card] = card, place
            else:
                card = _make_room(state, places, place, free)
            free &= ~only(card)
        done = least


@compiled
def deal_by_slots(state: State, hidden: int, slots: Array, in_stock: int) -> None:
    """Add the `hidden` cards to hands that hold only known ones, and to the stock. `slots` go by seat."""
    places, used = blank(_PLACES), 0
    for seat in range(seat_count(state)):
        for slot in range(state.hand_sizes[seat] - count(state.hands[seat])):
            places.allowed[used] = slots[seat, slot] & hidden
            used += 1
    for place in range(used, count(hidden)):
        places.allowed[place] = in_stock & hidden
    _fill(state, places, hidden)
    used = 0
    for seat in range(seat_count(state)):
        for _ in range(state.hand_sizes[seat] - count(state.hands[seat])):
            state.hands[seat] |= only(places.card[used])
            used += 1
    for place in range(used, count(hidden)):
        state.deck[state.top + place - used] = places.card[place]
    state.seed = next_word(state)
