"""Where everything lies in the picture of a table. Cards shrink to fit, so its size never changes."""

import math
from collections.abc import Iterator, Sequence

from hanafuda_env.core.narrator import counted, priced
from hanafuda_env.render.scene import Scene, Seat
from hanafuda_env.render.shapes import Box, Drawing, Face, Label, Shape, card_height, shortened, text_width

WIDTH = 800
FELT, PANEL, INK, FAINT, GOLD, RED = "#1d4a3c", "#153a2f", "#f7efda", "#9fbfae", "#f0c05a", "#c8321f"

_LEFT, _RIGHT = 26, WIDTH - 26
_HEADER, _SEAT, _SMALL_SEAT, _MIDDLE, _STOCK = 44, 226, 118, 154, 92  # heights
_GAP, _GROUP_GAP, _ID_HEIGHT = 4, 14, 13
_YAKU_LEFT, _YAKU_LINES = 560, 6


def _card(x: int, y: int, width: int, card: int | None) -> Iterator[Shape]:
    yield Face(x, y, width, card)
    if card is not None:
        yield Label(x + width // 2, y + card_height(width) + 11, str(card), 10, FAINT, "middle")


def _spread(
    cards: Sequence[int | None],
    x: int,
    y: int,
    width: int,
    height: int,
    largest: int,
    *,
    centred: bool = False,
) -> Iterator[Shape]:
    """Cards in rows, as large as the space allows."""
    if not cards:
        return
    for size in range(largest, 0, -1):
        rows = math.ceil(len(cards) / ((width + _GAP) // (size + _GAP)))
        pitch = card_height(size) + _ID_HEIGHT + 2
        if rows * pitch <= height:
            break
    columns = math.ceil(len(cards) / rows)
    x += (width + _GAP - columns * (size + _GAP)) // 2 if centred else 0
    y += (height - rows * pitch) // 2
    for place, card in enumerate(cards):
        yield from _card(x + place % columns * (size + _GAP), y + place // columns * pitch, size, card)


def _groups(seat: Seat) -> dict[str, Sequence[int | None]]:
    """A seat's face-up cards, by caption."""
    if seat.zones is not None:
        return {name if cards else f"{name}: empty": cards for name, cards in seat.zones.items()}
    return {counted(len(cards), kind): cards for kind, cards in seat.captures.items()} or {"no captures": ()}


def _row(groups: dict[str, Sequence[int | None]], y: int) -> Iterator[Shape]:
    for size in range(32, 0, -1):
        spans = [
            max(len(cards) * (size + 2), text_width(caption, 10)) + _GROUP_GAP
            for caption, cards in groups.items()
        ]
        if sum(spans) - _GROUP_GAP <= _RIGHT - _LEFT:
            break
    x = _LEFT
    for (caption, cards), span in zip(groups.items(), spans, strict=True):
        yield Label(x, y + (9 if cards else 44), caption, 10, FAINT)
        for place, card in enumerate(cards):
            yield from _card(x + place * (size + 2), y + 14, size, card)
        x += span


def _yaku(seat: Seat, y: int) -> Iterator[Shape]:
    lines = list(seat.yaku.items())
    if len(lines) > _YAKU_LINES:
        rest = lines[_YAKU_LINES - 1 :]
        lines[_YAKU_LINES - 1 :] = [(f"{len(rest)} more", sum(points for _, points in rest))]
    for number, (name, points) in enumerate(lines):
        right = _RIGHT - max(24, text_width(f" {points}", 13))
        yield Label(right, y + 16 * number, shortened(name, 13, right - _YAKU_LEFT), 13, GOLD, "end")
        yield Label(_RIGHT, y + 16 * number, str(points), 13, GOLD, "end")


def _seat(seat: Seat, y: int, height: int) -> Iterator[Shape]:
    if seat.to_move:
        yield Box(10, y - 2, WIDTH - 20, height + 4, GOLD, 10)
    yield Box(12, y, WIDTH - 24, height, PANEL)
    yield Label(_LEFT, y + 23, seat.name, 15, INK)
    x = _LEFT + text_width(seat.name, 15) + 8
    for badge in (*seat.notes, *seat.badges):
        width = text_width(badge, 11) + 14
        yield Box(x, y + 9, width, 18, RED if badge in seat.badges else INK, 9)
        yield Label(x + width // 2, y + 22, badge, 11, INK if badge in seat.badges else PANEL, "middle")
        x += width + 6
    score = counted(seat.score, "point")
    yield Label(_RIGHT, y + 23, score, 15, INK, "end")
    hand = [*seat.hand, *[None] * seat.hidden]
    if height == _SMALL_SEAT:
        right = _RIGHT - text_width(score, 15) - _GROUP_GAP
        if seat.yaku:
            yield Label(right, y + 23, shortened(priced(seat.yaku), 13, right - x), 13, GOLD, "end")
        yield from _row({"hand" if hand else "no hand": hand, **_groups(seat)}, y + 32)
        return
    yield from _spread(hand, _LEFT, y + 33, _YAKU_LEFT - _LEFT - 16, 103, 54)
    yield from _yaku(seat, y + 46)
    yield from _row(_groups(seat), y + 141)


def _middle(scene: Scene, y: int) -> Iterator[Shape]:
    size, top = 60, y + 22
    below = top + card_height(size)
    if scene.stock_size:
        yield Face(_LEFT, top, size, None)
    yield Label(_LEFT + size // 2, below + 15, f"stock {scene.stock_size}", 11, FAINT, "middle")
    x = _LEFT + size + 20
    if scene.pending is not None:
        yield Label(x + size // 2, top - 8, "pending", 11, GOLD, "middle")
        yield Box(x - 2, top - 2, size + 4, card_height(size) + 4, GOLD, 6)
        yield Face(x, top, size, scene.pending)
        yield Label(x + size // 2, below + 15, str(scene.pending), 10, GOLD, "middle")
    if scene.buried:
        yield Label(x, top - 8, "under the stock, in the order of drawing", 11, FAINT)
        yield from _spread(scene.buried, x, top, _RIGHT - x, _MIDDLE - 34, size)
    x += size + 20
    yield from _spread(scene.field or (), x, y + 6, _RIGHT - x, _MIDDLE - 8, size, centred=True)


def draw_table(scene: Scene) -> Drawing:
    shapes: list[Shape] = [
        Label(_LEFT, 28, scene.title, 16, INK),
        Label(
            _RIGHT,
            28,
            shortened(scene.status, 14, _RIGHT - _LEFT - text_width(scene.title, 16)),
            14,
            GOLD,
            "end",
        ),
    ]
    y = _HEADER
    height = _SEAT if len(scene.far) == 1 else _SMALL_SEAT
    for seat in scene.far:
        shapes += _seat(seat, y, height)
        y += height + 8
    shapes += _middle(scene, y - 8)
    y += _MIDDLE - 8
    shapes += _seat(scene.near, y, _SEAT)
    y += _SEAT + 12
    if scene.stock is not None:
        shapes.append(Label(_LEFT, y + 10, "The stock, top card first", 11, FAINT))
        shapes += _spread(scene.stock, _LEFT, y + 16, _RIGHT - _LEFT, _STOCK - 22, 32)
        y += _STOCK
    return Drawing(f"{scene.title}. {scene.status}.", WIDTH, y, FELT, tuple(shapes))
