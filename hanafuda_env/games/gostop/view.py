"""What a Go-Stop view has beyond every fishing game's."""

from hanafuda_env.cards import from_bits
from hanafuda_env.engine.state import NO_CARD
from hanafuda_env.games.fishing.view import FishingView


class GoStopView(FishingView):
    @property
    def carry(self) -> int:
        """The multiplier that nagari rounds have built up."""
        return self.read_field("carry")

    @property
    def flipped(self) -> int | None:
        """The turned card, while the played one waits for its pick. It is listed in `field` meanwhile."""
        card = self.read_field("flipped")
        return None if card == NO_CARD else card

    @property
    def goes(self) -> tuple[int, ...]:
        return self.read_by_seat("goes")

    @property
    def needs(self) -> tuple[int, ...]:
        """By seat, the card score at which it next qualifies."""
        return self.read_by_seat("needs")

    @property
    def doublings(self) -> tuple[int, ...]:
        """By seat, its shakes and bombs."""
        return self.read_by_seat("doublings")

    @property
    def empty_turns(self) -> tuple[int, ...]:
        return self.read_by_seat("empty_turns")

    @property
    def ppeoks(self) -> tuple[int, ...]:
        return self.read_by_seat("ppeoks")

    @property
    def stacks(self) -> tuple[tuple[int, ...], ...]:
        """By seat, the field cards of its own ppeoks."""
        return tuple(map(from_bits, self.read_by_seat("stacks")))
