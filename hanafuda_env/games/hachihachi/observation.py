"""Hachi-hachi's observation, version 0. A released layout never changes."""

from hanafuda_env.core.layouts import Layout, cards, choice, number, switch
from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import first, write_choice, write_plane
from hanafuda_env.engine.jit import Array, CompiledRules, State
from hanafuda_env.engine.state import seat_after
from hanafuda_env.games.common.critic_observation import write_hidden
from hanafuda_env.games.fishing import observation as shared
from hanafuda_env.games.hachihachi import state as h
from hanafuda_env.games.hachihachi.state import STATE
from hanafuda_env.games.hachihachi.teyaku import teyaku_kan

COUNT_SCALE, KAN_SCALE, POINTS_SCALE, SCORE_SCALE = 4, 8, 128, 1024
GROUP_B = ("none", *h.TEYAKU[h.RED :])

_OWN = Layout(
    cards("triplets", "the months in which a declared triplet can dive"),
    choice("phase", h.PHASES, "the phase"),
    number("multiplier", COUNT_SCALE, "the field's multiplier"),
    number("grand_carried", COUNT_SCALE, "grand fields left for later rounds"),
    number("large_carried", COUNT_SCALE, "large fields left for later rounds"),
)
_BY_SEAT = Layout(
    cards("shown", "the cards of its hand that it has shown"),
    choice("chaff_teyaku", GROUP_B, "its teyaku of group B"),
    number("teyaku", KAN_SCALE, "its teyaku, in kan"),
    number("dekiyaku", KAN_SCALE, "its dekiyaku, in kan"),
    number("sages", COUNT_SCALE, "its sage calls"),
    switch("first_sage", "it was the first to call"),
)
AT, OF_SEAT, OWN_SIZE, SEAT_SIZE = _OWN.starts(), _BY_SEAT.starts(), _OWN.size, _BY_SEAT.size


def layouts(players: int) -> tuple[Layout, Layout]:
    return shared.layouts(
        players,
        (h.HAND_SIZE, h.FIELD_SIZE),
        number("points", POINTS_SCALE, "its card points"),
        SCORE_SCALE,
        _OWN,
        _BY_SEAT,
    )


@interface.supplies(interface.observe, STATE)
def observe(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    start = shared.write_shared(state, seat, POINTS_SCALE, SCORE_SCALE, out)
    write_plane(state.triplets[0] | state.triplets[1] | state.triplets[2], out, start + AT.triplets)
    write_choice(out, start + AT.phase, len(h.PHASES), state.phase)
    out[start + AT.multiplier] = state.multiplier / COUNT_SCALE
    out[start + AT.grand_carried] = state.carried[0] / COUNT_SCALE
    out[start + AT.large_carried] = state.carried[1] / COUNT_SCALE
    for steps in range(h.SEATS):
        other, at = seat_after(state, seat, steps), start + OWN_SIZE + steps * SEAT_SIZE
        write_plane(state.hands[other] & state.shown, out, at + OF_SEAT.shown)
        chaffy = state.teyaku[other] >> h.RED
        write_choice(out, at + OF_SEAT.chaff_teyaku, len(GROUP_B), first(chaffy) + 1 if chaffy else 0)
        out[at + OF_SEAT.teyaku] = teyaku_kan(rules, state.teyaku[other]) / KAN_SCALE
        out[at + OF_SEAT.dekiyaku] = state.dekiyaku[other] / KAN_SCALE
        out[at + OF_SEAT.sages] = state.sages[other] / COUNT_SCALE
        out[at + OF_SEAT.first_sage] = state.first_sage == other


@interface.supplies(interface.observe_hidden, STATE)
def observe_hidden(state: State, rules: CompiledRules, seat: int, out: Array) -> None:
    write_hidden(state, seat, out)
