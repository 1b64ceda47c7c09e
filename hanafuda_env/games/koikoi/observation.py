"""Koi-Koi's observation, version 0. A released layout never changes."""

from hanafuda_env.core.layouts import Layout, cards, choice, number, order, switch
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import CARDS, MONTHS, only, write_choice, write_plane
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled
from hanafuda_env.engine.state import card_at, pending_cards, unseen
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.scoring import round_month, seat_stop_points
from hanafuda_env.games.koikoi.state import STATE, opponent

# Powers of two, so that every number is exact in float32 and can be read back.
CALLS_SCALE, TURN_SCALE, ROUND_SCALE, SCORE_SCALE, YAKU_SCALE, ORDER_SCALE = 4, 16, 8, 32, 16, 32

OBSERVATION = Layout(
    cards("hand", "the seat's hand"),
    cards("field", "the field"),
    cards("captures", "the seat's captures"),
    cards("opponent_captures", "the opponent's captures"),
    cards("unseen", "the opponent's hand and the stock, together"),
    cards("pending", "the card that waits for a pick"),
    choice("phase", k.PHASES, "the phase"),
    switch("to_move", "the seat is to move"),
    switch("dealer", "the seat dealt this round"),
    number("calls", CALLS_SCALE, "the seat's koi-koi calls in this round", high=k.HAND_SIZE),
    number("opponent_calls", CALLS_SCALE, "the opponent's calls", high=k.HAND_SIZE),
    number("turn", TURN_SCALE, "turns finished in this round, by both seats", high=k.TURNS),
    number("round", ROUND_SCALE, "the round, from 0"),
    number("rounds_left", ROUND_SCALE, "rounds after this one"),
    number("score", SCORE_SCALE, "the seat's score", signed=True),
    number("opponent_score", SCORE_SCALE, "the opponent's score", signed=True),
    number("lead", SCORE_SCALE, "the first less the second", signed=True),
    number("yaku", YAKU_SCALE, "the seat's yaku total as of its last finished turn or call"),
    number("opponent_yaku", YAKU_SCALE, "the same for the opponent"),
    number("stop_points", SCORE_SCALE, "what a stop with that total scores for the seat; 0 with none"),
    number("opponent_stop_points", SCORE_SCALE, "the same for the opponent"),
    number(
        "lead_after_stop",
        SCORE_SCALE,
        "the lead after that stop by the seat; the lead itself once over",
        signed=True,
    ),
    number("lead_after_opponent_stop", SCORE_SCALE, "the lead after that stop by the opponent", signed=True),
    choice("month", tuple(range(1, MONTHS + 1)), "the round's month"),
)
FULL_STOCK = CARDS - 2 * k.HAND_SIZE - k.FIELD_SIZE
WITH_HIDDEN = Layout(
    *OBSERVATION.fields,
    cards("opponent_hand", "the opponent's hand"),
    order("stock", ORDER_SCALE, "each stock card's place from the bottom, from 1"),
    cards("draws", "the stock cards that the seat turns if the round is played out"),
    cards("opponent_draws", "the same for the opponent"),
).with_highs(stock=FULL_STOCK)
AT = WITH_HIDDEN.starts()


@compiled
def stop_worth(state: State, rules: CompiledRules, seat: int) -> int:
    total = state.totals[seat]
    return seat_stop_points(state, rules, seat, total, None) if total else 0


@interface.supplies(interface.observe, STATE)
def observe(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    other = opponent(seat)
    write_plane(state.hands[seat], out, AT.hand)
    write_plane(state.field, out, AT.field)
    write_plane(state.captures[seat], out, AT.captures)
    write_plane(state.captures[other], out, AT.opponent_captures)
    write_plane(unseen(state, seat), out, AT.unseen)
    write_plane(pending_cards(state), out, AT.pending)
    write_choice(out, AT.phase, len(k.PHASES), state.phase)
    out[AT.to_move] = state.player == seat
    out[AT.dealer] = state.dealer == seat
    out[AT.calls] = state.calls[seat] / CALLS_SCALE
    out[AT.opponent_calls] = state.calls[other] / CALLS_SCALE
    out[AT.turn] = state.turn / TURN_SCALE
    out[AT.round] = state.round / ROUND_SCALE
    out[AT.rounds_left] = (state.rounds - state.round - 1) / ROUND_SCALE
    out[AT.score] = state.scores[seat] / SCORE_SCALE
    out[AT.opponent_score] = state.scores[other] / SCORE_SCALE
    lead = state.scores[seat] - state.scores[other]
    out[AT.lead] = lead / SCORE_SCALE
    out[AT.yaku] = state.totals[seat] / YAKU_SCALE
    out[AT.opponent_yaku] = state.totals[other] / YAKU_SCALE
    own_stop, other_stop = stop_worth(state, rules, seat), stop_worth(state, rules, other)
    out[AT.stop_points] = own_stop / SCORE_SCALE
    out[AT.opponent_stop_points] = other_stop / SCORE_SCALE
    swing = 0 if state.phase == k.OVER else 1 + rules.loser_pays
    out[AT.lead_after_stop] = (lead + swing * own_stop) / SCORE_SCALE
    out[AT.lead_after_opponent_stop] = (lead - swing * other_stop) / SCORE_SCALE
    write_choice(out, AT.month, MONTHS, round_month(state))


@interface.supplies(interface.observe_hidden, STATE)
def observe_hidden(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    write_plane(state.hands[opponent(seat)], out, AT.opponent_hand)
    write_plane(0, out, AT.stock)
    own = others = 0
    dealt = 2 * rules.hand_size + rules.field_size
    # A small deal can leave more than FULL_STOCK cards. Those beyond are never turned, and all count as 1.
    bottom = min(rules.deck_size, dealt + FULL_STOCK)
    for place in range(state.top, rules.deck_size):
        card = card_at(state, place)
        out[AT.stock + card] = max(bottom - place, 1) / ORDER_SCALE
        turn = place - dealt
        if turn < 2 * rules.hand_size:
            if (state.dealer + turn) % 2 == seat:
                own |= only(card)
            else:
                others |= only(card)
    write_plane(own, out, AT.draws)
    write_plane(others, out, AT.opponent_draws)
