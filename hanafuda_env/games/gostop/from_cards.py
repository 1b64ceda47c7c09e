"""A Go-Stop position from its cards."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import to_bits
from hanafuda_env.core.from_cards import StatedPosition, named, read_zones, zones_by_seat
from hanafuda_env.engine.bits import has_whole_month
from hanafuda_env.engine.state import NO_CARD
from hanafuda_env.games.fishing import from_cards as shared
from hanafuda_env.games.gostop import state as g
from hanafuda_env.games.gostop.scoring import appraise_captures
from hanafuda_env.support.errors import HanafudaError, whole

if TYPE_CHECKING:
    from hanafuda_env.core.setup import Setup

_CARDS_OUT = {"play": 0, "pick_stock": 2, "decide": 2}  # the played card's pick has a second card waiting
_PARTS = "hand_sizes", "goes", "needs", "doublings", "ppeoks", "stacks", "shown", "callers", "steals", "carry"


def _write_stacks(setup: "Setup", stated: StatedPosition, stacks: Any, states: NDArray[np.void]) -> None:
    for seat, cards in enumerate(read_zones(zones_by_seat("stacks", stacks, setup.players))):
        months = {one // 4 for one in cards}
        if not set(cards) <= set(stated.field) or len(cards) != 3 * len(months):
            raise HanafudaError(f"A stack is three field cards of a month, not {named(cards)}.")
        states["stacks"][0, seat] = to_bits(cards)


def _write_shown(setup: "Setup", stated: StatedPosition, shown: Any, states: NDArray[np.void]) -> None:
    for seat, cards in enumerate(read_zones(zones_by_seat("shown", shown, setup.players))):
        fits = (
            set(cards) <= set(stated.hand) if seat == stated.seat else stated.placed_cards.isdisjoint(cards)
        )
        if not fits or len(cards) > states["hand_sizes"][0, seat] or has_whole_month(to_bits(cards)):
            raise HanafudaError(f"Seat {seat} cannot have shaken {named(cards)} and still hold them.")
        states["hands"][0, seat] |= to_bits(cards)
        states["shown"] |= to_bits(cards)


def _write_callers(setup: "Setup", callers: Any, states: NDArray[np.void]) -> None:
    """Only the order of `go_turns` matters to the rules."""
    called = [seat for seat in range(setup.players) if states["goes"][0, seat]]
    if callers is None and (setup.players == 2 or len(called) < 2):
        callers = called
    order = [*map(setup.check_seat, callers)] if isinstance(callers, list | tuple) else []
    if sorted(order) != called:
        raise HanafudaError(f"Give callers: the seats {called} in the order of their goes, for go-bak.")
    states["go_turns"][0, order] = range(1, len(order) + 1)


def build_state(
    setup: "Setup",
    stated: StatedPosition,
    hand_sizes: Any = None,
    goes: Any = None,
    needs: Any = None,
    doublings: Any = None,
    ppeoks: Any = None,
    stacks: Any = None,
    shown: Any = None,
    callers: Any = None,
    steals: object = 0,
    carry: object = 1,
    **others: object,
) -> NDArray[np.void]:
    shared.refuse_others(others, *_PARTS)
    shared.check_pairs({"the captures hold": sum(stated.captures, ())})
    if has_whole_month(to_bits(stated.hand)):
        raise HanafudaError("A whole month in a hand ends the round at the deal.")
    if sum(stated.scores or ()):
        raise HanafudaError(f"Scores add up to 0, not {sum(stated.scores or ())}.")
    phase, seats = shared.phase_of(stated, _CARDS_OUT, ("pick_stock",)), setup.players
    states = shared.build_shared_state(
        setup, stated, phase, _CARDS_OUT[phase], g.turns_of(seats), hand_sizes, pays_mid_round=True
    )
    turns_left = shared.plays_left(setup, stated.seat, states["turn"].item(), _CARDS_OUT[phase])
    threshold = int(setup.compiled_rules["threshold"][0, seats])
    points = [appraise_captures(setup.compiled_rules, to_bits(pile))[0] for pile in stated.captures]
    counters = {
        "points": points,
        "empty_turns": turns_left - states["hand_sizes"][0, :seats],
        "goes": shared.numbers_by_seat(setup, "goes", goes, 0, states["turn"].item() // seats + 1),
        "doublings": shared.numbers_by_seat(setup, "doublings", doublings, 0, 5),
        "ppeoks": shared.numbers_by_seat(setup, "ppeoks", ppeoks, 0, g.WINNING_PPEOKS - 1),
        "needs": shared.numbers_by_seat(setup, "needs", needs, threshold, 10**6),
    }
    for name, values in counters.items():
        states[name][0, :seats] = values
    if needs is None and states["goes"].any():
        raise HanafudaError("With goes, give needs: by seat, the card score at which it next qualifies.")
    if phase == "decide" and (
        points[stated.seat] < states["needs"][0, stated.seat] or not turns_left[stated.seat]
    ):
        raise HanafudaError("Only a seat that qualifies and has a turn left decides between go and stop.")
    states["carry"], states["flipped"] = (
        whole("carry", carry, 1, setup.compiled_rules["carry_cap"].item()),
        NO_CARD,
    )
    states["steals"] = whole(f"steals in the phase {phase}", steals, 0, 4 * (phase == "pick_stock"))
    _write_stacks(setup, stated, stacks, states)
    _write_shown(setup, stated, shown, states)
    _write_callers(setup, callers, states)
    return states
