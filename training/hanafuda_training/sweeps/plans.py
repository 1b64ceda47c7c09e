"""What a sweep runs: a config for each cell of a grid, and the seeds of each."""

import hashlib
import itertools
import json
import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from hanafuda_env.support.errors import HanafudaError, HanafudaNotice, brief, found_in, whole
from hanafuda_env.support.files import open_text, write_atomically
from hanafuda_env.support.schema import Schema, Whole, check_format, tidy_keys
from hanafuda_training.config.loading import MAX_NESTING, find_config, read_config, resolve

PLAN_FORMAT = 1
PLAN_NAME = "sweep.json"
SEEDS = 3
MAX_RUNS = 10_000
MAX_PLAN_CHARACTERS = 100_000_000


class Cell(Schema):
    values: dict[str, Any]  # what sets it apart: its grid keys, and `config` if there are several
    config: dict[str, Any] | None = None
    error: str | None = None  # why it has no config

    @property
    def label(self) -> str:
        pairs = (
            shown(value) if key == "config" else f"{key}={shown(value)}" for key, value in self.values.items()
        )
        return ", ".join(pairs) or "all"

    @property
    def folder(self) -> str:
        """Safe on any file system, and the same whatever the order of the grid's keys."""
        name = Cell(values=dict(sorted(self.values.items()))).label.replace(", ", "+")
        safe = re.sub(r"[^a-z0-9_=+.-]", "_", name.lower())[:80].strip(".")
        return (
            safe
            if safe == name
            else f"{safe}-{hashlib.blake2b(ascii(name).encode(), digest_size=4).hexdigest()}"
        )


class Plan(Schema):
    format: Whole = PLAN_FORMAT
    seeds: Whole = Field(ge=1, le=MAX_RUNS)
    cells: tuple[Cell, ...] = Field(min_length=1, max_length=MAX_RUNS)

    def save(self, folder: Path) -> None:
        write_atomically(folder / PLAN_NAME, json.dumps(self.model_dump(mode="json")).encode() + b"\n")


class _Table(Schema):
    seeds: Whole = Field(SEEDS, ge=1, le=MAX_RUNS)
    grid: dict[str, Any] = Field(default_factory=dict)


def shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)


def read_plan(folder: Path) -> Plan:
    path = folder / PLAN_NAME
    with open_text(path) as file:
        text = file.read(MAX_PLAN_CHARACTERS)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        raise HanafudaError(f"{path} is cut off, or is not a sweep's plan.") from None
    check_format(str(path), data.get("format") if isinstance(data, dict) else None, PLAN_FORMAT)
    return Plan.parse(data, str(path))


def _dotted(grid: object, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """TOML reads an unquoted dotted key as tables within tables."""
    if not isinstance(grid, Mapping) or prefix.count(".") > MAX_NESTING:
        raise HanafudaError(f"A grid is a table of keys with lists of values, not {brief(grid)}.")
    for key, values in tidy_keys(grid).items():
        if isinstance(values, Mapping):
            yield from _dotted(values, f"{prefix}{key}.")
            continue
        listed = values.tolist() if hasattr(values, "tolist") else values
        if not isinstance(listed, list | tuple | range) or not 0 < len(listed) <= MAX_RUNS:
            raise HanafudaError(f"The grid's {prefix}{key} needs a list of 1 to {MAX_RUNS:,} values.")
        if prefix + key == "seed":
            raise HanafudaError("seed is not for the grid. Give the number of seeds instead.")
        yield prefix + key, list(listed)


def name_of(source: object, number: int = 1) -> str:
    if isinstance(source, Mapping):
        return f"config-{number}"
    path = find_config(source)
    return path.resolve().parent.name if path.name == "config.toml" else path.stem


def make_plan(sources: Sequence[Any], grid: object, seeds: object, overrides: Mapping[str, Any]) -> Plan:
    """`grid` and `seeds` go before those of a config's [sweep] table."""
    names = [name_of(source, number) for number, source in enumerate(sources, start=1)]
    names = names if len(set(names)) == len(names) else [f"{name}-{n}" for n, name in enumerate(names, 1)]
    parts = []
    for source, short in zip(sources, names, strict=True):
        table, name = read_config(source)
        own = _Table.parse(table.pop("sweep", {}), f"{name}: sweep")
        with found_in(name):
            written = {key: values for key, values in _dotted(own.grid) if key not in tidy_keys(overrides)}
        parts.append((table, name, short, written | dict(_dotted(grid)), own.seeds))
    count = max(part[-1] for part in parts) if seeds is None else whole("seeds", seeds, 1, MAX_RUNS)
    if count * sum(math.prod(map(len, part[3].values())) for part in parts) > MAX_RUNS:
        raise HanafudaError(f"The sweep has more than the limit of {MAX_RUNS:,} runs.")

    cells: dict[str, Cell] = {}
    for table, name, short, axes, _ in parts:
        for point in itertools.product(*axes.values()):
            changes = dict(zip(axes, point, strict=True))
            values = ({"config": short} if len(sources) > 1 else {}) | changes
            values = json.loads(json.dumps(values, default=str), parse_constant=str)
            try:
                cell = Cell(
                    values=values,
                    config=resolve(table, name, {**overrides, **changes}).model_dump(mode="json"),
                )
            except HanafudaError as error:
                cell = Cell(values=values, error=str(error))
            if cells.setdefault(cell.folder, cell) is not cell:
                raise HanafudaError(f"The grid has {cell.label} twice.")
    faulty = [cell for cell in cells.values() if cell.error]
    if len(faulty) == len(cells):
        raise HanafudaError(faulty[0].error)
    for cell in faulty:
        warnings.warn(f"{cell.label} cannot run. {cell.error}", HanafudaNotice, stacklevel=3)
    return Plan(seeds=count, cells=tuple(cells.values()))
