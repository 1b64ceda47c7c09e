"""A Blumenkönig position from its cards."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK, to_bits
from hanafuda_env.core.from_cards import StatedPosition, by_seat, named
from hanafuda_env.engine.bits import ALL_CARDS, MONTHS
from hanafuda_env.games.blumenkoenig import state as b
from hanafuda_env.games.blumenkoenig.scoring import price_captures
from hanafuda_env.support.errors import HanafudaError, unknown, whole

if TYPE_CHECKING:
    from hanafuda_env.core.setup import Setup


def _check_months(stated: StatedPosition) -> None:
    for month in range(MONTHS):
        field, *piles = (
            [one for one in zone if one // 4 == month] for zone in (stated.field, *stated.captures)
        )
        for seat, pile in enumerate(piles):
            if len(pile) % 2:
                raise HanafudaError(
                    f"Cards are captured in pairs, but of their month seat {seat} has {named(pile)}."
                )
        if len(field) > 3 or (len(field) > 1 and any(piles)):
            raise HanafudaError(f"No play leaves {named(field)} together on the field.")
        if stated.pending is not None and stated.pending // 4 == month and len(field) != 2:
            raise HanafudaError(
                f"The pending card, {named([stated.pending])}, needs two matches on the field."
            )


def _usual_hand_sizes(setup: "Setup", stated: StatedPosition, turn: int) -> list[int]:
    """Where every play draws, the cards in sight tell whose hand has shrunk."""
    size = b.hand_size(setup.players)
    sizes = [size] * setup.players
    for past in range(b.PLAYS - size * setup.players, turn):
        sizes[(stated.seat - turn + past) % setup.players] -= 1
    sizes[stated.seat] -= stated.pending is not None
    return sizes


def build_state(
    setup: "Setup", stated: StatedPosition, hand_sizes: Any = None, **others: object
) -> NDArray[np.void]:
    if others:
        raise unknown("part of a position", min(others), ["hand_sizes"])
    _check_months(stated)
    phase, size = b.PLAY if stated.pending is None else b.PICK, b.hand_size(setup.players)
    if stated.phase not in (None, b.PHASES[phase]):
        raise HanafudaError(f"These cards make the phase {b.PHASES[phase]}, not {stated.phase}.")
    turn = len(stated.field) + sum(map(len, stated.captures)) - b.FIELD_SIZE
    if not 0 <= turn < b.PLAYS:
        raise HanafudaError(
            f"The field and the captures hold {b.FIELD_SIZE} to 47 cards while a round is played."
        )

    always_draws, dealer = setup.compiled_rules["always_draws"].item(), (stated.seat - turn) % setup.players
    sizes = _usual_hand_sizes(setup, stated, turn)
    if hand_sizes is not None:
        given = [
            whole("A hand's size", one, 0, size) for one in by_seat("hand_sizes", hand_sizes, setup.players)
        ]
        if always_draws and given != sizes:
            raise HanafudaError(f"After {turn} turns the hands have {sizes} cards, not {given}.")
        sizes = given
    elif not always_draws:
        raise HanafudaError(
            'With draw = "after_miss" the cards do not tell the hands\' sizes. Give hand_sizes.'
        )
    if always_draws and stated.dealer not in (None, dealer):
        raise HanafudaError(f"After {turn} turns seat {stated.seat} moves only if seat {dealer} led.")
    if len(stated.hand) != sizes[stated.seat] or not (stated.hand or phase == b.PICK):
        raise HanafudaError(
            f"The hand needs {sizes[stated.seat] or 'some'} cards here, not {len(stated.hand)}."
        )
    top = b.FIELD_SIZE + turn + (phase == b.PICK) + sum(sizes)
    if top > len(DECK):
        raise HanafudaError(f"Hands of {sizes} cards need {top - len(DECK)} more than are left.")

    states = setup.new_states(1)
    stated.write(states)
    stated.write_scores(states, setup.spec.max_points(setup.rules))
    states["dealer"] = states["next_dealer"] = dealer if stated.dealer is None else stated.dealer
    states["phase"], states["turn"], states["top"] = phase, turn, top
    for seat, pile in enumerate(stated.captures):
        states["hand_sizes"][0, seat] = sizes[seat]
        states["points"][0, seat] = price_captures(setup.compiled_rules, to_bits(pile))
        states["slots"][0, seat, : sizes[seat]] = ALL_CARDS * setup.compiled_rules["must_capture"].item()
    return states
