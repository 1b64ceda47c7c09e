"""`hanafuda sweep`: runs over seeds and a grid of values."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from hanafuda_app.commands.common.options import ClusterOption, SettingsOption

if TYPE_CHECKING:
    from hanafuda_training.sweeps.summaries import Sweep


def sweep(
    configs: Annotated[list[str], Argument(help="One or more configs, or a sweep's folder to resume.")],
    grid: Annotated[
        list[str] | None,
        Option("--grid", metavar="KEY=V1,V2", help="Try each of these values, with each of the other keys'."),
    ] = None,
    seeds: Annotated[int | None, Option(metavar="N", help="Runs of each cell; 3 by default.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The sweep's folder; by default under runs/.")
    ] = None,
    settings: SettingsOption = None,
    workers: Annotated[
        int | None, Option(metavar="N", help="Runs at once; by default as many as fit.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Do only what the folder lacks.")] = False,
    cluster: ClusterOption = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object instead of a table.")] = False,
    plan: Annotated[
        bool, Option("--plan", help="Train nothing: make the runs' folders and list them, for a scheduler.")
    ] = False,
) -> None:
    """Train over seeds and a grid of values, and compare the results."""
    from hanafuda_app.commands.common.exit_status import FAILED, exit_on_error
    from hanafuda_app.commands.common.set_option import read_settings

    with exit_on_error("Add --resume to go on."):
        import hanafuda_training

        if plan:
            _plan(configs, out, read_settings(settings or []), resume, read_grid(grid or []), seeds)
            return
        found = hanafuda_training.sweep(
            configs,
            out,
            read_settings(settings or []),
            resume,
            grid=read_grid(grid or []),
            seeds=seeds,
            workers=workers,
            cluster=cluster,
        )
        _show(found, as_json)
    if found.failures:
        raise Exit(FAILED)


def _plan(*arguments: Any) -> None:
    from hanafuda_env.support.errors import printable
    from hanafuda_training.sweeps.sweep import plan_sweep

    for folder in plan_sweep(*arguments):
        print(printable(str(folder)))


def read_grid(axes: Sequence[str]) -> dict[str, list[Any]]:
    """Values follow commas, in brackets or not. One that holds a comma itself is quoted, as in TOML."""
    from hanafuda_agents.loading import read_value
    from hanafuda_env.support.errors import HanafudaError, brief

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


def _show(found: "Sweep", as_json: bool) -> None:
    from hanafuda_app.commands.common.output import console
    from hanafuda_env.support.errors import printable

    if as_json:
        print(json.dumps(found.to_dict(), indent=2))
        return
    console().print(found)
    if found.means:
        print(printable(f"The table and its plot are {found.folder / 'summary.csv'} and summary.png."))
