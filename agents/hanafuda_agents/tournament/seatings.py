"""Who sits where. In every seating, each agent holds each hand of a deal equally often."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.core.setup import Setup
from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.seeds import derive_seed

MAX_MIXED_TABLES = 5000


@dataclass(frozen=True)
class Seating:
    """The agents at one table. Unless it is mixed, the first has one side and the second all the others."""

    setup: Setup
    seed: int
    members: tuple[int, ...]  # as places in the arena's list
    labels: tuple[str, ...]
    mixed: bool

    @property
    def matches_per_deal(self) -> int:
        if not self.mixed:
            return self.setup.sides
        return 2 if len(self.members) == 2 else 2 * len(self.members)  # two agents' mirror image is the same

    def members_by_seat(self, matches: Sequence[int]) -> NDArray[np.int64]:
        """[matches, seats]: who sits there, as a place in `members`."""
        sides = np.arange(self.setup.players) % self.setup.sides
        deals, turns = np.divmod(matches, self.matches_per_deal)
        if not self.mixed:
            return np.asarray(turns[:, None] != sides, np.int64)
        # A Latin square and its mirror image, so that each agent also follows another as often as it
        # precedes it. Each deal draws its own, which keeps the deals independent and alike.
        offsets = np.array([self._shuffled_sides(deal) for deal in deals.tolist()])[:, sides]
        direction = np.where(turns < len(self.members), 1, -1)
        return np.asarray((turns[:, None] + direction[:, None] * offsets) % len(self.members), np.int64)

    def _shuffled_sides(self, deal: int) -> list[int]:
        return sorted(range(self.setup.sides), key=lambda side: derive_seed(self.seed, "seating", deal, side))

    def names_by_seat(self, match: int) -> list[str]:
        return [self.labels[member] for member in self.members_by_seat([match])[0]]


def plan_seatings(
    setup: Setup, seed: int, labels: Sequence[str], mixed: bool, one_way: bool
) -> list[Seating]:
    tables: list[tuple[int, ...]]
    if mixed:
        size = min(len(labels), setup.sides)
        if (count := math.comb(len(labels), size)) > MAX_MIXED_TABLES:
            raise HanafudaError(
                f"{len(labels)} agents make {count:,} mixed tables of {size}, "
                f"and the limit is {MAX_MIXED_TABLES:,}."
            )
        # Sorted, so that the order of the names changes no match.
        tables = list(itertools.combinations(sorted(range(len(labels)), key=labels.__getitem__), size))
    else:
        tables = list(itertools.combinations(range(len(labels)), 2))
        if setup.sides > 2 and not one_way:  # one a among many b tells little of one b among many a
            tables += [table[::-1] for table in tables]
    return [Seating(setup, seed, table, tuple(labels[one] for one in table), mixed) for table in tables]
