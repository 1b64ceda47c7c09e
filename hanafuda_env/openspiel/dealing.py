"""The chances of a deal that is made card by card: each hand, then the field, and each in ascending order."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from hanafuda_env.core.setup import Setup
from hanafuda_env.engine import single
from hanafuda_env.engine.log import LOG

# Up to so many deals, each is tried in advance, and those that the rules would deal again get no chance.
# That keeps the tree finite wherever a search could go through it.
MAX_TRIED_DEALS = 300_000

Chances = tuple[tuple[int, float], ...]


def _deals(cards: Sequence[int], sizes: Sequence[int]) -> Iterator[bytes]:
    """Each deal as a whole deck."""
    if not sizes:
        yield bytes(cards)
        return
    for zone in map(bytes, itertools.combinations(cards, sizes[0])):
        for rest in _deals([card for card in cards if card not in zone], sizes[1:]):
            yield zone + rest


def _count_deals(cards: int, sizes: Sequence[int]) -> int:
    return math.perm(cards, sum(sizes)) // math.prod(map(math.factorial, sizes))


class Dealing:
    def __init__(self, setup: Setup) -> None:
        hand_size, field_size = setup.deal_sizes
        self._setup, self._sizes = setup, (*[hand_size] * setup.players, field_size)
        self.length = sum(self._sizes)
        self.count = _count_deals(len(setup.cards), self._sizes)

    @functools.cached_property
    def _refused(self) -> Counter[bytes]:
        """By their first cards, how many of the deals that were tried the rules would deal again."""
        setup, refused, log = self._setup, Counter[bytes](), np.zeros(1, LOG)
        states = setup.new_states(1)
        for deck in _deals(setup.cards, self._sizes) if self.count <= MAX_TRIED_DEALS else ():
            states["round"] = -1
            if (
                single.deal(states, setup.compiled_rules, np.frombuffer(deck, np.uint8), log)
                == single.REFUSED
            ):
                refused.update(deck[: end + 1] for end in range(self.length))
        return refused

    def deck(self, dealt: bytes) -> bytes:
        """The dealt cards, and then the others in order."""
        return dealt + bytes(card for card in self._setup.cards if card not in dealt)

    def chances(self, dealt: bytes) -> Chances:
        """Of the next card: each has the share of the deals that go on with it."""
        zone, held = 0, len(dealt)
        while held >= self._sizes[zone]:
            zone, held = zone + 1, held - self._sizes[zone]
        left, to_come = self.deck(dealt)[len(dealt) :], self._sizes[zone] - held - 1
        later_zones = _count_deals(len(left) - 1 - to_come, self._sizes[zone + 1 :])
        deals = {
            card: math.comb(len(left) - 1 - place, to_come) * later_zones
            - self._refused[dealt + bytes([card])]
            for place, card in enumerate(left)
            if not held or card > dealt[-1]
        }
        total = sum(deals.values())
        return tuple((card, count / total) for card, count in deals.items() if count)


dealing_of = functools.lru_cache(maxsize=16)(Dealing)
