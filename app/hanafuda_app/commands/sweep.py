"""`hanafuda sweep`: reading its grid, and showing its result."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from hanafuda_agents.loading import read_value
from hanafuda_app.commands.reports import console
from hanafuda_env.support.errors import HanafudaError, brief, printable

if TYPE_CHECKING:
    from hanafuda_training.sweeps.summaries import Sweep


def read_grid(axes: Sequence[str]) -> dict[str, list[Any]]:
    """Values follow commas, in brackets or not. One that holds a comma itself is quoted, as in TOML."""
    grid = {}
    for axis in axes:
        key, equals, text = axis.partition("=")
        if not equals or not text.strip():
            raise HanafudaError(f"--grid takes KEY=V1,V2, not {brief(axis)}.")
        if key.strip() in grid:
            raise HanafudaError(f"--grid has {brief(key)} twice. Give all its values at once.")
        readings = read_value(text), read_value(f"[{text}]"), list(map(read_value, text.split(",")))
        grid[key.strip()] = next(one for one in readings if isinstance(one, list))
    return grid


def show(found: "Sweep", as_json: bool) -> None:
    if as_json:
        print(json.dumps(found.to_dict(), indent=2))
        return
    console().print(found)
    if found.means:
        print(printable(f"The table and its plot are {found.folder / 'summary.csv'} and summary.png."))
