"""Tables as CSV files, in which a spreadsheet takes no name for a formula, a number or a date."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from hanafuda_env.support.errors import printable
from hanafuda_env.support.files import write_atomically

_FORMULA = r"[=+\-@#\uff1d\uff0b\uff0d\uff20]"  # the last four are the first's full-width forms
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_VALUE = rf"true|false|(?=.*\d)(?:[\d\s.,:/%()$€£¥+-]|{_MONTH}|e|[ap]m)+"
_NOT_LEFT_ALONE = re.compile(rf"\s*(?:{_FORMULA}|(?>{_VALUE})\s*$)", re.IGNORECASE)


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if _NOT_LEFT_ALONE.match(text) else text


def write_csv(path: Path, headings: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """UTF-8. Excel knows that only by a byte-order mark, which is written where the text needs one."""
    text = io.StringIO()
    csv.writer(text).writerows([map(_cell, row) for row in (headings, *rows)])
    content = text.getvalue().encode()
    write_atomically(path, content if content.isascii() else codecs.BOM_UTF8 + content)
