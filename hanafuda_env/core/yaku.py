"""Yaku as data: which cards make one, and what it is worth."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from hanafuda_env.cards import card_set
from hanafuda_env.core.rules import MAX_POINTS, Points
from hanafuda_env.support.errors import HanafudaError, brief, unknown
from hanafuda_env.support.schema import Schema, Whole, tidy_keys


def _yaku_name(name: Any) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w '-]{0,39}", name.strip()):
        raise HanafudaError(
            f"A yaku's name is up to 40 letters, digits, spaces and dashes, not {brief(name)}."
        )
    return name.strip().lower().replace("_", "-")


Cards = Annotated[tuple[int, ...], BeforeValidator(card_set)]
_Name = Annotated[str, BeforeValidator(_yaku_name)]
Price = Annotated[Whole, Field(ge=1, le=MAX_POINTS)]


class Yaku(Schema):
    name: _Name
    cards: Cards
    points: Price
    need: Annotated[Whole, Field(ge=1)] | None = None  # how many of `cards`; all of them by default
    replaces: tuple[_Name, ...] = ()

    @property
    def needed(self) -> int:
        return self.need or len(self.cards)

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        if not self.cards:
            raise HanafudaError("cards must name at least one card.")
        if self.needed > len(self.cards):
            raise HanafudaError(f"need is {self.need}, but there are only {len(self.cards)} cards.")
        return self


class GrowingYaku(Yaku):
    each_further: Points = 0  # for each card beyond `need`


Kind = TypeVar("Kind", bound=Yaku)


def parse_yaku(kind: type[Kind], section: Any, limit: int, usual: Sequence[str]) -> tuple[Kind, ...]:
    """The yaku of a rules file's section, which has an entry for each name. One of false removes that yaku.

    The `usual` names come first in any file, so that the same rules are equal and break ties alike.
    """
    if not isinstance(section, Mapping):
        raise HanafudaError(f"should be a table of yaku by name, not {brief(section)}.")
    entries = tidy_keys(section, "-")
    kept = {name: entry for name, entry in entries.items() if entry is not False}
    if len(kept) > limit:
        raise HanafudaError(f"There are {len(kept)} yaku; the limit is {limit}.")
    found = []
    for name, entry in kept.items():
        yaku = kind.parse({**entry, "name": name} if isinstance(entry, Mapping) else entry, _yaku_name(name))
        for replaced in yaku.replaces:
            if replaced not in entries or replaced == yaku.name:
                raise unknown(f"yaku for {name} to replace:", replaced, [one for one in kept if one != name])
        found.append(yaku.model_copy(update={"replaces": tuple(one for one in yaku.replaces if one in kept)}))
    return tuple(sorted(found, key=lambda one: ((*usual, one.name).index(one.name), one.name)))


def write_yaku(yaku: Any) -> Any:
    """The section that `parse_yaku` reads."""
    if not isinstance(yaku, tuple):  # put there by model_copy; reading it back checks it
        return yaku
    return {one.name: one.model_dump(mode="json", exclude={"name"}, exclude_defaults=True) for one in yaku}


def no_circumstances(title: str, circumstances: Mapping[str, object]) -> None:
    if circumstances:
        raise HanafudaError(f"{title} depend on the cards alone, not on {min(circumstances)}.")
