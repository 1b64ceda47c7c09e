"""What a Sakura seat cannot see: making up worlds that fit, weighing them, and hashing them."""

from typing import Any

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import with_month_mates
from hanafuda_env.engine.jit import CompiledRules, State, compiled
from hanafuda_env.engine.state import MAX_WORLDS, deal_unseen, seat_count
from hanafuda_env.games.fishing.hidden import HOLDS_A_MATCH, dealt_hand, fits_misses, key_of
from hanafuda_env.games.sakura.state import STATE


@interface.supplies(interface.plausibility, STATE)
def plausibility(state: State, seat: int) -> float:
    return fits_misses(state, seat, HOLDS_A_MATCH)


@compiled
def hides_hiki(state: State) -> bool:
    """Whether a hand would have blocked the gaji, or made an automatic hiki, when it did not."""
    for seat in range(seat_count(state)):
        denied = state.denied[seat]
        if denied & ~with_month_mates(denied & ~dealt_hand(state, seat)):
            return True
    return False


@interface.supplies(interface.resample, STATE)
def resample(state: State, rules: CompiledRules, seat: int) -> None:
    """Drawing until a world fits is uniform among those that do."""
    for _ in range(MAX_WORLDS):
        deal_unseen(state, seat)
        if not hides_hiki(state):
            return


@interface.supplies(interface.position_key, STATE)
def position_key(state: State, hands: int) -> Any:
    return key_of(state, hands, state.claim)
