"""Keeping a match in a file of records while it is played."""

from pathlib import Path

from hanafuda_env import HanafudaError, Record, read_records
from hanafuda_env.core.records import WAIT_SECONDS, read_lines, to_line
from hanafuda_env.support.files import as_path, exclusive, is_file, write_atomically


class Autosave:
    """Writes a match over its own line of a file, after the matches that are already in it."""

    def __init__(self, path: Path) -> None:
        self.path = as_path(path)
        self.match_number = 0  # its place in the file, from 1
        self._saved: bytes | None = None
        if is_file(self.path):
            try:
                for _ in read_records(self.path):
                    pass
            except HanafudaError as error:
                raise HanafudaError(f"{error} The file is left as it is; record to another.") from None

    def _lines(self) -> list[bytes]:
        if not is_file(self.path):
            return []
        return [f"{line.strip()}\n".encode() for _, line in read_lines(self.path)]

    def save(self, record: Record) -> None:
        # The file is read afresh, as another table may have added a match to it meanwhile.
        with exclusive(self.path, WAIT_SECONDS):
            lines, line = self._lines(), to_line(record)
            place = max((place for place, one in enumerate(lines) if one == self._saved), default=len(lines))
            lines[place : place + 1] = [line]
            write_atomically(self.path, b"".join(lines))
        self._saved, self.match_number = line, place + 1
