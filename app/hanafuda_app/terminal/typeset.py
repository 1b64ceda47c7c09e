"""Lines for a terminal: wrapped phrases, rules and rows of cards."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text

from hanafuda_env.cards import DECK
from hanafuda_env.core.narrator import Phrase
from hanafuda_env.render.listing import label, short_name
from hanafuda_env.render.terminal import card_style, chip

_TILE = 6  # the least width inside a card's frame
_FRAME, _ASCII_FRAME = tuple("╭╮╰╯─│"), tuple("++++-|")


def _words(phrase: Phrase, name: Callable[[int], str]) -> Iterator[Text]:
    """The pieces between which a line may break. A card is never split, nor parted from its full stop."""
    word = Text()
    for part in phrase:
        if isinstance(part, int):
            word += chip(part, name)
            continue
        for piece in re.split("( )", part):
            if piece == " ":
                yield word
                word = Text()
            else:
                word += piece
    yield word


def face_name(card: int) -> str:
    """A card's name where its month and kind are already told; nothing for most plains."""
    return short_name(card).removesuffix(DECK[card].kind).strip()


@dataclass(frozen=True)
class Typesetter:
    width: int
    ascii_only: bool
    kind_of: Callable[[int], str]  # as the game counts a card

    @property
    def _frame(self) -> tuple[str, ...]:
        return _ASCII_FRAME if self.ascii_only else _FRAME

    def wrap(self, phrase: Phrase, lead: Text | str = "", name: Callable[[int], str] = label) -> list[Text]:
        """A phrase after `lead`, with its further lines indented as far."""
        return self.fill(list(_words(phrase, name)), lead)

    def fill(self, words: Sequence[Text], lead: Text | str = "") -> list[Text]:
        start = Text.assemble(lead)
        lines = [Text.assemble(start, *words[:1])]
        for word in words[1:]:
            if lines[-1].cell_len + 1 + word.cell_len > self.width:
                lines.append(Text.assemble(" " * start.cell_len, word))
            else:
                lines[-1] += Text.assemble(" ", word)
        return lines

    def rule(self, left: str, right: str = "") -> list[Text]:
        dash = self._frame[4]
        start = Text.assemble((f"{dash * 2} ", "dim"), (left, "bold"), " ")
        end = Text.assemble(" ", (right, "bold"), (f" {dash * 2}", "dim")) if right else Text()
        room = self.width - start.cell_len - end.cell_len
        if room < 0 and right:
            return [*self.rule(left), *self.wrap((right,))]
        return [Text.assemble(start, (dash * room, "dim"), end)]

    def _tile(self, card: int) -> list[Text]:
        top_left, top_right, bottom_left, bottom_right, dash, side = self._frame
        width = max(_TILE, len(face_name(card)))
        rows = (
            f"{top_left}{DECK[card].month[:3].center(width, dash)}{top_right}",
            f"{side}{face_name(card).center(width)}{side}",
            f"{bottom_left}{self.kind_of(card).center(width, dash)}{bottom_right}",
        )
        return [Text(row, card_style(card)) for row in rows]

    def _rows(self, cards: Sequence[int], gap: int) -> list[Text]:
        rows: list[list[list[Text]]] = []
        used = self.width
        for tile in map(self._tile, cards):
            if used + tile[0].cell_len > self.width:
                rows.append([])
                used = 0
            rows[-1].append(tile)
            used += tile[0].cell_len + gap
        return [Text(" " * gap).join(parts) for row in rows for parts in zip(*row, strict=True)]

    def tiles(self, cards: Sequence[int]) -> list[Text]:
        """Cards three lines high, with month, name and kind. They close up where that saves a row."""
        return min(self._rows(cards, 1), self._rows(cards, 0), key=len)
