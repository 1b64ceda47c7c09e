"""Events: what happened in a match, as narrators and agents read it."""

import functools
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hanafuda_env.cards import from_bits
from hanafuda_env.engine.log import CHANCE, EVENT_COLUMNS

ROW = struct.Struct(f"={len(EVENT_COLUMNS)}q")
EVENT_BYTES = ROW.size


@dataclass(frozen=True, slots=True)
class Event:
    kind: str
    seat: int
    cards: tuple[int, ...] = ()
    points: int = 0
    name: str | None = None  # which yaku, bonus or lucky hand


def seen_by(seat: int, rows: bytes) -> bytes:
    """The logged rows that a seat saw."""
    return b"".join(ROW.pack(*row) for row in ROW.iter_unpack(rows) if row[-1] >> seat & 1)


def without_chance(rows: bytes) -> bytes:
    return b"".join(ROW.pack(*row) for row in ROW.iter_unpack(rows) if row[0] != CHANCE)


def chance_outcomes(rows: bytes) -> list[int]:
    return [points for kind, _, _, points, _, _ in ROW.iter_unpack(rows) if kind == CHANCE]


@functools.lru_cache(maxsize=16_384)  # each position of a round repeats the events of the one before
def _event(kind: str, seat: int, cards: int, points: int, name: str | None) -> Event:
    return Event(kind, seat, from_bits(cards), points, name)


def decode(rows: bytes, kinds: Sequence[str], event_names: Mapping[str, Sequence[str]]) -> tuple[Event, ...]:
    events = []
    for number, seat, cards, points, name, _ in ROW.iter_unpack(rows):
        kind = kinds[number - 1]
        names = event_names.get(kind)
        events.append(_event(kind, seat, cards, points, names[name] if names else None))
    return tuple(events)
