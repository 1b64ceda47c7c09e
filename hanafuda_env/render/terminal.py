"""Coloured cards on a terminal."""

from collections.abc import Callable

from hanafuda_env.cards import DECK
from hanafuda_env.core.narrator import Phrase
from hanafuda_env.render.listing import label
from hanafuda_env.support.light_install import packages_for

with packages_for("Coloured text", "rich"):
    from rich.console import Console
    from rich.style import Style
    from rich.text import Text

# Each sets both colours, so that it reads alike on light and dark backgrounds.
_STYLES = {
    "light": "color(16) on color(220)",
    "animal": "color(231) on color(28)",
    "poetry": "color(231) on color(160)",
    "red": "color(16) on color(217)",
    "blue": "color(231) on color(26)",
    "plain": "color(16) on color(252)",
}


def card_style(card: int) -> Style:
    return Style.parse(_STYLES[DECK[card].ribbon or DECK[card].kind])


def chip(card: int, name: Callable[[int], str] = label) -> Text:
    """A card within a line. Its brackets melt into the colour, and show where there is none."""
    style = card_style(card)
    edge = style + Style(color=style.bgcolor)
    return Text.assemble(("[", edge), (name(card), style), ("]", edge))


def coloured(phrase: Phrase, name: Callable[[int], str] = label) -> Text:
    return Text.assemble(*(part if isinstance(part, str) else chip(part, name) for part in phrase))


class Terminal(Console):
    """A console that reads no markup in text, and prints in any encoding."""

    def __init__(self) -> None:
        super().__init__(markup=False, emoji=False, highlight=False, force_jupyter=False)

    def show(self, *lines: Text | str, end: str = "\n") -> None:
        """Print lines as they are; wrapping them is the caller's job."""
        text = Text("\n").join(Text(line) if isinstance(line, str) else line for line in lines)
        with self.capture() as captured:
            self.print(text, end=end, soft_wrap=True)
        self.file.write(captured.get().encode(self.encoding, "replace").decode(self.encoding))
        self.file.flush()
