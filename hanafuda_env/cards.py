"""The 48 cards: their names and kinds, and the ways in which users name them."""

import difflib
import functools
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hanafuda_env.support.errors import HanafudaError, brief, whole


@dataclass(frozen=True)
class Card:
    id: int
    name: str
    month: str
    plant: str
    kind: str  # light, animal, ribbon or plain
    points: int
    ribbon: str | None = None  # poetry, blue or red


_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

DECK = tuple(
    Card(
        id=4 * number + position,
        name=entry["name"],
        month=month["name"],
        plant=month["plant"],
        kind=entry["kind"],
        points=_DATA["points"][entry["kind"]],
        ribbon=entry.get("ribbon"),
    )
    for number, month in enumerate(_DATA["months"])
    for position, entry in enumerate(month["cards"])
)
KINDS = ("light", "animal", "ribbon", "plain")

# Dashes part words, romaji's marks for long vowels are dropped, and katakana read as hiragana.
_FOLDED = str.maketrans(
    {"-": " ", "_": " ", "\N{COMBINING MACRON}": "", "\N{COMBINING CIRCUMFLEX ACCENT}": ""}
    | {chr(kana + ord("ァ") - ord("ぁ")): chr(kana) for kana in range(ord("ぁ"), ord("ゖ") + 1)}
)


def _tidy(name: str) -> str:
    folded = unicodedata.normalize("NFKD", name).lower().translate(_FOLDED)
    return " ".join(unicodedata.normalize("NFC", folded).split())


def _index(words_of: Callable[[Card], Iterable[str]]) -> dict[str, set[int]]:
    """For each word, the cards that it fits."""
    fitting: dict[str, set[int]] = {}
    for one in DECK:
        for word in words_of(one):
            fitting.setdefault(_tidy(word), set()).add(one.id)
    return fitting


def _own_words(one: Card) -> list[str]:
    """Those that tell a card from the others of its month: "crane", "light", "plain 2"."""
    also = _DATA["months"][one.id // 4]["cards"][one.id % 4].get("also", ())
    kinds = [one.kind, *_DATA["kinds"][one.kind], *_DATA["ribbons"].get(one.ribbon, ())]
    numbered = [f"{kind}{gap}{one.name[-1]}" for kind in kinds for gap in ("", " ") if one.name[-1].isdigit()]
    return [one.name.removeprefix(one.plant), *also, *kinds, *numbered]


_MONTHS = _index(lambda one: (one.month, one.plant, *_DATA["months"][one.id // 4]["also"]))
_OWN_WORDS = _index(_own_words)
_KIND_GROUPS = _index(lambda one: [f"{one.kind}s", *[f"{one.ribbon} ribbons"] * bool(one.ribbon)])
_GROUPS = _KIND_GROUPS | _MONTHS


def cards_named(name: str) -> tuple[int, ...]:
    """Every card that a name fits: one for "August light", two for "January plain", none for "rose"."""
    text = _tidy(name)
    found = set(_OWN_WORDS.get(text) or _GROUPS.get(text) or ())
    for month in filter(text.startswith, _MONTHS):
        rest = text.removeprefix(month).lstrip()
        for link in ("", *_DATA["links"]):
            found |= _MONTHS[month] & _OWN_WORDS.get(rest.removeprefix(link).lstrip(), set())
    return tuple(sorted(found))


def _months_meant(text: str) -> set[int]:
    """The first card of each month that a tidy name mentions, or failing that seems to misspell."""
    words = [word for word in _MONTHS if re.search(rf"(?<![a-z\d十]){word}(?![a-z])", text)]
    for typed in () if words else text.split():
        if difflib.get_close_matches(typed, _MONTHS, cutoff=0.8):  # a rival need not come as close
            words += difflib.get_close_matches(typed, _MONTHS, len(_MONTHS), cutoff=0.7)
    return {min(_MONTHS[word]) for word in words}


def _hint(name: str, groups: Iterable[str]) -> str:
    """It stays within the month that the name speaks of, and is empty where that is in doubt."""
    text = _tidy(name[:100])
    months = _months_meant(text)
    if len(months) == 1:
        cards = DECK[min(months) :][:4]
        return f" {cards[0].month} has {', '.join(one.name for one in cards)}."
    if months or any(word in _OWN_WORDS for word in text.split()):
        return ""
    singles = [word for word, cards in _OWN_WORDS.items() if len(cards) == 1]
    return "".join(
        f" Did you mean {near!r}?" for near in difflib.get_close_matches(text, [*singles, *groups], 1)
    )


def _one_card(name: str, what: str, groups: Iterable[str] = ()) -> int:
    found = cards_named(name)
    if not found:
        raise HanafudaError(f"Unknown {what} {brief(name)}.{_hint(name, groups)}")
    if len(found) > 1:
        raise HanafudaError(
            f"{brief(name)} fits several cards: {', '.join(DECK[one].name for one in found)}."
        )
    return found[0]


def card(name: str | int) -> int:
    """The id of a card, given its id or a name: "moon", "August light", "May plain 2", "芒に月", "비광"."""
    return _one_card(name, "card") if isinstance(name, str) else whole("A card id", name, 0, len(DECK) - 1)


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
        if isinstance(item, str):
            found |= _GROUPS.get(_tidy(item)) or {_one_card(item, "card or group of cards", _KIND_GROUPS)}
        else:
            found.add(card(item))
    return tuple(sorted(found))


def to_bits(ids: Iterable[int]) -> int:
    """A set of cards or actions as the engine holds it: bit n stands for id n."""
    return sum(1 << number for number in set(ids))


@functools.lru_cache(maxsize=4096)
def from_bits(bits: int) -> tuple[int, ...]:
    ids = []
    while bits:
        lowest = bits & -bits
        ids.append(lowest.bit_length() - 1)
        bits ^= lowest
    return tuple(ids)
