"""Labels for a Matplotlib figure, and saving one."""

import io
import re
import textwrap
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from hanafuda_env.support.errors import HanafudaError, printable
from hanafuda_env.support.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = ".png", ".svg", ".pdf"
LONGEST_LABEL = 72


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise HanafudaError(
            f"A plot's name ends in {', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}, unlike {path}."
        )


def label(name: str, width: int) -> str:
    """A user's text in lines, with nothing that Matplotlib would read as mathematics."""
    text = printable(name)
    if len(text) > LONGEST_LABEL:
        text = f"{text[: LONGEST_LABEL // 2 - 1]}…{text[-LONGEST_LABEL // 2 :]}"
    lines = [""]
    for word in re.split(r"(?<=[/:= ])|(?<=,)(?!\d)", text):
        if len(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return "\n".join(textwrap.fill(line, width) for line in lines if line).replace("$", r"\$")


def to_bytes(figure: "Figure", kind: str) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format=kind, dpi=130, bbox_inches="tight")
    return picture.getvalue()


def save_figure(figure: "Figure", path: Path) -> None:
    check_suffix(path)
    write_atomically(path, to_bytes(figure, path.suffix[1:].lower()))
