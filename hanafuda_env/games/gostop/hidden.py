"""What a Go-Stop seat cannot see: making up worlds that fit, weighing them, and hashing them."""

from typing import Any

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import has_whole_month, months_with
from hanafuda_env.engine.jit import CompiledRules, State, compiled
from hanafuda_env.engine.state import MAX_WORLDS, deal_unseen, seat_after, seat_count
from hanafuda_env.games.fishing.hidden import HOLDS_A_MATCH, dealt_hand, fits_misses, key_of
from hanafuda_env.games.gostop.state import STATE


@interface.supplies(interface.plausibility, STATE)
def plausibility(state: State, seat: int) -> float:
    return fits_misses(state, seat, HOLDS_A_MATCH)


@compiled
def hides_chongtong(state: State, viewer: int) -> bool:
    """Seats after the one that showed a chongtong were never asked."""
    for steps in range(seat_count(state)):
        seat = seat_after(state, state.dealer, steps)
        if seat != viewer and months_with(dealt_hand(state, seat), 4) & ~state.shown:
            return True
        if has_whole_month(state.hands[seat] & state.shown):
            break
    return False


@interface.supplies(interface.resample, STATE)
def resample(state: State, rules: CompiledRules, seat: int) -> None:
    """Drawing until a world fits is uniform among those that do."""
    for _ in range(MAX_WORLDS):
        deal_unseen(state, seat)
        if not hides_chongtong(state, seat):
            return


@interface.supplies(interface.position_key, STATE)
def position_key(state: State, hands: int) -> Any:
    own = state.shown + state.shaken + ((state.flipped + 1) << 49)
    for seat in range(seat_count(state)):
        own = own * 1021 + (state.goes[seat] | state.doublings[seat] << 4 | state.empty_turns[seat] << 7)
    return key_of(state, hands, own)
