"""How far a round has gone. Each turn brings two cards face up, so their number tells."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hanafuda_env.cards import to_bits
from hanafuda_env.core.from_cards import Cards, StatedPosition, named
from hanafuda_env.core.narrator import counted
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.scoring import price_hand
from hanafuda_env.support.errors import HanafudaError

if TYPE_CHECKING:
    from hanafuda_env.core.setup import Setup

# The cards of the present turn that are face up already.
_UNDER_WAY = {k.PLAY: 0, k.LUCKY: 0, k.PICK_HAND: 1, k.PICK_STOCK: 2, k.DECIDE: 2}


@dataclass(frozen=True)
class Moment:
    phase: int
    turn: int
    mover: int
    dealer: int

    @property
    def has_dealt_field(self) -> bool:
        """No card has joined or left the field yet."""
        return self.turn == 0 and _UNDER_WAY[self.phase] < 2

    def finished(self, seat: int) -> int:
        """A seat's turns that are over."""
        return (self.turn + (seat == self.dealer)) // 2

    def played(self, seat: int) -> int:
        return self.finished(seat) + (seat == self.mover and _UNDER_WAY[self.phase] >= 1)

    def turned(self, seat: int) -> int:
        return self.finished(seat) + (seat == self.mover and _UNDER_WAY[self.phase] == 2)


def _is_lucky(setup: "Setup", hand: Cards) -> bool:
    points = price_hand(setup.compiled_rules, to_bits(hand))
    if points == k.REDEAL:
        raise HanafudaError(f"These rules deal again when a hand has {named(hand)}.")
    return points > 0


def _phase(stated: StatedPosition, come_out: int) -> int:
    """`come_out` is how many cards have come face up since the deal."""
    pick = k.PICK_HAND if come_out % 2 else k.PICK_STOCK
    if stated.phase is None:
        return k.PLAY if stated.pending is None else pick
    phase = k.PHASES.index(stated.phase)
    if phase == k.OVER:
        raise HanafudaError("A position needs a seat to move, so its phase cannot be over.")
    if stated.pending is None and phase in (k.PICK_HAND, k.PICK_STOCK):
        raise HanafudaError(f"The phase {stated.phase} needs the pending card.")
    if stated.pending is not None and phase not in (k.PICK_HAND, k.PICK_STOCK):
        raise HanafudaError(f"{named([stated.pending])} cannot be pending in the phase {stated.phase}.")
    return phase


def _turn(setup: "Setup", stated: StatedPosition, phase: int, face_up: int) -> int:
    hand_size, field_size = setup.deal_sizes
    held, under_way = len(stated.hand), _UNDER_WAY[phase]
    max_held, min_held = hand_size - (under_way > 0), int(stated.pending is None)
    if not min_held <= held <= max_held:
        raise HanafudaError(
            f"In the phase {k.PHASES[phase]} a hand has {min_held} to {max_held} cards, "
            f"not {held}: {named(stated.hand)}."
        )
    first = 2 * (max_held - held)  # the dealer's turn with such a hand
    fitting = field_size + 2 * first + under_way
    if face_up not in (fitting, fitting + 2):
        decides = phase == k.PLAY and face_up == fitting - 2 > field_size
        hint = ' To stop or call koi-koi, give phase="decide".' if decides else ""
        raise HanafudaError(
            f"The cards do not add up. With {counted(held, 'card')} in hand ({named(stated.hand)}) in the "
            f"phase {k.PHASES[phase]}, {fitting} are on the field, pending or captured if the seat dealt, "
            f"and {fitting + 2} if not; here there are {face_up}.{hint}"
        )
    return first + (face_up > fitting)


def moment_of(setup: "Setup", stated: StatedPosition) -> Moment:
    face_up = len(stated.field) + sum(map(len, stated.captures)) + (stated.pending is not None)
    phase, seat = _phase(stated, face_up - setup.deal_sizes[1]), stated.seat
    turn = _turn(setup, stated, phase, face_up)
    if _is_lucky(setup, stated.hand):
        if face_up > setup.deal_sizes[1] or stated.phase not in (None, "lucky"):
            raise HanafudaError(f"A hand with {named(stated.hand)} is lucky, and is shown before any play.")
        return Moment(k.LUCKY, 0, seat, seat if stated.dealer is None else stated.dealer)
    if phase == k.LUCKY:
        raise HanafudaError(f"Under these rules a hand with {named(stated.hand)} is not lucky.")
    dealer = (seat + turn) % 2
    if stated.dealer not in (None, dealer):
        raise HanafudaError(
            f"Seat {stated.dealer} cannot be the dealer: with {counted(len(stated.hand), 'card')} in hand "
            f"and {face_up} face up, seat {seat} is in turn {turn}, counted from the dealer's 0."
        )
    return Moment(phase, turn, seat, dealer)
