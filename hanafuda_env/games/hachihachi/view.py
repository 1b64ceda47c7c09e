"""What a Hachi-hachi view has beyond every fishing game's."""

from hanafuda_env.games.fishing.view import FishingView
from hanafuda_env.games.hachihachi.rules import HachiHachiRules, name_teyaku


class HachiHachiView(FishingView):
    @property
    def multiplier(self) -> int:
        return self.read_field("multiplier")

    @property
    def carried(self) -> tuple[int, int]:
        """How many grand fields and large ones are left for later rounds."""
        grand, large = self.states["carried"][0].tolist()
        return grand, large

    @property
    def teyaku(self) -> tuple[dict[str, int], ...]:
        """What each seat declared, in kan."""
        assert isinstance(self.rules, HachiHachiRules)
        return tuple(name_teyaku(self.rules, declared) for declared in self.read_by_seat("teyaku"))

    @property
    def sages(self) -> tuple[int, ...]:
        """Each seat's sage calls in this round."""
        return self.read_by_seat("sages")

    def equivalence_key(self, action: int, likeness: object) -> object:
        return likeness, action in self.shown[self.seat]
