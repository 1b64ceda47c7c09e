"""A scene as lines of text, with each card's id."""

from collections.abc import Iterator, Sequence

from hanafuda_env.cards import DECK
from hanafuda_env.core.narrator import Phrase, counted
from hanafuda_env.render.scene import Scene, Seat

_WIDTH, _MARGIN = 80, 11


def short_name(card: int) -> str:
    """What tells a card from the others of its month. The plains of a month play alike."""
    entry = DECK[card]
    if entry.ribbon:
        return f"{entry.ribbon} ribbon"
    return entry.kind if entry.name.startswith(entry.plant) else entry.name


def label(card: int) -> str:
    return f"{DECK[card].month[:3]} {short_name(card)}"


def numbered(card: int) -> str:
    return f"{card} {label(card)}"


def plain(phrase: Phrase) -> str:
    return "".join(part if isinstance(part, str) else f"[{numbered(part)}]" for part in phrase)


def _entry(heading: str, items: Sequence[str | int]) -> Iterator[Phrase]:
    line: Phrase = (heading.ljust(_MARGIN - 1),)
    for item in items or ["none"]:
        if len(line) > 1 and len(plain((*line, " ", item))) > _WIDTH:
            yield line
            line = (" " * (_MARGIN - 1),)
        line = (*line, " ", item)
    yield line


def _seat(seat: Seat) -> Iterator[Phrase]:
    yield (", ".join([f"{seat.name}: {counted(seat.score, 'point')}", *seat.notes, *seat.badges]),)
    yield from _entry("  hand", [*seat.hand, *([counted(seat.hidden, "hidden card")] if seat.hidden else [])])
    for kind, cards in seat.captures.items():
        yield from _entry(f"  {kind}s", cards)
    for name, cards in (seat.zones or {}).items():
        yield from _entry(f"  {name}", cards)
    if seat.yaku:
        *others, last = (f"{name} {points}" for name, points in seat.yaku.items())
        yield from _entry("  yaku", [*(f"{one}," for one in others), last])


def listing(scene: Scene) -> Iterator[Phrase]:
    yield (f"{scene.title}. {scene.status}.",)
    for seat in scene.far:
        yield ()
        yield from _seat(seat)
    yield ()
    if scene.field is not None:
        yield from _entry("Field", scene.field)
    if scene.pending is not None:
        yield from _entry("Pending", [scene.pending])
    size = counted(scene.stock_size, "card")
    part, cards = ("top first", scene.stock) if scene.stock else ("ending in", scene.buried)
    yield from _entry("Stock", [f"{size}, {part}:", *cards] if cards else [size])
    yield ()
    yield from _seat(scene.near)
