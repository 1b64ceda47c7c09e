"""Finding the files of matches, and reading one's JSON within limits."""

import json
import os
import re
from pathlib import Path
from typing import Any

from hanafuda_env.support.errors import HanafudaError, brief, found_in
from hanafuda_env.support.files import explained, is_file, open_text

MAX_CHARACTERS = 2_000_000  # eight rounds take about 20,000, and ten times that when indented
MAX_NESTING = 20  # the format needs 6


def _natural(path: Path) -> tuple[list[int | str], str]:
    """A key by which 2.json comes before 10.json."""
    pieces = re.split("([0-9]+)", path.stem.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], path.name


def _is_match(path: Path) -> bool:
    # macOS leaves a hidden ._1.json beside 1.json. A link to nowhere counts, so that it is reported.
    named = path.suffix.lower() == ".json" and not path.name.startswith(".")
    return named and (is_file(path) or not path.exists())


def match_files(source: Path) -> list[Path]:
    """A folder's JSON files in natural order; anything else is taken for a file."""
    if not os.path.isdir(source):  # noqa: PTH112 (Path's own raises on a name that is too long)
        return [source]
    with explained("read", source):
        files = sorted(filter(_is_match, source.iterdir()), key=_natural)
    if not files:
        raise HanafudaError(f"The folder {source} holds no .json file.")
    return files


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With its keys in lower case. Of a key given twice, JSON's own reader would quietly keep the last."""
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key.strip().lower() in table:
            raise HanafudaError(f"The key {brief(key)} is given twice.")
        table[key.strip().lower()] = value
    return table


def _check_nesting(data: object) -> None:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        nests = [
            one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)
        ]
        if not nests:
            return
        level = [child for nest in nests for child in nest]
    raise RecursionError


def _decode(text: str) -> object:
    if len(text) > MAX_CHARACTERS:
        raise HanafudaError(f"It is longer than the limit of {MAX_CHARACTERS:,} characters.")
    if not text.strip():
        raise HanafudaError("It is empty.")
    if "\0" in text:
        raise HanafudaError("It is not UTF-8 text, or UTF-16 text with a byte-order mark.")
    try:
        data = json.loads(text, object_pairs_hook=_table)
        _check_nesting(data)
    except json.JSONDecodeError as error:
        reason, place = error.msg.removesuffix(" at"), f"line {error.lineno}, column {error.colno}"
        if reason == "Extra data":
            raise HanafudaError(f"A file holds one match, but this one goes on at {place}.") from None
        raise HanafudaError(f"It is cut off or is not JSON: {reason} at {place}.") from None
    except RecursionError:
        raise HanafudaError(f"It is nested deeper than the limit of {MAX_NESTING} levels.") from None
    except HanafudaError:
        raise
    except ValueError:
        raise HanafudaError("It holds a number with too many digits.") from None
    return data


def read_json(path: Path) -> object:
    """A file's JSON, with every key in lower case."""
    with open_text(path) as file:
        text = file.read(MAX_CHARACTERS + 1)
    with found_in(str(path)):
        return _decode(text)
