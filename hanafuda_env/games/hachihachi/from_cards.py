"""A Hachi-hachi position from its cards. The other seats have declared no teyaku."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import card_list, to_bits
from hanafuda_env.core.from_cards import StatedPosition, named
from hanafuda_env.engine import single
from hanafuda_env.engine.bits import MONTHS
from hanafuda_env.engine.state import NOBODY
from hanafuda_env.games.fishing import from_cards as shared
from hanafuda_env.games.fishing.scoring import CARD_POINTS
from hanafuda_env.games.hachihachi import state as h
from hanafuda_env.games.hachihachi.teyaku import can_dive, list_teyaku
from hanafuda_env.support.errors import HanafudaError, brief, whole

if TYPE_CHECKING:
    from hanafuda_env.core.setup import Setup

_CARDS_OUT = {**shared.CARDS_OUT, "decide": 2}


def _declare(states: NDArray[np.void], stated: StatedPosition) -> None:
    teyaku, states["shown"] = list_teyaku(to_bits(stated.hand))
    months = [month for month in range(MONTHS) if sum(one // 4 == month for one in stated.hand) == 3]
    states["teyaku"][0, stated.seat] = teyaku
    states["triplets"][0, stated.seat] = sum(0xF << 4 * month for month in months) * can_dive(teyaku)


def _check_other_hands(setup: "Setup", stated: StatedPosition, states: NDArray[np.void]) -> None:
    """Sampling finds hands without a teyaku if the unseen cards have any."""
    world = states.copy()
    single.resample(world, setup.compiled_rules, stated.seat, np.uint64(0))
    for seat, hand in enumerate(world["hands"][0].tolist()):
        if seat != stated.seat and hand.bit_count() == h.HAND_SIZE and list_teyaku(hand)[0]:
            raise HanafudaError(
                f"With {named(stated.placed_cards)} in sight, another seat must hold a teyaku. "
                "Only a set deal can give it one."
            )


def build_state(
    setup: "Setup",
    stated: StatedPosition,
    multiplier: object = 1,
    sages: Any = None,
    taken: object = (),
    **others: object,
) -> NDArray[np.void]:
    shared.refuse_others(others, "multiplier", "sages", "taken")
    shared.check_pairs({f"seat {seat} has": pile for seat, pile in enumerate(stated.captures)})
    if sum(stated.scores or ()):
        raise HanafudaError(f"Scores add up to 0, not {sum(stated.scores or ())}.")
    phase = shared.phase_of(stated, _CARDS_OUT, ("pick_hand", "pick_stock"))
    states = shared.build_shared_state(setup, stated, phase, _CARDS_OUT[phase], h.TURNS, None)
    states["multiplier"] = whole(
        "multiplier", multiplier, 1, 128 if setup.compiled_rules["multiply_fields"].item() else 4
    )
    if states["multiplier"].item().bit_count() != 1:
        raise HanafudaError(f"multiplier is a power of two, not {brief(multiplier)}.")
    fresh = set(card_list(taken))
    if fresh and (phase != "pick_stock" or not fresh <= set(stated.captures[stated.seat])):
        raise HanafudaError("taken is for the phase pick_stock, and has cards of the mover's captures.")
    kan = [
        sum(setup.spec.yaku(setup.rules, setup.compiled_rules, set(pile) - fresh).values())
        for pile in stated.captures
    ]
    if phase == "decide" and not (kan[stated.seat] and stated.hand):
        raise HanafudaError("Only a seat with a dekiyaku and a card left decides between shoubu and sage.")
    # Whoever holds a dekiyaku from an earlier turn has called sage.
    called = [int(bool(own) and (seat != stated.seat or phase == "play")) for seat, own in enumerate(kan)]
    calls = called if sages is None else shared.numbers_by_seat(setup, "sages", sages, 0, h.HAND_SIZE)
    if any(not least <= min(own, 1) <= total for least, own, total in zip(called, calls, kan, strict=True)):
        raise HanafudaError(
            f"sages cannot be {calls}: a seat calls sage exactly when it plays on with a dekiyaku."
        )
    kan[stated.seat] *= phase == "decide" or bool(calls[stated.seat])
    states["dekiyaku"], states["sages"] = kan, calls
    states["first_sage"] = next((seat for seat, own in enumerate(calls) if own), NOBODY)
    states["points"] = [CARD_POINTS[list(pile)].sum() for pile in stated.captures]
    if len(stated.hand) == h.HAND_SIZE:
        _declare(states, stated)
        if (
            setup.compiled_rules["four_three_wins"].item()
            and states["teyaku"][0, stated.seat] >> h.FOUR_THREE & 1
        ):
            raise HanafudaError("Under four_three_wins this hand ends the round at the deal.")
    _check_other_hands(setup, stated, states)
    return states
