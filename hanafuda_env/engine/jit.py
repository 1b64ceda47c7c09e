"""How Python becomes machine code here, and how that code is cached.

Numba's cache watches only the file that a function is written in, and so misses a change to a function or
constant that it takes from another. Ours is stamped with every source file that a kernel could draw on.
"""

import contextlib
import functools
import hashlib
import importlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numba.core import caching
from numba.core.compiler import Flags
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import infer, infer_global, make_overload_template
from numba.extending import intrinsic as numba_intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# Records of NumPy structured dtypes, and arrays, as compiled code sees them.
State: TypeAlias = Any
CompiledRules: TypeAlias = Any
Log: TypeAlias = Any
Array: TypeAlias = Any

# Without Numba's runtime nothing is reference-counted, and nothing can allocate: callers bring buffers.
OPTIONS = {"_nrt": False, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_NO_OPTIONS = Flags()
_OUR_IMPORTS = re.compile(rb"^(?:from|import) (hanafuda_(?:env|agents|training))\b", re.MULTILINE)


def overload(declaration: Callable[..., Any], find: Callable[..., Any], **options: Any) -> None:
    """Let compiled code call `declaration`, as the function that `find` gives for the arguments' types.

    Numba's own `overload` compiles that function again for each caller with other options, such as a
    kernel or an inlined function. This one hides the caller's options, so it is compiled once.
    """
    options = OPTIONS | {"no_cpython_wrapper": True} | options
    plain = make_overload_template(declaration, find, options, strict=False, inline="never")

    def get_impl(self: Any, *arguments: Any) -> Any:
        with ConfigStack().enter(_NO_OPTIONS):
            return plain._get_impl(self, *arguments)

    template = type(plain.__name__, (plain,), {"_get_impl": get_impl})
    infer_global(declaration, numba.types.Function(infer(template)))


def compiled(function: Function) -> Function:
    """A function for compiled code to call."""
    overload(function, lambda *types, **named: function)
    return function


def inlined(function: Function) -> Function:
    """Like `compiled`, for a function of an inner loop that LLVM would find too big to inline."""
    overload(function, lambda *types, **named: function, forceinline=True)
    return function


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """A function written as LLVM instructions."""
    return cast(Callable[..., Any], numba_intrinsic(definition))


def kernel(function: Function) -> Function:
    """A function for Python to call, compiled at its first call and then kept on disk."""
    dispatcher = numba.njit(**OPTIONS)(function)
    try:
        dispatcher._cache = _StampedCache(function)
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        dispatcher._cache = _NoCache()
    return cast(Function, dispatcher)


@functools.cache
def _source_stamp(package: str) -> str:
    """A hash of a package's code and data files, and of those of this project's packages that it imports."""
    folder, digest = Path(importlib.import_module(package).__path__[0]), hashlib.sha256()
    imported: set[str] = set()
    for path in sorted([*folder.rglob("[!.]*.py"), *folder.rglob("[!.]*.toml")]):
        source = path.read_bytes()
        digest.update(path.relative_to(folder).as_posix().encode() + hashlib.sha256(source).digest())
        imported.update(name.decode() for name in _OUR_IMPORTS.findall(source))
    for other in sorted(imported - {package}):
        digest.update(_source_stamp(other).encode())
    return digest.hexdigest()


@functools.cache
def _announce() -> None:
    print("hanafuda: compiling the engine on first use; this takes up to 45 s.", file=sys.stderr, flush=True)


class _NoCache(caching.NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce()


class _StampedCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = caching.IndexDataCacheFile(
            cache_path=self._cache_path,
            filename_base=self._impl.filename_base,
            source_stamp=_source_stamp(function.__module__.partition(".")[0]),
        )

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, target_context)
        except Exception:  # a damaged cache file can raise anything as it is unpickled
            found = None
            with contextlib.suppress(OSError):
                self.flush()
        if found is None:
            _announce()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # a full disk costs only the next start's time
            super().save_overload(sig, data)
