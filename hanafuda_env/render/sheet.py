"""Where everything lies in a picture of loose cards."""

import math
from collections.abc import Iterator, Sequence

from hanafuda_env.cards import DECK
from hanafuda_env.render.shapes import Drawing, Face, Label, Shape, card_height
from hanafuda_env.render.table import FELT, GOLD, INK

_MARGIN, _CARD, _PITCH, _ROW = 14, 72, 92, 180
_HEADING, _MONTH_GAP, _COLUMNS = 26, 36, 8


def _named(card: int, x: int, y: int) -> Iterator[Shape]:
    middle, below = x + _PITCH // 2, y + card_height(_CARD)
    yield Face(middle - _CARD // 2, y, _CARD, card)
    yield Label(middle, below + 15, str(card), 12, GOLD, "middle")
    name, plant = DECK[card].name, DECK[card].plant
    lines = [plant, name.removeprefix(f"{plant} ")] if name.startswith(plant) else [name]
    for number, line in enumerate(lines):
        yield Label(middle, below + 29 + 13 * number, line, 11, INK, "middle")


def draw_cards(cards: Sequence[int]) -> Drawing:
    shapes: list[Shape] = []
    for place, card in enumerate(cards):
        row, column = divmod(place, _COLUMNS)
        shapes += _named(card, _MARGIN + column * _PITCH, _MARGIN + 6 + row * _ROW)
    if not cards:
        shapes.append(Label(_MARGIN + _PITCH // 2, _ROW // 2 + 8, "no cards", 12, INK, "middle"))
    width = 2 * _MARGIN + _PITCH * min(len(cards) or 1, _COLUMNS)
    height = _MARGIN + _ROW * math.ceil((len(cards) or 1) / _COLUMNS)
    title = ", ".join(DECK[card].name for card in cards) or "no cards"
    return Drawing(title, width, height, FELT, tuple(shapes))


def draw_deck() -> Drawing:
    shapes: list[Shape] = []
    for card in DECK:
        row, column = divmod(card.id, _COLUMNS)
        x, y = _MARGIN + column * _PITCH + column // 4 * _MONTH_GAP, _MARGIN + row * (_ROW + _HEADING)
        if column % 4 == 0:
            shapes.append(Label(x + (_PITCH - _CARD) // 2, y + 16, f"{card.month}: {card.plant}", 14, INK))
        shapes += _named(card.id, x, y + _HEADING)
    width = 2 * _MARGIN + _COLUMNS * _PITCH + _MONTH_GAP
    height = _MARGIN + len(DECK) // _COLUMNS * (_ROW + _HEADING)
    return Drawing("The deck, month by month", width, height, FELT, tuple(shapes))
