"""What a view of these games has beyond every game's."""

from hanafuda_env.core.view import View


class FishingView(View):
    @property
    def turn(self) -> int:
        """Turns finished in this round, by all seats."""
        return self.read_field("turn")

    @property
    def points(self) -> tuple[int, ...]:
        """By seat, what its side's captures count in this round. Each game's page says how."""
        return self.read_by_seat("points")

    @property
    def yaku(self) -> tuple[dict[str, int], ...]:
        """By seat, the yaku of its side's captures, with their points."""
        return tuple(self.yaku_of(self.side_captures(seat)) for seat in range(self.players))

    def side_captures(self, seat: int) -> tuple[int, ...]:
        return tuple(sorted(card for pile in self.captures[seat % self.sides :: self.sides] for card in pile))

    def yaku_of(self, cards: tuple[int, ...]) -> dict[str, int]:
        setup = self.setup
        return setup.spec.yaku(setup.rules, setup.compiled_rules, cards)
