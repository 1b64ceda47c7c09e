"""A position from its cards: what is the same for every state from `state.state_dtype`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK
from hanafuda_env.core.from_cards import StatedPosition, by_seat, named
from hanafuda_env.engine.bits import MONTHS
from hanafuda_env.support.errors import HanafudaError, unknown, whole

if TYPE_CHECKING:
    from hanafuda_env.core.setup import Setup

# The phases that can be stated, and how many of the turn's two cards have come out in each.
CARDS_OUT = {"play": 0, "pick_hand": 1, "pick_stock": 2}


def numbers_by_seat(setup: "Setup", what: str, given: Any, low: int, high: int) -> list[int]:
    if given is None:
        return [low] * setup.players
    return [whole(f"Each of {what}", one, low, high) for one in by_seat(what, given, setup.players)]


def refuse_others(others: Mapping[str, object], *known: str) -> None:
    if others:
        raise unknown("part of a position", min(others), known)


def check_pairs(piles: Mapping[str, tuple[int, ...]]) -> None:
    for month in range(MONTHS):
        for holder, pile in piles.items():
            if len(own := [one for one in pile if one // 4 == month]) % 2:
                raise HanafudaError(f"Cards are captured in pairs, but of their month {holder} {named(own)}.")


def phase_of(stated: StatedPosition, cards_out: Mapping[str, int], waiting: tuple[str, ...]) -> str:
    """`waiting` are the phases with a pending card; the first is the default for one."""
    phase = stated.phase or ("play" if stated.pending is None else waiting[0])
    if phase not in cards_out:
        raise HanafudaError(f"A position cannot be set up in the phase {phase}. Use a set deal.")
    if (phase in waiting) != (stated.pending is not None):
        raise HanafudaError(f"The phase {phase} has {'a' if phase in waiting else 'no'} pending card.")
    for month in range(MONTHS):
        lying = [one for one in stated.field if one // 4 == month]
        if len(lying) == 4:
            raise HanafudaError(f"No play leaves {named(lying)} together on the field.")
        if phase.startswith("pick") and stated.pending in range(4 * month, 4 * month + 4) and len(lying) != 2:
            raise HanafudaError(
                f"The pending card, {named([stated.pending or 0])}, needs two matches on the field."
            )
    return phase


def plays_left(setup: "Setup", seat: int, turn: int, out: int) -> list[int]:
    """By seat: the hand's size if each turn so far had taken one card from it."""
    sizes = [setup.deal_sizes[0]] * setup.players
    for past in range(turn + (out > 0)):
        sizes[(seat - turn + past) % setup.players] -= 1
    return [max(size, 0) for size in sizes]


def build_shared_state(
    setup: "Setup",
    stated: StatedPosition,
    phase: str,
    out: int,
    turns: int,
    hand_sizes: Any,
    pays_mid_round: bool = False,
) -> NDArray[np.void]:
    """The state's shared fields. `out` is as in CARDS_OUT, and a round has `turns` turns."""
    hand_size, field_size = setup.deal_sizes
    face_up = len(stated.field) + sum(map(len, stated.captures)) + (stated.pending is not None)
    if hand_sizes is None:
        turn, odd = divmod(face_up - field_size - out, 2)
        sizes = plays_left(setup, stated.seat, max(turn, 0), out)
    else:
        sizes = numbers_by_seat(setup, "hand_sizes", hand_sizes, 0, hand_size)
        turn, odd = face_up + sum(sizes) - field_size - hand_size * setup.players - (out == 2), 0
    if odd or not 0 <= turn < turns:
        hint = " Give hand_sizes if several cards left a hand at once." * (hand_sizes is None)
        raise HanafudaError(
            f"No turn in the phase {phase} has {face_up} cards face up beside such hands.{hint}"
        )
    limits = plays_left(setup, stated.seat, turn, out)
    if any(size > limit for size, limit in zip(sizes, limits, strict=True)):
        raise HanafudaError(f"After {turn} turns the hands have at most {limits} cards, not {sizes}.")
    top = field_size + hand_size * setup.players + turn + (out == 2)
    if len(stated.hand) != sizes[stated.seat]:
        raise HanafudaError(f"The hand needs {sizes[stated.seat]} cards here, not {len(stated.hand)}.")
    if top != face_up + sum(sizes) or top > len(DECK):
        raise HanafudaError(f"These cards fit no turn with hands of {sizes} cards. Give hand_sizes.")
    dealer = (stated.seat - turn) % setup.players
    if stated.dealer not in (None, dealer):
        raise HanafudaError(f"After {turn} turns seat {stated.seat} moves only if seat {dealer} dealt.")

    states = setup.new_states(1)
    stated.write(states)
    paid_rounds = stated.round + (pays_mid_round and turn > 0)
    stated.write_scores(states, setup.spec.max_points(setup.rules), can_fall=True, paid_rounds=paid_rounds)
    states["dealer"] = states["next_dealer"] = dealer
    states["phase"], states["turn"], states["top"] = setup.spec.phases.index(phase), turn, top
    states["hand_sizes"][0, : setup.players] = sizes
    return states
