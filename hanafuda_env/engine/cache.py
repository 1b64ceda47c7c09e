"""Keeping compiled kernels on disk.

Numba's own cache watches only the file that a function is written in, and its index of numbered files goes
wrong when a write fails or two processes write at once. Here each compiled kernel is one file, written
atomically and named after all that it depends on: its argument types, the processor, and every source file.
"""

import contextlib
import functools
import hashlib
import importlib
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize

from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.files import write_atomically

_OUR_IMPORTS = re.compile(rb"^(?:from|import) (hanafuda_(?:env|agents|training))\b", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


@functools.cache
def source_stamp(package: str) -> str:
    """A hash of a package's code and data files, and of those of this project's packages that it imports."""
    folder, digest = Path(importlib.import_module(package).__path__[0]), hashlib.sha256()
    imported: set[str] = set()
    for path in sorted([*folder.rglob("[!.]*.py"), *folder.rglob("[!.]*.toml")]):
        source = path.read_bytes()
        digest.update(path.relative_to(folder).as_posix().encode() + hashlib.sha256(source).digest())
        imported.update(name.decode() for name in _OUR_IMPORTS.findall(source))
    for other in sorted(imported - {package}):
        digest.update(source_stamp(other).encode())
    return digest.hexdigest()


@functools.cache
def _announce() -> None:
    print(
        "hanafuda: compiling a part on its first use; `hanafuda compile` does them all.",
        file=sys.stderr,
        flush=True,
    )


class _Files:
    """One kernel's files, in place of Numba's index."""

    def __init__(self, folder: Path, kernel: str, stamp: str) -> None:
        self._folder, self._kernel = folder, kernel
        self._prefix = f"{kernel}.{stamp[:12]}."

    def _path(self, key: Any) -> Path:
        digest = hashlib.sha256(repr((key, numba.__version__)).encode()).hexdigest()
        return self._folder / f"{self._prefix}{digest[:20]}.nbc"

    def load(self, key: Any) -> Any:
        """None if the file is missing or damaged."""
        with contextlib.suppress(OSError):
            stored = self._path(key).read_bytes()
            checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if hashlib.sha256(content).digest() == checksum:
                return pickle.loads(content)
        return None

    def save(self, key: Any, data: Any) -> None:
        """It also removes what was compiled from other sources."""
        content = serialize.dumps(data)
        write_atomically(self._path(key), hashlib.sha256(content).digest() + content)
        for path in self._folder.glob(f"*{self._kernel}.*"):
            if path.name.lstrip(".").startswith(f"{self._kernel}.") and self._prefix not in path.name:
                path.unlink(missing_ok=True)


class _Cache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        module, python = function.__module__, sys.implementation.cache_tag
        kernel = f"{module.rpartition('.')[2]}.{function.__name__}.{python}"
        self._cache_file = _Files(Path(self._cache_path), kernel, source_stamp(module.partition(".")[0]))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import all its implementations, which only compiling needs.
        found = self._load_overload(sig, target_context)
        if found is None:
            _announce()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError, HanafudaError):  # a full disk costs only the next start's time
            super().save_overload(sig, data)


class _NoCache(caching.NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce()


def cache_for(function: Callable[..., Any]) -> Any:
    try:
        return _Cache(function)
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return _NoCache()


def check_writable_cache(kernel: Any) -> None:
    """Refuse to compile ahead where nothing would be kept."""
    if not isinstance(getattr(kernel, "_cache", None), _Cache):
        raise HanafudaError(
            "Compiled code cannot be kept. Set NUMBA_CACHE_DIR to a writable folder, "
            "and leave NUMBA_DISABLE_JIT unset."
        )
