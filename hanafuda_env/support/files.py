"""Reading the files that people write, and writing files so that a failure loses nothing."""

import codecs
import errno
import glob
import io
import os
import re
import secrets
import shutil
import tempfile
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from hanafuda_env.support.errors import HanafudaError, brief, excerpt

PathLike = str | os.PathLike[str]

MAX_TOML_CHARACTERS = 100_000
_READER_WAITS = 0.01, 0.04, 0.15, 0.3, 0.5, 1.0  # seconds


class FileInUseError(HanafudaError):
    """Windows does not replace a file that a reader has open."""


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in os.fspath(path):
        raise HanafudaError(f"Expected a file's path, not {brief(path)}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises on an unknown ~user)


def is_file(path: PathLike) -> bool:
    """Like Path.is_file, but false for a name that the system refuses, such as one too long."""
    return os.path.isfile(os.path.expanduser(path))  # noqa: PTH111, PTH113


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    """Turn the system's refusal into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise HanafudaError(f"Cannot {verb} {path}: {error.strerror or error}.") from None
    except UnicodeError:
        raise HanafudaError(f"Cannot {verb} {path}: it is not UTF-8 or UTF-16 text.") from None


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open text as editors save it: UTF-8 or UTF-16, with a byte-order mark and any line ending."""
    with explained("read", path), path.open("rb") as raw:
        wide = raw.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
        with io.TextIOWrapper(raw, encoding="utf-16" if wide else "utf-8-sig") as text:
            yield text


def last_line(path: Path, limit: int) -> bytes:
    """A file's last line with its ending, read from the end. Empty if it is over `limit` bytes."""
    with explained("read", path), path.open("rb") as file:
        size, window = file.seek(0, os.SEEK_END), io.DEFAULT_BUFFER_SIZE
        while True:
            file.seek(max(0, size - window))
            *earlier, line = file.read(window).splitlines(keepends=True) or [b""]
            if len(line) > limit:
                return b""
            if earlier or window >= size:
                return line
            window *= 2


def read_toml(path: Path) -> dict[str, Any]:
    with open_text(path) as file:
        text = file.read(MAX_TOML_CHARACTERS + 1)
    if len(text) > MAX_TOML_CHARACTERS:
        raise HanafudaError(f"{path} is longer than the limit of {MAX_TOML_CHARACTERS:,} characters.")
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise HanafudaError(f"{path} is not valid TOML: {error}.{_place_of(error, text)}") from None
    except RecursionError:
        raise HanafudaError(f"{path} is nested too deeply.") from None


def _place_of(error: ValueError, text: str) -> str:
    """The line at fault, and any hint. Before Python 3.14, only tomllib's message tells the place."""
    if place := re.search(r"\(at line (\d+), column (\d+)\)$", str(error)):
        line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    elif str(error).endswith("(at end of document)"):
        line = text.rstrip().rpartition("\n")[2]
        column = len(line)
    else:
        return ""
    hint = " A path with backslashes goes in single quotes." if "\\" in line[: column + 1] else ""
    return hint + excerpt(line, column)


def _replace(draft: Path, target: Path) -> None:
    for seconds in _READER_WAITS:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    try:
        draft.replace(target)
    except PermissionError as error:
        message = f"Cannot write {target}: {error.strerror}. Another program may have it open."
        raise FileInUseError(message) from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    with explained("write", path):
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise HanafudaError(f"Cannot write {path}: it is not a regular file.")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            _replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Those that `replacing` left when its process was killed. The caller must be the only writer."""
    target = Path(os.path.realpath(path))
    with explained("write", path):
        for draft in target.parent.glob(f".{glob.escape(target.name[:100])}.{'?' * 8}.tmp"):
            draft.unlink()


@contextmanager
def exclusive(path: Path, wait_seconds: float = 0) -> Iterator[None]:
    """Keep other processes from writing `path` meanwhile. The lock dies with its process."""
    import filelock

    # filelock's stand-in for a missing flock would let two processes hold the lock.
    lock = filelock.FileLock(path.parent / f".{path.name[:100]}.lock", fallback_to_soft=False)
    with explained("write", path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=wait_seconds, poll_interval=0.005)
        except filelock.Timeout:
            raise HanafudaError(f"{path} is being written by another process.") from None
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                raise
            raise HanafudaError(
                f"Cannot write {path}: its file system has no locks (flock). Use a folder on another."
            ) from None
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def append_to(path: Path, content: bytes) -> None:
    """Add to a file that nobody else is writing, and wait until that is on the disk.

    A full disk or Ctrl-C leaves the file as it was. A crash can leave only a part of `content` behind it.
    """
    # Unbuffered, or closing the file would try again to write what was taken back.
    with explained("write", path), path.open("ab", buffering=0) as file:
        size, written = file.seek(0, os.SEEK_END), 0
        try:
            while written < len(content):
                written += file.write(content[written:])
            os.fsync(file.fileno())
        except BaseException:
            file.truncate(size)
            raise


def check_writable(path: Path) -> None:
    """Refuse now what `write_atomically` would refuse after long work."""
    with explained("write", path):
        if path.exists() and not path.is_file():
            raise HanafudaError(f"Cannot write {path}: it is not a regular file.")
        nearest = next(folder for folder in Path(os.path.realpath(path)).parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest).close()
