"""Rules objects, and finding one from a preset's name, a TOML file and changes."""

import functools
import os
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import Field, PlainValidator

from hanafuda_env.cards import DECK
from hanafuda_env.core.registry import find_game
from hanafuda_env.core.spec import GameSpec
from hanafuda_env.support.errors import (
    HanafudaError,
    as_integer,
    brief,
    flag,
    found_in,
    int_if_whole,
    one_of,
    unknown,
)
from hanafuda_env.support.files import PathLike, as_path, is_file, read_toml
from hanafuda_env.support.schema import Schema, Whole, check_format, lowered, tidy_keys

RULES_FORMAT = 1
MAX_ROUNDS = 10_000
MAX_POINTS = 1000

Points = Annotated[Whole, Field(ge=0, le=MAX_POINTS)]
Rounds = Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)]


def whole_or(word: str, low: int, high: int) -> PlainValidator:
    """A number in a range, or one word such as "never"."""

    def check(value: Any) -> int | str:
        number = as_integer(int_if_whole(value))
        if number is not None and low <= number <= high:
            return number
        if isinstance(value, str) and lowered(value) == word:
            return word
        raise HanafudaError(f'should be "{word}" or a whole number from {low} to {high}, not {brief(value)}.')

    return PlainValidator(check)


class Rules(Schema):
    """A game's rules: immutable, hashable, with one attribute for each key of a rules file."""

    game: ClassVar[str]
    # Keys that stored rules may lack. Each has a default, at which it is not written.
    optional_keys: ClassVar[tuple[str, ...]] = ()

    rounds: Rounds

    def __setstate__(self, state: dict[Any, Any]) -> None:
        super().__setstate__(state | {"__dict__": self._defaults() | state["__dict__"]})

    def __hash__(self) -> int:
        """Without the yaku, which would take most of the time of every lookup in a cache."""
        return hash(frozenset((vars(self) | {"yaku": None}).items()))

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {key: cls.model_fields[key].default for key in cls.optional_keys}

    @property
    def name(self) -> str:
        """The preset that these rules equal, their number of rounds aside, or "custom"."""
        spec = find_game(self.game)
        return next((name for name in spec.presets if self.plays_like(_preset(spec, name))), "custom")

    def plays_like(self, other: "Rules") -> bool:
        return self == other.model_copy(update={"rounds": self.rounds})

    def seats_per_side(self) -> int:
        """More than one where seats are partners."""
        return 1

    def cards_in_play(self) -> tuple[int, ...]:
        """The cards of the deck, in order."""
        return tuple(range(len(DECK)))

    def deal_sizes(self, usual: tuple[int, int]) -> tuple[int, int]:
        """The cards in a hand and on the field, given those that the game deals to so many players."""
        return usual

    def card_sets(self) -> list[tuple[int, ...]]:
        """The different sets of cards that score together."""
        return []

    def to_dict(self) -> dict[str, Any]:
        """The values, as records and checkpoints store them. It can be passed back as rules."""
        unused = {key for key, default in self._defaults().items() if getattr(self, key) == default}
        return {"preset": "none", **self.model_dump(mode="json", exclude=unused)}


RulesLike = Rules | PathLike | Mapping[str, Any] | None


def _changed_yaku(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    entries = dict(base)
    for name, entry in tidy_keys(changes, "-").items():
        whole_entry = isinstance(entry, Mapping) and "cards" in tidy_keys(entry)
        if name not in entries and not whole_entry:
            raise HanafudaError(f"{unknown('yaku', name, entries)} A new yaku needs its cards.")
        entries[name] = {**entries.get(name, {}), **tidy_keys(entry)} if isinstance(entry, Mapping) else entry
    return entries


def _changed(spec: GameSpec, base: Rules, changes: Mapping[str, Any], source: str) -> Rules:
    values = base.model_dump(mode="json")
    merged = {**values, **changes}
    with found_in(source):
        if "yaku" in values and not flag("inherit_yaku", merged.pop("inherit_yaku", True)):
            values["yaku"], merged["yaku"] = {}, changes.get("yaku", {})
    for key, entries in changes.items():
        if isinstance(entries, Mapping) and isinstance(values.get(key), Mapping):
            with found_in(source):
                merged[key] = (
                    _changed_yaku(values[key], entries)
                    if key == "yaku"
                    else values[key] | tidy_keys(entries, "-")
                )
    return spec.rules_type.parse(merged, source)


def _from_mapping(spec: GameSpec, entries: Mapping[str, Any], source: str) -> Rules:
    """A file's or a config's rules: changes to a preset, or with `preset = "none"` all the values."""
    with found_in(source):
        changes = tidy_keys(entries)
    check_format(source, changes.pop("format", RULES_FORMAT), RULES_FORMAT)
    with found_in(source):
        if (game := changes.pop("game", spec.name)) != spec.name and find_game(game) is not spec:
            raise HanafudaError(f"These are rules for {game}, not for {spec.name}.")
        preset = one_of("preset", changes.pop("preset", spec.presets[0]), [*spec.presets, "none"])
    if preset == "none":
        return spec.rules_type.parse(changes, source)
    return _changed(spec, _preset(spec, preset), changes, source)


@functools.cache
def _preset(spec: GameSpec, name: str) -> Rules:
    entries = read_toml(spec.preset_folder / f"{name}.toml") if spec.preset_folder else {}
    return _from_mapping(spec, {"preset": "none", **entries}, f"The preset {name}")


def find_rules(spec: GameSpec, given: object) -> Rules:
    if given is None:
        return _preset(spec, spec.presets[0])
    if isinstance(given, Rules):
        if given.game != spec.name:
            raise HanafudaError(f"These are rules for {given.game}, not for {spec.name}.")
        return given
    if isinstance(given, Mapping):
        return _from_mapping(spec, given, "rules")
    if not isinstance(given, str | os.PathLike):
        raise HanafudaError(
            f"rules is a preset's name, a TOML file's path or a rules object, not {brief(given)}."
        )
    if lowered(given) in spec.presets:
        return _preset(spec, lowered(given))
    if isinstance(given, str) and not (is_file(given) or "." in given or os.sep in given):
        raise unknown("preset", given, spec.presets)
    path = as_path(given)
    return _from_mapping(spec, read_toml(path), str(path))


def rules(game: str = "koikoi", rules: RulesLike = None, **changes: Any) -> Rules:
    """A rules object: a preset, a TOML file or other rules, with any of their keys changed."""
    spec = find_game(game)
    base = find_rules(spec, rules)
    return _changed(spec, base, tidy_keys(changes), "rules") if changes else base
