"""Go-Stop's observation, version 0. A released layout never changes."""

from hanafuda_env.core.layouts import Layout, cards, choice, number
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import only, write_choice, write_plane
from hanafuda_env.engine.jit import Array, CompiledRules, State
from hanafuda_env.engine.state import NO_CARD, seat_after, seat_count
from hanafuda_env.games.common.critic_observation import write_hidden
from hanafuda_env.games.fishing import observation as shared
from hanafuda_env.games.gostop import state as g
from hanafuda_env.games.gostop.state import STATE

COUNT_SCALE, POINTS_SCALE, SCORE_SCALE = 4, 8, 128

_OWN = Layout(
    cards("flipped", "the turned card, which is in `field` while the played one picks"),
    cards("own_stacks", "field cards of the seat's own ppeoks"),
    choice("phase", g.PHASES, "the phase"),
    number("carry", COUNT_SCALE, "the multiplier from nagari"),
    number("steals", COUNT_SCALE, "steals earned so far in this turn"),
)
_BY_SEAT = Layout(
    cards("shown", "the cards of its hand that it has shown"),
    number("empty_turns", COUNT_SCALE, "its unspent empty turns"),
    number("doublings", COUNT_SCALE, "its shakes and bombs"),
    number("ppeoks", COUNT_SCALE, "its ppeoks"),
    number("goes", COUNT_SCALE, "its goes"),
    number("go_turn", shared.STOCK_SCALE, "the turn of its go that counts for go-bak; else 0"),
    number("needs", POINTS_SCALE, "the card score at which it next qualifies"),
)
AT, OF_SEAT, OWN_SIZE, SEAT_SIZE = _OWN.starts(), _BY_SEAT.starts(), _OWN.size, _BY_SEAT.size


def layouts(players: int) -> tuple[Layout, Layout]:
    return shared.layouts(
        players,
        g.deal_sizes(players),
        number("points", POINTS_SCALE, "its card score"),
        SCORE_SCALE,
        _OWN,
        _BY_SEAT,
    )


@interface.supplies(interface.observe, STATE)
def observe(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    start = shared.write_shared(state, seat, POINTS_SCALE, SCORE_SCALE, out)
    write_plane(0 if state.flipped == NO_CARD else only(state.flipped), out, start + AT.flipped)
    write_plane(state.stacks[seat], out, start + AT.own_stacks)
    write_choice(out, start + AT.phase, len(g.PHASES), state.phase)
    out[start + AT.carry] = state.carry / COUNT_SCALE
    out[start + AT.steals] = state.steals / COUNT_SCALE
    for steps in range(seat_count(state)):
        other, at = seat_after(state, seat, steps), start + OWN_SIZE + steps * SEAT_SIZE
        write_plane(state.hands[other] & state.shown, out, at + OF_SEAT.shown)
        out[at + OF_SEAT.empty_turns] = state.empty_turns[other] / COUNT_SCALE
        out[at + OF_SEAT.doublings] = state.doublings[other] / COUNT_SCALE
        out[at + OF_SEAT.ppeoks] = state.ppeoks[other] / COUNT_SCALE
        out[at + OF_SEAT.goes] = state.goes[other] / COUNT_SCALE
        out[at + OF_SEAT.go_turn] = state.go_turns[other] / shared.STOCK_SCALE
        out[at + OF_SEAT.needs] = state.needs[other] / POINTS_SCALE


@interface.supplies(interface.observe_hidden, STATE)
def observe_hidden(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    write_hidden(state, seat, out)
