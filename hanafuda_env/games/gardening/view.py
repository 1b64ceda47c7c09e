"""What a Gardening view has beyond every game's."""

from hanafuda_env.cards import from_bits
from hanafuda_env.core.view import View


class GardeningView(View):
    @property
    def gardens(self) -> tuple[tuple[int, ...], ...]:
        return tuple(map(from_bits, self.read_by_seat("gardens")))

    @property
    def shelves(self) -> tuple[tuple[int, ...], ...]:
        return tuple(map(from_bits, self.read_by_seat("shelves")))

    @property
    def open_hands(self) -> tuple[int, ...]:
        """The seats whose hand the phoenix has opened."""
        return from_bits(self.read_field("opened"))

    @property
    def chosen(self) -> tuple[int, ...]:
        """The hand cards that this seat has picked so far for its planting."""
        return from_bits(self.read_field("chosen"))

    @property
    def spent(self) -> tuple[int, ...]:
        """The cards whose effect has worked in this turn."""
        return from_bits(self.read_field("spent"))

    @property
    def turn(self) -> int:
        """Turns finished in this round, by all seats."""
        return self.read_field("turn")

    def equivalence_key(self, action: int, likeness: object) -> object:
        if self.phase == "poetry_ribbon":
            return action // 4
        return likeness, *(action in zone for zone in (*self.gardens, *self.shelves, *self.shown))
