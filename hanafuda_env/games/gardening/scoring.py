"""How a Gardening round ends. A whole month in a garden wins it, for one point."""

from hanafuda_env.engine.jit import Log, State, compiled
from hanafuda_env.engine.log import emit
from hanafuda_env.engine.state import ROUND_OVER, seat_after
from hanafuda_env.games.gardening import state as g


@compiled
def end_round(state: State, ending: int, seat: int, cards: int, log: Log) -> None:
    state.phase, state.status, state.next_dealer = g.OVER, ROUND_OVER, seat_after(state, state.dealer, 1)
    emit(log, ending, seat, cards, 0, 0)


@compiled
def win_round(state: State, seat: int, month: int, log: Log) -> None:
    end_round(state, g.WON, seat, month, log)
    state.scores[seat] += 1
    emit(log, g.SCORED, seat, 0, 1, 0)
