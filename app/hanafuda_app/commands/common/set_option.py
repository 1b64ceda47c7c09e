"""Reading --set."""

from collections.abc import Sequence
from typing import Any

from hanafuda_agents.loading import read_value
from hanafuda_env.support.errors import HanafudaError, brief


def read_settings(settings: Sequence[str]) -> dict[str, Any]:
    """Turn KEY=VALUE texts into a config's overrides, by key."""
    overrides = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise HanafudaError(f"--set takes KEY=VALUE, not {brief(setting)}.")
        overrides[key.strip()] = read_value(value)
    return overrides
