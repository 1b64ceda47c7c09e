"""What a person types."""

import re
import sys
import unicodedata

from hanafuda_env.render.terminal import Terminal
from hanafuda_env.support.errors import printable

_MAX_LINE_LENGTH = 200
_QUIT = ("q", "quit", "exit")


class Quit(Exception):
    """The person asked to leave, or the input ended."""


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def normalise(text: str) -> str:
    # A dash before a digit stays, so that -1 is not taken for move 1.
    return " ".join(re.sub(r"[-_](?=[a-z])", " ", unicodedata.normalize("NFKC", text).lower()).split())


def _read_piece() -> str:
    # Bytes, because the text layer gives up on a whole buffer over one byte that it cannot decode.
    try:
        piece = getattr(sys.stdin, "buffer", sys.stdin).readline(_MAX_LINE_LENGTH) if sys.stdin else ""
    except OSError:
        return ""
    return piece if isinstance(piece, str) else piece.decode("utf-8-sig", "replace")


def _read_line() -> str | None:
    """The next line, or None at the end of input. An over-long one is cut to something that means nothing."""
    line = piece = _read_piece()
    while piece and not piece.endswith("\n"):
        piece = _read_piece()
        if piece.strip():
            line = f"{line[:20].strip()}..."
    return line.strip() if line else None


def ask(terminal: Terminal, prompt: str) -> str:
    """The answer, in lower case and with single spaces."""
    terminal.show(prompt, end=" ")
    line = _read_line()
    if line is None or not is_interactive():
        terminal.show(printable(line or "")[:20])
    if line is None or normalise(line) in _QUIT:
        raise Quit
    return normalise(line)
