"""What a Blumenkönig view has beyond every game's."""

from hanafuda_env.core.view import View


class BlumenkoenigView(View):
    @property
    def turn(self) -> int:
        """Turns finished in this round, by all seats."""
        return self.read_field("turn")

    @property
    def points(self) -> tuple[int, ...]:
        """What each seat's captures score in this round, bonuses included."""
        return self.read_by_seat("points")

    @property
    def yaku(self) -> tuple[dict[str, int], ...]:
        """Each seat's bonuses, with their points."""
        setup = self.setup
        return tuple(setup.spec.yaku(setup.rules, setup.compiled_rules, cards) for cards in self.captures)
