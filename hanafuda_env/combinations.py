"""Yaku as data: which cards make one, and what it is worth."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from hanafuda_env.cards import card_set
from hanafuda_env.errors import HanafudaError, brief, unknown
from hanafuda_env.rulebook import MAX_POINTS, Points
from hanafuda_env.schema import AnyCase, Schema, Whole, tidy_keys


def _yaku_name(name: Any) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w '-]{0,39}", name.strip()):
        raise HanafudaError(
            f"A yaku's name is up to 40 letters, digits, spaces and dashes, not {brief(name)}."
        )
    return name.strip().lower().replace("_", "-")


Cards = Annotated[tuple[int, ...], BeforeValidator(card_set)]
_Name = Annotated[str, BeforeValidator(_yaku_name)]
_Price = Annotated[Whole, Field(ge=1, le=MAX_POINTS)]


class Yaku(Schema):
    name: _Name
    cards: Cards
    points: _Price
    need: Annotated[Whole, Field(ge=1)] | None = None  # how many of `cards`; all of them by default
    required: Cards = ()  # cards that must be among them
    unless: Cards = ()  # captured cards that spoil it
    after_koikoi: _Price | None = None  # its points once the holder has called koi-koi
    each_further: Points = 0  # for each card of `further` beyond `need`
    further: Cards = ()  # `cards` by default
    group: Annotated[str, AnyCase] | None = None  # of one group only the best counts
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
        if not set(self.required) <= set(self.cards):
            raise HanafudaError("The required cards must be among cards.")
        if len(set(self.cards) - set(self.unless)) < self.needed or set(self.required) & set(self.unless):
            raise HanafudaError("It is spoilt by a card that it needs.")
        return self


def parse_yaku(table: Any, limit: int) -> tuple[Yaku, ...]:
    """The yaku of a table of tables, by name. An entry of false removes that yaku."""
    if not isinstance(table, Mapping):
        raise HanafudaError(f"should be a table of yaku by name, not {brief(table)}.")
    entries = tidy_keys(table, "-")
    kept = {name: entry for name, entry in entries.items() if entry is not False}
    if len(kept) > limit:
        raise HanafudaError(f"There are {len(kept)} yaku; the limit is {limit}.")
    found = []
    for name, entry in kept.items():
        yaku = Yaku.parse({**entry, "name": name} if isinstance(entry, Mapping) else entry, _yaku_name(name))
        for replaced in yaku.replaces:
            if replaced not in entries or replaced == yaku.name:
                raise unknown(f"yaku for {name} to replace:", replaced, [one for one in kept if one != name])
        found.append(yaku.model_copy(update={"replaces": tuple(one for one in yaku.replaces if one in kept)}))
    return tuple(found)
