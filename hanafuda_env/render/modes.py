"""The environments' render modes."""

import warnings
from typing import Any

from hanafuda_env import render
from hanafuda_env.core.view import View
from hanafuda_env.support.errors import HanafudaNotice, one_of

RENDER_MODES = ("human", "ansi", "rgb_array")
RENDER_FPS = 1


def check_render_mode(mode: object) -> str | None:
    return None if mode is None else one_of("render mode", mode, RENDER_MODES)


def render_as(mode: str | None, view: View) -> Any:
    if mode == "ansi":
        return render.text(view)
    if mode == "rgb_array":
        return render.pixels(view)
    if mode == "human":
        render.show(view)
    else:
        warnings.warn("render() needs an environment made with a render_mode.", HanafudaNotice, stacklevel=3)
    return None
