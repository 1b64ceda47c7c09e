"""A user's own code: importing what `module:attribute` names, and reporting what it raises."""

import contextlib
import importlib
import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from hanafuda_env.support.errors import HanafudaError, brief, unknown

IMPORT_PATH = re.compile(r"(?!\d)\w+(\.\w+)*:(?!\d)\w+(\.\w+)*")


_stand_ins: dict[str, Any] = {}


@contextlib.contextmanager
def standing_in(by_name: Mapping[str, Any]) -> Iterator[None]:
    """Inside, `import_named` gives these. A cluster's worker is sent the code that it could not import."""
    _stand_ins.update(by_name)
    try:
        yield
    finally:
        _stand_ins.clear()


def import_named(path: str) -> Any:
    """The object that `module:attribute` names. The working directory is searched too."""
    if not IMPORT_PATH.fullmatch(path):
        raise HanafudaError(f"Expected module:attribute, not {brief(path)}.")
    if path in _stand_ins:
        return _stand_ins[path]
    module_name, attributes = path.split(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    importlib.invalidate_caches()
    try:
        found: Any = importlib.import_module(module_name.removesuffix(".py"))
    except (Exception, SystemExit) as error:
        raise HanafudaError(f"Cannot import {module_name}: {describe(error)}") from error
    for attribute in attributes.split("."):
        if not hasattr(found, attribute):
            raise unknown(
                f"name in {module_name}:", attribute, [name for name in dir(found) if name[0] != "_"]
            )
        found = getattr(found, attribute)
    return found


def describe(error: BaseException) -> str:
    """An exception from a user's code in one line, with the place that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = [
        frame
        for frame in frames
        if "hanafuda_agents" not in frame.filename and "<frozen" not in frame.filename
    ]
    theirs = [frame for frame in ours if "site-packages" not in frame.filename] or ours
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {str(error)[:500]}{place}."
