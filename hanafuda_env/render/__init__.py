"""Positions as text and pictures. Rich, Pillow and resvg are imported only by what draws with them."""

import sys

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.core.game import Game
from hanafuda_env.core.position import RENDERERS
from hanafuda_env.core.view import View
from hanafuda_env.render.listing import listing, numbered, plain
from hanafuda_env.render.pictures import picture
from hanafuda_env.render.scene import scene_of

__all__ = ["pixels", "show", "svg", "text"]


def text(position: Game | View) -> str:
    """Plain text: of a view what its seat knows, of a game every hand and the stock's order."""
    return "\n".join(map(plain, listing(scene_of(position))))


def svg(position: Game | View) -> str:
    return picture(position).svg()


def pixels(position: Game | View) -> NDArray[np.uint8]:
    """The picture as RGB, [height, width, 3]. All views of a game and player count have one size."""
    return picture(position).pixels()


def show(position: Game | View) -> None:
    """Display the picture in Jupyter, and coloured text anywhere else."""
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        ipython.display.display(picture(position))
        return

    from hanafuda_env.render.terminal import Terminal, coloured

    terminal = Terminal()
    terminal.show(*(coloured(line, numbered) for line in listing(scene_of(position))), "")


RENDERERS.update(text=text, svg=svg)
