"""Pictures of cards and positions, for notebooks and files."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import card_set
from hanafuda_env.core.game import Game
from hanafuda_env.core.view import View
from hanafuda_env.render.scene import scene_of
from hanafuda_env.render.shapes import Drawing
from hanafuda_env.render.sheet import draw_cards, draw_deck
from hanafuda_env.render.table import draw_table
from hanafuda_env.render.vector import to_svg
from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.files import PathLike, as_path, replacing, write_atomically

_PNG_SCALE = 2  # sharp on dense screens and in print


class Picture:
    """It draws itself in Jupyter. `picture` makes one."""

    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing

    def svg(self) -> str:
        return to_svg(self._drawing)

    def pixels(self) -> NDArray[np.uint8]:
        """RGB, [height, width, 3]."""
        from hanafuda_env.render.raster import to_image

        return np.array(to_image(self._drawing))

    def save(self, path: PathLike) -> None:
        """Write a .svg or .png file."""
        target = as_path(path)
        if target.suffix.lower() == ".svg":
            write_atomically(target, self.svg().encode())
        elif target.suffix.lower() == ".png":
            from hanafuda_env.render.raster import to_image

            with replacing(target) as file:
                to_image(self._drawing, _PNG_SCALE).save(file, "PNG")
        else:
            raise HanafudaError(f"Cannot write {target}: a picture's name ends in .svg or .png.")

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Picture: {self._drawing.title}>"


def picture(cards: Iterable[int | str] | int | str | Game | View | None = None) -> Picture:
    """A picture of cards with their ids and names, or of the table of a game or a view.

    `cards` holds ids, names and groups such as "lights", which are shown in the order given.
    Without it, the picture is of the whole deck.
    """
    if cards is None:
        return Picture(draw_deck())
    if isinstance(cards, Game | View):
        return Picture(draw_table(scene_of(cards)))
    several = np.iterable(cards) and not isinstance(cards, str | bytes | Mapping)
    items = cards if several and isinstance(cards, Iterable) else [cards]
    return Picture(draw_cards(list(dict.fromkeys(card for item in items for card in card_set([item])))))
