"""How these games' observations begin, in version 0. A released layout never changes."""

from hanafuda_env.core.layouts import Field, Layout, Piles, cards, number, of_opponent, switch
from hanafuda_env.engine.bits import CARDS, write_plane
from hanafuda_env.engine.jit import Array, State, inlined
from hanafuda_env.engine.state import pending_cards, seat_after, seat_count, side_of, unseen
from hanafuda_env.games.common.critic_observation import hidden_fields
from hanafuda_env.games.fishing.matching import pile_of

# Powers of two, so that every number is exact in float32 and can be read back.
HAND_SCALE, STOCK_SCALE, ROUND_SCALE = 8, 32, 8

_ROUND = Layout(
    cards("hand", "the seat's hand"),
    cards("field", "the field"),
    cards("unseen", "the stock and the other hands, less what was shown"),
    cards("pending", "the card that waits for a choice"),
    number("stock_size", STOCK_SCALE, "cards in the stock"),
    number("turn", STOCK_SCALE, "turns finished in this round"),
    number("round", ROUND_SCALE, "the round, from 0"),
    number("rounds_left", ROUND_SCALE, "rounds after this one"),
)


def _seat(points: Field, score: Field) -> Layout:
    return Layout(
        cards("captures", "its captures"),
        cards("left", "what it left on the field at its last play"),
        switch("to_move", "it is to move"),
        switch("dealer", "it dealt this round"),
        number("hand_size", HAND_SCALE, "cards in its hand"),
        points,
        score,
    )


_ANY_SEAT = _seat(switch("points", ""), switch("score", ""))
AT, OF_SEAT, FIRST_SEAT, SEAT_SIZE = _ROUND.starts(), _ANY_SEAT.starts(), _ROUND.size, _ANY_SEAT.size


def layouts(
    players: int, deal_sizes: tuple[int, int], points: Field, score_scale: int, own: Layout, by_seat: Layout
) -> tuple[Layout, Layout]:
    """The shared fields, then the game's `own`, then its fields `by_seat`. The second is the critic's."""
    seat = _seat(points, number("score", score_scale, "its score", signed=True))
    other = _seat(points, number("ahead", score_scale, "its score less the seat's", signed=True))

    def of_all(first: Layout, others: Layout) -> list[Field]:
        return [
            *first.fields,
            *(one for steps in range(1, players) for one in of_opponent(steps, *others.fields)),
        ]

    seen = *_ROUND.fields, *of_all(seat, other), *own.fields, *of_all(by_seat, by_seat)
    hand, field = deal_sizes
    stock = CARDS - players * hand - field  # each turn takes one of them
    highs = {"hand_size": hand, "turn": stock, "stock_size": stock, "stock": stock}
    return Layout(*seen).with_highs(**highs), Layout(*seen, *hidden_fields(players)).with_highs(**highs)


def piles(players: int) -> Piles:
    others = tuple(f"opponent_{steps}_captures" for steps in range(1, players))
    return Piles(("captures",), others, ("field",))


@inlined
def write_shared(state: State, seat: int, points_scale: int, score_scale: int, out: Array) -> int:
    """Returns where the game's own fields begin. A partner's captures count as the seat's, not as its own."""
    write_plane(state.hands[seat], out, AT.hand)
    write_plane(state.field, out, AT.field)
    write_plane(unseen(state, seat), out, AT.unseen)
    write_plane(pending_cards(state), out, AT.pending)
    out[AT.stock_size] = (CARDS - state.top) / STOCK_SCALE
    out[AT.turn] = state.turn / STOCK_SCALE
    out[AT.round] = state.round / ROUND_SCALE
    out[AT.rounds_left] = (state.rounds - state.round - 1) / ROUND_SCALE
    for steps in range(seat_count(state)):
        other, start = seat_after(state, seat, steps), FIRST_SEAT + steps * SEAT_SIZE
        pile = state.captures[other] * (side_of(state, other) != side_of(state, seat))
        write_plane(pile if steps else pile_of(state, seat), out, start + OF_SEAT.captures)
        write_plane(state.left[other], out, start + OF_SEAT.left)
        out[start + OF_SEAT.to_move] = state.player == other
        out[start + OF_SEAT.dealer] = state.dealer == other
        out[start + OF_SEAT.hand_size] = state.hand_sizes[other] / HAND_SCALE
        out[start + OF_SEAT.points] = state.points[other] / points_scale
        out[start + OF_SEAT.score] = (state.scores[other] - state.scores[seat] * (steps > 0)) / score_scale
    return FIRST_SEAT + state.players * SEAT_SIZE
