"""The few shapes that every picture is made of, so that one layout serves SVG and pixels."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

ART_WIDTH, ART_HEIGHT = 120, 196


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    fill: str
    radius: int = 8


class Label(NamedTuple):
    x: int
    y: int  # of the baseline
    text: str
    size: int
    fill: str
    anchor: Literal["start", "middle", "end"] = "start"


class Face(NamedTuple):
    x: int
    y: int
    width: int
    card: int | None  # None for a card's back


Shape = Box | Label | Face


@dataclass(frozen=True)
class Drawing:
    title: str
    width: int
    height: int
    background: str
    shapes: tuple[Shape, ...]


def card_height(width: int) -> int:
    return round(width * ART_HEIGHT / ART_WIDTH)


def art_name(card: int | None) -> str:
    return "back" if card is None else f"{card:02}"


def art(card: int | None) -> str:
    """A card's SVG document."""
    return (Path(__file__).parents[1] / "art" / f"{art_name(card)}.svg").read_text(encoding="utf-8")


def text_width(text: str, size: int) -> int:
    """A generous guess, as the reader's font is not known."""
    wide = sum(char in "mwMW" or unicodedata.east_asian_width(char) in "WF" for char in text)
    return round(size * (wide + 0.6 * (len(text) - wide)))


def shortened(text: str, size: int, width: int) -> str:
    if text_width(text, size) <= width:
        return text
    while text and text_width(f"{text}...", size) > width:
        text = text[:-1]
    return f"{text}..."
