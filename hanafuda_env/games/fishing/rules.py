"""The part of these games' rules that holds their yaku, as users write it and as compiled code reads it."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import field_serializer, field_validator

from hanafuda_env.cards import to_bits
from hanafuda_env.core.rules import Rules
from hanafuda_env.core.yaku import GrowingYaku, Yaku, parse_yaku, write_yaku
from hanafuda_env.games.fishing.scoring import MAX_SETS, SETS


class FishingRules(Rules):
    usual_yaku: ClassVar[tuple[str, ...]]  # the default preset's names, in order

    yaku: tuple[GrowingYaku, ...]

    @field_validator("yaku", mode="plain")
    @classmethod
    def _read_yaku(cls, section: Any) -> tuple[GrowingYaku, ...]:
        return parse_yaku(GrowingYaku, section, MAX_SETS, cls.usual_yaku)

    @field_serializer("yaku")
    def _write_yaku(self, yaku: Any) -> Any:
        return write_yaku(yaku)

    def sets(self) -> tuple[GrowingYaku, ...]:
        """The yaku, with the options worked in."""
        return self.yaku

    def card_sets(self) -> list[tuple[int, ...]]:
        return sorted({one.cards for one in self.sets()})

    def yaku_names(self) -> tuple[str, ...]:
        return tuple(one.name for one in self.sets())

    def max_yaku_points(self) -> int:
        return sum(one.points + one.each_further * len(one.cards) for one in self.sets())


def compile_sets(yaku: Sequence[Yaku]) -> NDArray[np.void]:
    """The yaku as a record of SETS."""
    sets, names = np.zeros(1, SETS), [one.name for one in yaku]
    sets["how_many"] = len(yaku)
    for index, one in enumerate(yaku):
        replaced = [names.index(name) for name in one.replaces]
        columns = {
            "cards": to_bits(one.cards),
            "need": one.needed,
            "points": one.points,
            "replaces": to_bits(replaced),
            "rise": max(0, one.points - max((yaku[other].points for other in replaced), default=0)),
            "each_further": getattr(one, "each_further", 0),
            "further": to_bits(one.cards),
        }
        for name, value in columns.items():
            sets[name][0, index] = value
    return sets
