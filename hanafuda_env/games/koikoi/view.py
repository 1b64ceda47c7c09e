"""What a Koi-Koi view has beyond every game's."""

from hanafuda_env.cards import from_bits
from hanafuda_env.core.position import Position
from hanafuda_env.core.view import View


def multiplier_of(position: Position) -> int:
    in_hands = sum(position.read_by_seat("hands"))
    return max(1, (position.read_field("shown") & ~in_hands).bit_count())


class KoiKoiView(View):
    @property
    def calls(self) -> tuple[int, ...]:
        """Each seat's koi-koi calls in this round."""
        return self.read_by_seat("calls")

    @property
    def multiplier(self) -> int:
        """What the lights dealt to the field multiply a stop by; 1 without `field_lights_multiply`."""
        return multiplier_of(self)

    @property
    def turn(self) -> int:
        """Turns finished in this round, by both seats."""
        return self.read_field("turn")

    @property
    def yaku(self) -> tuple[dict[str, int], ...]:
        """Each seat's yaku, with their points."""
        return tuple(map(self.yaku_of, range(self.players)))

    def yaku_of(self, seat: int) -> dict[str, int]:
        setup, cards = self.setup, from_bits(self.read_by_seat("captures")[seat])
        return setup.spec.yaku(
            setup.rules, setup.compiled_rules, cards, calls=self.calls[seat], round=self.round
        )
