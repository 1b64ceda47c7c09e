"""Drawing from the stock, as a turn begins or by the sake cup; and what the stock's last card sets off."""

from hanafuda_env.engine.bits import CARDS, has, has_whole_month, only
from hanafuda_env.engine.jit import Log, State, compiled
from hanafuda_env.engine.log import emit, emit_to, take_top_card
from hanafuda_env.engine.state import seat_count
from hanafuda_env.games.gardening import state as g
from hanafuda_env.games.gardening.knowledge import enter_from_stock, enter_openly
from hanafuda_env.games.gardening.planting import plant


@compiled
def let_the_bridge_grow(state: State, log: Log) -> None:
    bridge = g.CARDS_OF[g.BRIDGE]
    for keeper in range(seat_count(state)):
        for seat in range(seat_count(state)):
            if state.shelves[keeper] & bridge and has_whole_month(state.gardens[seat] | bridge):
                state.shelves[keeper] &= ~bridge
                plant(state, seat, bridge, g.FROM_SHELF, log)


@compiled
def draw(state: State, log: Log) -> None:
    seat = state.player
    in_the_open = has(state.opened, seat) or state.top + state.buried == CARDS
    card = take_top_card(state, log)
    state.buried = min(state.buried, CARDS - state.top)
    if in_the_open:
        enter_openly(state, seat, only(card))
        emit(log, g.DREW, seat, only(card), 0, 0)
    else:
        enter_from_stock(state, seat, card)
        emit_to(log, only(seat), g.DREW, seat, only(card), 0, 0)
        emit_to(log, ~only(seat), g.DREW, seat, 0, 0, 0)
    if state.top == CARDS:
        let_the_bridge_grow(state, log)
