"""Hachi-hachi's rules as users write them, and as compiled code reads them."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_serializer, field_validator, model_validator

from hanafuda_env.cards import card_set, from_bits, to_bits
from hanafuda_env.core.rules import MAX_POINTS
from hanafuda_env.core.yaku import GrowingYaku, no_circumstances
from hanafuda_env.games.fishing.rules import FishingRules, compile_sets
from hanafuda_env.games.fishing.scoring import MAX_SETS, name_sets
from hanafuda_env.games.hachihachi import state as h
from hanafuda_env.games.hachihachi.teyaku import list_teyaku
from hanafuda_env.support.errors import HanafudaError, brief, flag, int_if_whole, unknown, whole
from hanafuda_env.support.schema import Switch, Whole, tidy_keys

_BOAR_DEER_BUTTERFLIES = GrowingYaku(
    name="boar-deer-butterflies", cards=card_set(["boar", "deer", "butterflies"]), points=7
)


class HachiHachiRules(FishingRules):
    game = "hachihachi"
    usual_yaku = ("five-lights", "four-lights", "seven-ribbons", "poetry-ribbons", "blue-ribbons")

    kan: Annotated[Whole, Field(ge=2, le=100, multiple_of=2)]  # even, as a cancel pays half
    multiply_fields: Switch
    four_three_wins: Switch
    further_ribbons: Switch
    boar_deer_butterflies: Switch
    diving_and_escape: Switch
    teyaku: tuple[int, ...]  # in the order of `state.TEYAKU`

    @field_validator("teyaku", mode="plain")
    @classmethod
    def _read_teyaku(cls, section: Any) -> tuple[int, ...]:
        if not isinstance(section, Mapping):
            raise HanafudaError(f"should be a table of kan by teyaku, not {brief(section)}.")
        given = tidy_keys(section, "-")
        for name in sorted(given.keys() - set(h.TEYAKU)):
            raise unknown("teyaku", name, h.TEYAKU)
        return tuple(whole(name, int_if_whole(given.get(name)), 1, MAX_POINTS) for name in h.TEYAKU)

    @field_serializer("teyaku")
    def _write_teyaku(self, kan: Any) -> Any:
        return (
            dict(zip(h.TEYAKU, kan, strict=True))
            if isinstance(kan, tuple) and len(kan) == len(h.TEYAKU)
            else kan
        )

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if len(self.sets()) > MAX_SETS:
            raise HanafudaError(f"With boar_deer_butterflies there are more than {MAX_SETS} yaku.")
        return self

    def sets(self) -> tuple[GrowingYaku, ...]:
        grown = tuple(
            one.model_copy(update={"each_further": 1})
            if self.further_ribbons and one.name == "seven-ribbons"
            else one
            for one in self.yaku
        )
        is_added = self.boar_deer_butterflies and all(
            one.name != _BOAR_DEER_BUTTERFLIES.name for one in grown
        )
        return grown + (_BOAR_DEER_BUTTERFLIES,) * is_added

    def card_sets(self) -> list[tuple[int, ...]]:
        return sorted({*super().card_sets(), from_bits(h.CHAFF)})


def compile_rules(rules: HachiHachiRules) -> NDArray[np.void]:
    compiled, names = np.zeros(1, h.RULES), rules.yaku_names()
    for name in ("kan", "teyaku", *h.SWITCHES):
        compiled[name] = getattr(rules, name)
    compiled["sets"] = compile_sets(rules.sets())
    if rules.further_ribbons and "seven-ribbons" in names:
        compiled["sets"]["further"][0, names.index("seven-ribbons")] |= to_bits(card_set("ribbons"))
    return compiled


def name_teyaku(rules: HachiHachiRules, teyaku: int) -> dict[str, int]:
    return {h.TEYAKU[index]: rules.teyaku[index] for index in from_bits(teyaku)}


def held_yaku(
    rules: HachiHachiRules,
    compiled: NDArray[np.void],
    cards: Iterable[int],
    /,
    dealt: object = False,
    **others: object,
) -> dict[str, int]:
    """In kan: the dekiyaku of captures, or with `dealt` the teyaku of a hand."""
    no_circumstances("Hachi-hachi's yaku, dealt or captured,", others)
    if not flag("dealt", dealt):
        return name_sets(rules.sets(), compiled, cards)
    hand = to_bits(cards)
    whole("The number of cards in a dealt hand", hand.bit_count(), h.HAND_SIZE, h.HAND_SIZE)
    return name_teyaku(rules, list_teyaku(hand)[0])


def event_names(rules: HachiHachiRules) -> dict[str, tuple[str, ...]]:
    yaku = rules.yaku_names()
    return {"yaku": yaku, "held": yaku, "teyaku": h.TEYAKU, "end": h.ENDINGS, "tally": h.TALLIES}


def max_points(rules: HachiHachiRules) -> int:
    special = 10 + 3 * h.PAR - h.DOUBLE_PAR
    kan = max(special, 2 * max(rules.teyaku) + rules.max_yaku_points() + 3)
    return 3 * (kan * rules.kan + h.PAR) * (128 if rules.multiply_fields else 4)
