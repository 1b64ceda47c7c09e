"""Whether matching by month can have left the face-up cards where they are stated."""

from typing import TYPE_CHECKING

from hanafuda_env.cards import DECK
from hanafuda_env.core.from_cards import Cards, StatedPosition, named
from hanafuda_env.core.narrator import counted
from hanafuda_env.games.koikoi.from_cards.turns import Moment
from hanafuda_env.support.errors import HanafudaError

if TYPE_CHECKING:
    from hanafuda_env.core.setup import Setup

_MONTHS = range(len(DECK) // 4)


def of_month(cards: Cards, month: int) -> Cards:
    return tuple(card for card in cards if card // 4 == month)


def check_months(stated: StatedPosition) -> None:
    for month in _MONTHS:
        lying, name = of_month(stated.field, month), DECK[4 * month].month
        for seat, pile in enumerate(stated.captures):
            taken = of_month(pile, month)
            if len(taken) % 2:
                raise HanafudaError(
                    f"Of {name}, seat {seat} cannot have captured just {named(taken)}: "
                    "a month's cards are captured in twos or all four. Name the plains too."
                )
            if taken and len(lying) > 1:
                raise HanafudaError(
                    f"{named(lying)} cannot both be on the field once {named(taken)} are captured: "
                    "one would have taken the other."
                )
        if len(lying) == 4:
            raise HanafudaError(f"All of {name} cannot be on the field: {named(lying)}.")
    if stated.pending is not None and len(matching := of_month(stated.field, stated.pending // 4)) != 2:
        raise HanafudaError(
            f"{named([stated.pending])} cannot be pending: a pick needs two field cards of its month, "
            f"and it matches {named(matching)}."
        )


def check_opening_field(setup: "Setup", stated: StatedPosition, moment: Moment) -> None:
    is_paired = len(stated.field) == 8 and all(
        len(of_month(stated.field, card // 4)) == 2 for card in stated.field
    )
    if moment.has_dealt_field and is_paired and setup.compiled_rules["redeal_field_pairs"].item():
        raise HanafudaError(f"These rules deal again when the field has four pairs: {named(stated.field)}.")


def _max_dealt(stated: StatedPosition, month: int) -> int:
    """How many of a month's cards the deal can have put on the field."""
    lying, taken = len(of_month(stated.field, month)), [len(of_month(one, month)) for one in stated.captures]
    return lying + sum(taken) // 2 + (4 in taken)


def check_pace(setup: "Setup", stated: StatedPosition, moment: Moment) -> None:
    """A card joins the field only where none of its month lies, and makes at most one capture."""
    field_size = setup.deal_sizes[1]
    from_deal = [card for card in stated.field if len(of_month(stated.field, card // 4)) > 1]
    if len(from_deal) > field_size:
        raise HanafudaError(
            f"Only the deal's {field_size} cards can lie on the field beside another of their month, "
            f"not all of {named(from_deal)}."
        )
    for seat, pile in enumerate(stated.captures):
        waiting = seat == stated.seat and stated.pending is not None
        moved = moment.played(seat) + moment.turned(seat) - waiting
        whole_months = sum(len(of_month(pile, month)) == 4 for month in _MONTHS)
        at_once = min(whole_months, (field_size - len(from_deal)) // 3)
        if len(pile) // 2 - at_once > moved:
            raise HanafudaError(
                f"Seat {seat} has played and turned {counted(moved, 'card')}, "
                f"too few to have captured {named(pile)}."
            )
    if sum(_max_dealt(stated, month) for month in _MONTHS) < field_size:
        face_up = [*stated.field, *stated.captures[0], *stated.captures[1]]
        raise HanafudaError(f"No field of {field_size} cards can have led to {named(face_up)}.")
