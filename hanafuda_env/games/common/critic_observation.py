"""The end of a critic's tensor, for any number of seats: the other hands, and the stock's order."""

from hanafuda_env.core.layouts import Field, cards, of_opponent, order
from hanafuda_env.engine.bits import CARDS, write_plane
from hanafuda_env.engine.jit import Array, State, compiled
from hanafuda_env.engine.state import card_at, seat_after, seat_count

ORDER_SCALE = 32


def hidden_fields(players: int) -> list[Field]:
    hands = [one for steps in range(1, players) for one in of_opponent(steps, cards("hand", "its hand"))]
    return [*hands, order("stock", ORDER_SCALE, "each stock card's place from the bottom, from 1")]


@compiled
def write_order(state: State, how_many: int, out: Array, start: int) -> None:
    """The places of the stock's lowest cards."""
    write_plane(0, out, start)
    for place in range(CARDS - how_many, CARDS):
        out[start + card_at(state, place)] = (CARDS - place) / ORDER_SCALE


@compiled
def write_hidden(state: State, seat: int, out: Array) -> None:
    start = len(out) - CARDS * state.players
    for steps in range(1, seat_count(state)):
        write_plane(state.hands[seat_after(state, seat, steps)], out, start + CARDS * (steps - 1))
    write_order(state, CARDS - state.top, out, len(out) - CARDS)
