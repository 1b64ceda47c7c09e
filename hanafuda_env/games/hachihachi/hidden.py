"""What a Hachi-hachi seat cannot see: making up worlds that fit, weighing them, and hashing them."""

from typing import Any

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import count, has, only
from hanafuda_env.engine.jit import CompiledRules, State, compiled
from hanafuda_env.engine.rng import next_word, pick
from hanafuda_env.engine.state import MAX_WORLDS, deal_unseen, unseen
from hanafuda_env.games.fishing.hidden import HOLDS_A_MATCH, dealt_hand, fits_misses, key_of
from hanafuda_env.games.hachihachi import state as h
from hanafuda_env.games.hachihachi.state import STATE
from hanafuda_env.games.hachihachi.teyaku import teyaku_of


@interface.supplies(interface.plausibility, STATE)
def plausibility(state: State, seat: int) -> float:
    return fits_misses(state, seat, HOLDS_A_MATCH)


@compiled
def draw_world(state: State, viewer: int) -> None:
    """A teyaku of group B names the kind of its hand's hidden cards, so those are drawn from that kind."""
    shown = state.shown
    for seat in range(h.SEATS):
        state.hands[seat] &= -1 if seat == viewer else shown
    for seat in range(h.SEATS):
        teyaku = state.teyaku[seat]
        if seat != viewer and teyaku >= only(h.RED):
            kind = (
                h.LIGHTS
                if has(teyaku, h.ONE_LIGHT)
                else h.ANIMALS
                if has(teyaku, h.ONE_ANIMAL)
                else h.RIBBONS
            )
            for _ in range(state.hand_sizes[seat] - count(state.hands[seat])):
                card = only(pick(next_word(state), unseen(state, viewer) & kind))
                state.hands[seat] |= card
                state.shown |= card
    deal_unseen(state, viewer)
    state.shown = shown


@compiled
def fits_teyaku(state: State) -> bool:
    """A position that was set up in mid-round does not know what was dealt."""
    for seat in range(h.SEATS):
        dealt = dealt_hand(state, seat)
        if count(dealt) == h.HAND_SIZE and teyaku_of(dealt) != (state.teyaku[seat], dealt & state.shown):
            return False
    return True


@interface.supplies(interface.resample, STATE)
def resample(state: State, rules: CompiledRules, seat: int) -> None:
    """Drawing until a world fits is uniform among those that do."""
    for _ in range(MAX_WORLDS):
        draw_world(state, seat)
        if fits_teyaku(state):
            return


@interface.supplies(interface.position_key, STATE)
def position_key(state: State, hands: int) -> Any:
    return key_of(state, hands, state.sages[0] | state.sages[1] << 8 | state.sages[2] << 16)
