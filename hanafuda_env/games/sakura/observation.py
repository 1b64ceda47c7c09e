"""Sakura's observation, version 0. A released layout never changes."""

from hanafuda_env.core.layouts import Layout, cards, choice, number, switch
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import write_choice, write_plane
from hanafuda_env.engine.jit import Array, CompiledRules, State
from hanafuda_env.engine.state import seat_after, seat_count, side_of
from hanafuda_env.games.common.critic_observation import write_hidden
from hanafuda_env.games.fishing import observation as shared
from hanafuda_env.games.sakura import state as s
from hanafuda_env.games.sakura.state import STATE

POINTS_SCALE, SCORE_SCALE = 64, 128

_OWN = Layout(cards("claim", "all four cards of the claimed month"), choice("phase", s.PHASES, "the phase"))
_BY_SEAT = Layout(switch("claims", "it made the claim"), switch("own_side", "it plays for the seat's side"))
AT, OF_SEAT, OWN_SIZE, SEAT_SIZE = _OWN.starts(), _BY_SEAT.starts(), _OWN.size, _BY_SEAT.size


def layouts(players: int) -> tuple[Layout, Layout]:
    points = number("points", POINTS_SCALE, "its side's card points")
    return shared.layouts(players, s.deal_sizes(players), points, SCORE_SCALE, _OWN, _BY_SEAT)


@interface.supplies(interface.observe, STATE)
def observe(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    start = shared.write_shared(state, seat, POINTS_SCALE, SCORE_SCALE, out)
    write_plane(state.claim, out, start + AT.claim)
    write_choice(out, start + AT.phase, len(s.PHASES), state.phase)
    for steps in range(seat_count(state)):
        other, at = seat_after(state, seat, steps), start + OWN_SIZE + steps * SEAT_SIZE
        out[at + OF_SEAT.claims] = state.claimant == other
        out[at + OF_SEAT.own_side] = side_of(state, other) == side_of(state, seat)


@interface.supplies(interface.observe_hidden, STATE)
def observe_hidden(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    write_hidden(state, seat, out)
