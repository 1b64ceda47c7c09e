"""The 48 cards: their names and kinds, and the ways in which users name them."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hanafuda_env.support.errors import HanafudaError, brief, unknown, whole


@dataclass(frozen=True)
class Card:
    id: int
    name: str
    month: str
    plant: str
    kind: str  # light, animal, ribbon or plain
    points: int
    ribbon: str | None = None  # poetry, blue or red


def _read_deck() -> tuple[Card, ...]:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return tuple(
        Card(
            id=4 * number + position,
            month=month["name"],
            plant=month["plant"],
            points=data["points"][entry["kind"]],
            **entry,
        )
        for number, month in enumerate(data["months"])
        for position, entry in enumerate(month["cards"])
    )


DECK = _read_deck()
KINDS = ("light", "animal", "ribbon", "plain")


def _name_cards() -> tuple[dict[str, int], dict[str, list[int]]]:
    singles: dict[str, int] = {}
    groups: dict[str, list[int]] = {}
    for entry in DECK:
        month = entry.month.lower()
        singles[entry.name] = singles[entry.name.replace(entry.plant, month)] = entry.id
        for group in (f"{entry.kind}s", month, entry.plant, entry.ribbon and f"{entry.ribbon} ribbons"):
            if group:
                groups.setdefault(group, []).append(entry.id)
    return singles, groups


_SINGLES, _GROUPS = _name_cards()


def _tidy(name: str) -> str:
    return " ".join(name.lower().replace("-", " ").replace("_", " ").split())


def card(name: str | int) -> int:
    """The id of a card, given its name ("moon", "pine ribbon", "May plain 2") or its id."""
    if not isinstance(name, str):
        return whole("A card id", name, 0, len(DECK) - 1)
    if _tidy(name) not in _SINGLES:
        raise unknown("card", name, _SINGLES)
    return _SINGLES[_tidy(name)]


def card_name(card_id: int) -> str:
    """The name of a card: `card_name(28)` is "moon"."""
    return DECK[card(card_id)].name


def _items(cards: Any) -> list[Any]:
    try:
        if not isinstance(cards, str | bytes | Mapping):
            return list(cards)
    except TypeError:
        pass
    raise HanafudaError(f"Expected a list of cards, not {brief(cards)}.")


def card_list(cards: object) -> tuple[int, ...]:
    """Ids, in the order given, from a list of ids and names."""
    return tuple(card(item) for item in _items(cards))


def card_set(cards: object) -> tuple[int, ...]:
    """Sorted ids from ids, names and groups such as "lights", "blue ribbons" or "August"."""
    found: set[int] = set()
    for item in [cards] if isinstance(cards, str) else _items(cards):
        if isinstance(item, str) and _tidy(item) not in _SINGLES:
            if _tidy(item) not in _GROUPS:
                raise unknown("card or group of cards", item, [*_SINGLES, *_GROUPS])
            found.update(_GROUPS[_tidy(item)])
        else:
            found.add(card(item))
    return tuple(sorted(found))


def to_bits(ids: Iterable[int]) -> int:
    """A set of cards or actions as the engine holds it: bit n stands for id n."""
    return sum(1 << number for number in set(ids))


def from_bits(bits: int) -> tuple[int, ...]:
    ids = []
    while bits:
        lowest = bits & -bits
        ids.append(lowest.bit_length() - 1)
        bits ^= lowest
    return tuple(ids)
