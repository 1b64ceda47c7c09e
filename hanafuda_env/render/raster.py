"""A drawing as pixels. It uses Pillow's own font, so that it looks the same on every machine."""

import functools
import io

from hanafuda_env.render.shapes import Box, Drawing, Face, art, card_height
from hanafuda_env.support.light_install import packages_for

with packages_for("A picture as PNG or pixels", "pillow", "resvg-py"):
    import resvg_py
    from PIL import Image, ImageDraw, ImageFont

_ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}
_MASTER_WIDTH = 240
_SMOOTHING = 3

_font = functools.cache(ImageFont.load_default)


@functools.cache
def _master(card: int | None) -> Image.Image:
    png = resvg_py.svg_to_bytes(art(card), width=_MASTER_WIDTH, skip_system_fonts=True)
    return Image.open(io.BytesIO(png)).convert("RGBA")


@functools.lru_cache(maxsize=1024)
def _face(card: int | None, width: int) -> Image.Image:
    return _master(card).resize((width, card_height(width)), Image.Resampling.LANCZOS)


@functools.lru_cache(maxsize=64)
def _rounded(width: int, height: int, radius: int) -> Image.Image:
    """A box's mask, drawn large and reduced because Pillow does not smooth edges."""
    mask = Image.new("L", (width * _SMOOTHING, height * _SMOOTHING))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, mask.width - 1, mask.height - 1), radius * _SMOOTHING, 255)
    return mask.reduce(_SMOOTHING)


@functools.lru_cache(maxsize=1024)
def _lettering(text: str, size: int, anchor: str) -> tuple[Image.Image, int, int]:
    """A text's mask, and its offset from the anchor."""
    text = text.replace("ö", "oe")  # the font has only ASCII
    left, top, right, bottom = map(int, _font(size).getbbox(text, anchor=anchor))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, _font(size), anchor)
    return mask, left, top


def to_image(drawing: Drawing, scale: int = 1) -> Image.Image:
    image = Image.new("RGB", (drawing.width * scale, drawing.height * scale), drawing.background)
    for shape in drawing.shapes:
        x, y = shape.x * scale, shape.y * scale
        if isinstance(shape, Face):
            face = _face(shape.card, shape.width * scale)
            image.paste(face, (x, y), face)
        elif isinstance(shape, Box):
            image.paste(
                shape.fill, (x, y), _rounded(shape.width * scale, shape.height * scale, shape.radius * scale)
            )
        else:
            mask, left, top = _lettering(shape.text, shape.size * scale, _ANCHORS[shape.anchor])
            image.paste(shape.fill, (x + left, y + top), mask)
    return image
