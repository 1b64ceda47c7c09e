"""What a Sakura view has beyond every fishing game's."""

from hanafuda_env.cards import from_bits
from hanafuda_env.games.fishing.view import FishingView


class SakuraView(FishingView):
    @property
    def claimant(self) -> int | None:
        """The seat whose gaji claimed a month."""
        return self.read_field("claimant") if self.claim else None

    @property
    def claim(self) -> tuple[int, ...]:
        """All four cards of the claimed month, if there is one."""
        return from_bits(self.read_field("claim"))

    @property
    def aside(self) -> tuple[int, ...]:
        """The gaji, if `remove_dealt_gaji` took it out of the round."""
        return from_bits(sum(self.read_by_seat("aside")))
