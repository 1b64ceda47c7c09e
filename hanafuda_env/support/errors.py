"""The error for bad input, and the checks that every entry point shares."""

import contextlib
import difflib
import importlib
import operator
import re
import reprlib
import shlex
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

EXCERPT = "\n  | "  # in a message, it begins a line that is shown as a line of its own
_EXCERPT_REACH = 60  # characters on each side of the place


class HanafudaError(ValueError):
    """Bad input. The message names the cause and is fit to show to a user."""


class HanafudaNotice(UserWarning):
    """Something works, but perhaps not as the user assumes."""


_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 80


def brief(value: object) -> str:
    """A user's value, quoted and cut to fit in a message."""
    return _brief.repr(value.item() if isinstance(value, np.generic) else value)


def printable(text: str) -> str:
    """A user's text with control characters spelt out, so that a terminal only shows it."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def excerpt(line: str, column: int) -> str:
    """The end of a message: a line of the user's file, with a mark under `column`, which counts from 0."""
    before = printable(line[max(0, column - _EXCERPT_REACH) : column])
    width = sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in before)
    return f"{EXCERPT}{before}{printable(line[column : column + _EXCERPT_REACH])}{EXCERPT}{' ' * width}^"


def shell_word(value: object) -> str:
    """A word of a suggested command, quoted for this system's shell. cmd.exe knows no single quotes."""
    text = str(value)
    if sys.platform == "win32":
        return text if re.fullmatch(r"[\w.:/\\+-]+", text) else f'"{text}"'
    return shlex.quote(text)


def unknown(what: str, name: object, known: Iterable[str]) -> HanafudaError:
    """The error for a name that is none of `known`, suggesting the nearest."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name)[:100].lower(), names, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choices = f" Choose from: {', '.join(names)}." if 0 < len(names) <= 24 else ""
    return HanafudaError(f"Unknown {what} {brief(name)}.{hint}{choices}")


@contextlib.contextmanager
def found_in(source: str) -> Iterator[None]:
    """Begin the message of any error inside with where the bad input lies."""
    try:
        yield
    except HanafudaError as error:
        raise HanafudaError(f"{source}: {error}") from None


def one_of(what: str, name: object, known: Iterable[str]) -> str:
    """`name` as `known` spells it, whatever its letter case."""
    names = list(known)
    if isinstance(name, str) and name.strip().lower() in names:
        return name.strip().lower()
    raise unknown(what, name, names)


def as_integer(value: Any) -> int | None:
    """The int that `value` stands for, or None. Booleans and floats stand for none."""
    if isinstance(value, bool | np.bool_):
        return None
    try:
        return operator.index(value)
    except TypeError:
        return None


def int_if_whole(value: Any) -> Any:
    """A setting such as 1e6 as an int. Past 2**53 a float may not be the number that was typed."""
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if is_whole else value


def whole(what: str, value: object, low: int, high: int) -> int:
    """`value` as an int from `low` to `high`."""
    number = as_integer(value)
    if number is None or not low <= number <= high:
        allowed = f"{low}" if low == high else f"a whole number from {low:,} to {high:,}"
        raise HanafudaError(f"{what} must be {allowed}, not {brief(value)}.")
    return number


def flag(what: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise HanafudaError(f"{what} must be true or false, not {brief(value)}.")
    return bool(value)


def from_extra(module: str, extra: str) -> Any:
    """A module that only one of the package's extras installs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name is None or not f"{module}.".startswith(f"{error.name}."):
            raise
        raise HanafudaError(
            f"This needs {error.name}, from the {extra} extra. In a clone, run scripts/setup.sh {extra} "
            f'or pip install ".[{extra}]".'
        ) from None
