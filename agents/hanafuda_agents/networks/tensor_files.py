"""Files of tensors with a JSON header: safetensors, so loading one never runs code."""

import contextlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.files import explained, write_atomically
from hanafuda_env.support.schema import check_format

if TYPE_CHECKING:
    from torch import Tensor

_HEADER_KEY = "hanafuda"
CHECKPOINT_FORMAT = 1
MAX_BYTES = 4 << 30


def write_tensors(
    path: Path, content: str, version: int, header: Mapping[str, Any], tensors: Mapping[str, "Tensor"]
) -> None:
    import safetensors.torch

    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(copies, _metadata(content, version, header)))


def write_arrays(
    path: Path, content: str, version: int, header: Mapping[str, Any], arrays: dict[str, NDArray[Any]]
) -> None:
    """The same without torch."""
    write_atomically(path, safetensors.numpy.save(arrays, _metadata(content, version, header)))


def _metadata(content: str, version: int, header: Mapping[str, Any]) -> dict[str, str]:
    """One key: safetensors writes several in no fixed order, and equal runs should give equal files."""
    return {_HEADER_KEY: json.dumps({"content": content, "format": version, **header})}


def holds(path: Path, content: str) -> bool:
    """Whether a file's header names this content. Of a bad file, reading it tells what is wrong."""
    damage = safetensors.SafetensorError, OSError, ValueError, LookupError, TypeError, RecursionError
    with contextlib.suppress(*damage), safetensors.safe_open(path, "numpy") as file:
        return bool(json.loads(file.metadata()[_HEADER_KEY])["content"] == content)
    return False


def read_tensors(path: Path, content: str, newest: int) -> tuple[dict[str, Any], dict[str, "Tensor"]]:
    import safetensors.torch

    return _read(path, content, newest, safetensors.torch.load)


def read_arrays(path: Path, content: str, newest: int) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The same without torch."""
    return _read(path, content, newest, safetensors.numpy.load)


def _read(path: Path, content: str, newest: int, load: Callable[[bytes], Any]) -> tuple[dict[str, Any], Any]:
    with explained("read", path):
        if path.stat().st_size > MAX_BYTES:
            raise HanafudaError(f"{path} is larger than the limit of {MAX_BYTES >> 30} GiB.")
        # One read, because training may replace the file at any moment.
        stored = path.read_bytes()
    try:
        tensors = load(stored)
        metadata = json.loads(stored[8 : 8 + int.from_bytes(stored[:8], "little")]).get("__metadata__") or {}
        header = json.loads(metadata.get(_HEADER_KEY, "{}"))
    except (safetensors.SafetensorError, ValueError, KeyError, RecursionError):
        raise HanafudaError(f"{path} is cut off, damaged, or not a safetensors file.") from None
    if not isinstance(header, dict) or header.pop("content", None) != content:
        raise HanafudaError(f"{path} is not a hanafuda {content}.")
    check_format(str(path), header.pop("format", None), newest)
    return header, tensors
