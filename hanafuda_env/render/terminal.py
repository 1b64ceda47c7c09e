"""Coloured cards on a terminal."""

from rich.console import Console, RenderableType
from rich.text import Text

from hanafuda_env.cards import DECK
from hanafuda_env.games.narrator import Phrase
from hanafuda_env.render.listing import label, numbered

# Each sets both colours, so that it reads alike on light and dark backgrounds.
_STYLES = {
    "light": "color(16) on color(220)",
    "animal": "color(231) on color(28)",
    "poetry": "color(231) on color(160)",
    "red": "color(16) on color(217)",
    "blue": "color(231) on color(26)",
    "plain": "color(16) on color(252)",
}


def card_style(card: int) -> str:
    return _STYLES[DECK[card].ribbon or DECK[card].kind]


def coloured(phrase: Phrase, *, ids: bool = False) -> Text:
    name = numbered if ids else label
    return Text.assemble(
        *(part if isinstance(part, str) else (name(part), card_style(part)) for part in phrase)
    )


class Terminal(Console):
    """A console that reads no markup in text, and prints in any encoding."""

    def __init__(self) -> None:
        super().__init__(markup=False, emoji=False, highlight=False, force_jupyter=False)

    def show(self, *lines: RenderableType) -> None:
        with self.capture() as captured:
            for line in lines:
                self.print(line)
        self.file.write(captured.get().encode(self.encoding, "replace").decode(self.encoding))
        self.file.flush()
