"""What a learner gives for its snapshot, and the prefixes that keep its parts apart."""

from collections.abc import Mapping
from typing import Any

# Tensors or arrays under names such as "adam/head.weight/step", and JSON values under names without a slash.
StateDict = dict[str, Any]


def add_prefix(prefix: str, state: Mapping[str, Any]) -> StateDict:
    return {prefix + name: value for name, value in state.items()}


def strip_prefix(prefix: str, state: Mapping[str, Any]) -> StateDict:
    """The entries whose names have the prefix, without it."""
    return {name.removeprefix(prefix): value for name, value in state.items() if name.startswith(prefix)}
