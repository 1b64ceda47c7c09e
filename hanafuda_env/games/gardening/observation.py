"""Gardening's observation, version 0. A released layout never changes."""

from hanafuda_env.core.layouts import Layout, Piles, cards, choice, number, of_opponent, order, switch
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import CARDS, has, write_choice, write_plane
from hanafuda_env.engine.jit import Array, CompiledRules, State, inlined
from hanafuda_env.engine.state import seat_after, seat_count
from hanafuda_env.games.common.critic_observation import ORDER_SCALE, hidden_fields, write_hidden, write_order
from hanafuda_env.games.gardening import state as g
from hanafuda_env.games.gardening.hidden import phase_for
from hanafuda_env.games.gardening.knowledge import COMMON, could_hold, mind_of, out_of_sight
from hanafuda_env.games.gardening.state import STATE

# Powers of two, so that every number is exact in float32 and can be read back.
HAND_SCALE, STOCK_SCALE, TURN_SCALE, ROUND_SCALE = 8, 32, 256, 8

_TABLE = Layout(
    cards("hand", "the seat's hand"),
    cards("unseen", "the unknown cards of the other hands and the stock"),
    cards("stocked", "those of them that can only be in the stock"),
    order("buried", ORDER_SCALE, "each known stock card's place from the bottom, from 1"),
    cards("chosen", "the cards that the seat has picked for its planting"),
    cards("spent", "the cards whose effect has worked in this turn"),
    choice("phase", g.PHASES, "the phase"),
    number("stock_size", STOCK_SCALE, "cards in the stock", high=CARDS),
    number("turns_left", TURN_SCALE, "turns until the game is cut off"),
    number("rounds_left", ROUND_SCALE, "rounds after this one"),
)
_SEAT = Layout(
    cards("garden", "its garden"),
    cards("shelf", "its shelf"),
    cards("known", "its hand cards that the seat knows; of the seat's own, those that all know"),
    switch("to_move", "it is to move"),
    switch("open", "its hand is open"),
    switch("visited", "the butterflies are at its hand"),
    number("hand_size", HAND_SCALE, "cards in its hand", high=g.LARGEST_HAND),
    number("score", ROUND_SCALE, "the rounds that it has won"),
)
AT, OF_SEAT, FIRST_SEAT, SEAT_SIZE = _TABLE.starts(), _SEAT.starts(), _TABLE.size, _SEAT.size


def layouts(players: int) -> tuple[Layout, Layout]:
    opponents = [one for steps in range(1, players) for one in of_opponent(steps, *_SEAT.fields)]
    seen = *_TABLE.fields, *_SEAT.fields, *opponents
    return Layout(*seen), Layout(*seen, *hidden_fields(players))


def piles(players: int) -> Piles:
    gardens, shelves = (
        tuple(f"opponent_{n}_{zone}" for n in range(1, players)) for zone in ("garden", "shelf")
    )
    return Piles(("hand", "garden"), gardens, ("shelf", *shelves))


@inlined
def write_seat(state: State, seat: int, mind: int, out: Array, start: int) -> None:
    write_plane(state.gardens[seat], out, start + OF_SEAT.garden)
    write_plane(state.shelves[seat], out, start + OF_SEAT.shelf)
    write_plane(state.known[mind, seat], out, start + OF_SEAT.known)
    out[start + OF_SEAT.to_move] = state.player == seat
    out[start + OF_SEAT.open] = has(state.opened, seat)
    out[start + OF_SEAT.visited] = state.visited == seat
    out[start + OF_SEAT.hand_size] = state.hand_sizes[seat] / HAND_SCALE
    out[start + OF_SEAT.score] = state.scores[seat] / ROUND_SCALE


@interface.supplies(interface.observe, STATE)
def observe(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    mind, unseen, in_hands = mind_of(state, seat), out_of_sight(state, seat), 0
    for steps in range(seat_count(state)):
        other = seat_after(state, seat, steps)
        write_seat(state, other, mind if steps else COMMON, out, FIRST_SEAT + steps * SEAT_SIZE)
        in_hands |= could_hold(state, mind, other) if steps else 0
    write_plane(state.hands[seat], out, AT.hand)
    write_plane(unseen, out, AT.unseen)
    write_plane(unseen & ~in_hands, out, AT.stocked)
    write_order(state, state.buried, out, AT.buried)
    write_plane(state.chosen * (seat == state.player), out, AT.chosen)
    write_plane(state.spent, out, AT.spent)
    write_choice(out, AT.phase, len(g.PHASES), phase_for(state, seat))
    out[AT.stock_size] = (CARDS - state.top) / STOCK_SCALE
    out[AT.turns_left] = (rules.max_turns - state.turn) / TURN_SCALE
    out[AT.rounds_left] = (state.rounds - state.round - 1) / ROUND_SCALE


@interface.supplies(interface.observe_hidden, STATE)
def observe_hidden(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    write_hidden(state, seat, out)
