"""A drawing as SVG."""

import functools
import re
from html import escape

from hanafuda_env.render.shapes import ART_WIDTH, Box, Drawing, Face, Shape, art, art_name


@functools.cache
def _definition(card: int | None) -> str:
    body = re.sub(r"</?svg[^>]*>|\n", "", art(card))
    return f'<g id="card-{art_name(card)}">{body}</g>'


def _element(shape: Shape) -> str:
    if isinstance(shape, Face):
        placed = f"translate({shape.x} {shape.y})scale({shape.width / ART_WIDTH:.3g})"
        return f'<use href="#card-{art_name(shape.card)}" transform="{placed}"/>'
    common = f'x="{shape.x}" y="{shape.y}" fill="{shape.fill}"'
    if isinstance(shape, Box):
        return f'<rect {common} width="{shape.width}" height="{shape.height}" rx="{shape.radius}"/>'
    anchor = "" if shape.anchor == "middle" else f' text-anchor="{shape.anchor}"'
    return f'<text {common} font-size="{shape.size}"{anchor}>{escape(shape.text)}</text>'


def to_svg(drawing: Drawing) -> str:
    width, height = drawing.width, drawing.height
    used = dict.fromkeys(shape.card for shape in drawing.shapes if isinstance(shape, Face))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" text-anchor="middle" '
        'font-family="Helvetica,Arial,DejaVu Sans,sans-serif">'
        f"<title>{escape(drawing.title)}</title><defs>{''.join(map(_definition, used))}</defs>"
        f"{''.join(map(_element, (Box(0, 0, width, height, drawing.background, 12), *drawing.shapes)))}</svg>"
    )
