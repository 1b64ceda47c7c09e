"""Blumenkönig's observation, version 0. A released layout never changes."""

from hanafuda_env.core.layouts import Layout, Piles, cards, choice, number, of_opponent, switch
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import CARDS, write_choice, write_plane
from hanafuda_env.engine.jit import Array, CompiledRules, State, inlined
from hanafuda_env.engine.state import pending_cards, seat_after, seat_count, unseen
from hanafuda_env.games.blumenkoenig import state as b
from hanafuda_env.games.blumenkoenig.state import STATE
from hanafuda_env.games.common.critic_observation import hidden_fields, write_hidden

# Powers of two, so that every number is exact in float32 and can be read back.
HAND_SCALE, STOCK_SCALE, ROUND_SCALE, POINTS_SCALE, SCORE_SCALE = 8, 32, 8, 128, 512

_TABLE = Layout(
    cards("hand", "the seat's hand"),
    cards("field", "the field"),
    cards("unseen", "the other hands and the stock, together"),
    cards("pending", "the played card that waits for a pick"),
    choice("phase", b.PHASES, "the phase"),
    number("stock_size", STOCK_SCALE, "cards in the stock"),
    number("round", ROUND_SCALE, "the round, from 0"),
    number("rounds_left", ROUND_SCALE, "rounds after this one"),
    number("score", SCORE_SCALE, "the seat's score"),
)
_SEAT = Layout(
    cards("captures", "its captures"),
    switch("to_move", "it is to move"),
    switch("dealer", "it led this round"),
    number("hand_size", HAND_SCALE, "cards in its hand"),
    number("points", POINTS_SCALE, "what its captures score, bonuses included"),
)
_OPPONENT = Layout(*_SEAT.fields, number("ahead", POINTS_SCALE, "its score less the seat's", signed=True))
AT, OF_SEAT = _TABLE.starts(), _OPPONENT.starts()
FIRST_SEAT, FIRST_OPPONENT, OPPONENT_SIZE = _TABLE.size, _TABLE.size + _SEAT.size, _OPPONENT.size


def layouts(players: int) -> tuple[Layout, Layout]:
    opponents = [one for steps in range(1, players) for one in of_opponent(steps, *_OPPONENT.fields)]
    seen = *_TABLE.fields, *_SEAT.fields, *opponents
    stock = CARDS - players * b.hand_size(players) - b.FIELD_SIZE
    highs = {"hand_size": b.hand_size(players), "stock_size": stock, "stock": stock}
    return Layout(*seen).with_highs(**highs), Layout(*seen, *hidden_fields(players)).with_highs(**highs)


def piles(players: int) -> Piles:
    return Piles(
        ("captures",), tuple(f"opponent_{steps}_captures" for steps in range(1, players)), ("field",)
    )


@inlined
def write_seat(state: State, seat: int, out: Array, start: int) -> None:
    write_plane(state.captures[seat], out, start + OF_SEAT.captures)
    out[start + OF_SEAT.to_move] = state.player == seat
    out[start + OF_SEAT.dealer] = state.dealer == seat
    out[start + OF_SEAT.hand_size] = state.hand_sizes[seat] / HAND_SCALE
    out[start + OF_SEAT.points] = state.points[seat] / POINTS_SCALE


@interface.supplies(interface.observe, STATE)
def observe(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    write_plane(state.hands[seat], out, AT.hand)
    write_plane(state.field, out, AT.field)
    write_plane(unseen(state, seat), out, AT.unseen)
    write_plane(pending_cards(state), out, AT.pending)
    write_choice(out, AT.phase, len(b.PHASES), state.phase)
    out[AT.stock_size] = (CARDS - state.top) / STOCK_SCALE
    out[AT.round] = state.round / ROUND_SCALE
    out[AT.rounds_left] = (state.rounds - state.round - 1) / ROUND_SCALE
    out[AT.score] = state.scores[seat] / SCORE_SCALE
    write_seat(state, seat, out, FIRST_SEAT)
    for steps in range(1, seat_count(state)):
        other, start = seat_after(state, seat, steps), FIRST_OPPONENT + (steps - 1) * OPPONENT_SIZE
        write_seat(state, other, out, start)
        out[start + OF_SEAT.ahead] = (state.scores[other] - state.scores[seat]) / POINTS_SCALE


@interface.supplies(interface.observe_hidden, STATE)
def observe_hidden(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    write_hidden(state, seat, out)
