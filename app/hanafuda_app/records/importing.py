"""Importing people's matches into one file of records."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_env.core.records import to_line
from hanafuda_env.data.koikoi_ai.files import match_files
from hanafuda_env.data.koikoi_ai.matches import import_match
from hanafuda_env.support.errors import HanafudaError, found_in, printable
from hanafuda_env.support.files import as_path, explained, is_file, replacing


def _matches(number: int) -> str:
    return "1 match" if number == 1 else f"{number:,} matches"


class _Importer:
    def __init__(self, sources: Sequence[Path]) -> None:
        self.counts: Counter[str] = Counter()
        self.files: list[Path] = []
        for source in sources:
            try:
                self.files += match_files(as_path(source))
            except HanafudaError as error:
                self._refuse(error)

    def _refuse(self, error: HanafudaError) -> None:
        print(printable(f"Error: {error}"), file=sys.stderr)
        self.counts["refused"] += 1

    def lines(self) -> Iterator[bytes]:
        with progress_bar("files", len(self.files), 0, True) as advance:
            for path in self.files:
                try:
                    record = import_match(path)
                    with found_in(str(path)):
                        line = to_line(record)
                except HanafudaError as error:
                    self._refuse(error)
                else:
                    self.counts.update(imported=1, unfinished=int(not record.is_over))
                    yield line
                advance(1, path.name)


def _check_out(out: Path, files: Sequence[Path], force: bool) -> None:
    if not is_file(out):
        return
    with explained("write", out):
        if any(is_file(path) and out.samefile(path) for path in files):
            raise HanafudaError(f"{out} is one of the files to import. Name another with --out.")
        if out.stat().st_size and not force:
            raise HanafudaError(f"{out} exists. Add --force to replace it, or name another file.")


def import_files(sources: Sequence[Path], out: Path, *, force: bool = False) -> bool:
    """Write the sound matches to `out`, name the others on standard error, and tell whether all went in."""
    out, importer = as_path(out), _Importer(sources)
    _check_out(out, importer.files, force)
    with replacing(out) as file:
        file.writelines(importer.lines())
        if not importer.counts["imported"]:
            raise HanafudaError(f"No match could be imported, so {out} is not written.")
        _check_out(out, importer.files, force)  # it may have appeared meanwhile
    imported, unfinished, refused = (importer.counts[key] for key in ("imported", "unfinished", "refused"))
    note = f" ({unfinished:,} unfinished)" if unfinished else ""
    print(printable(f"Imported {_matches(imported)}{note} into {out}."))
    if refused:
        print(f"Left out: {refused:,}, named above.")
    return not refused
