"""The part of these games' rules that holds their yaku."""

from typing import Any, ClassVar

from pydantic import field_serializer, field_validator

from hanafuda_env.core.rules import Rules
from hanafuda_env.core.yaku import GrowingYaku, parse_yaku, write_yaku
from hanafuda_env.games.fishing.sets import MAX_SETS


class FishingRules(Rules):
    usual_yaku: ClassVar[tuple[str, ...]]  # the default preset's names, in order

    yaku: tuple[GrowingYaku, ...]

    @field_validator("yaku", mode="plain")
    @classmethod
    def _read_yaku(cls, table: Any) -> tuple[GrowingYaku, ...]:
        return parse_yaku(GrowingYaku, table, MAX_SETS, cls.usual_yaku)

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
