"""What a sweep runs: a config for each cell of a grid, and the seeds of each."""

import hashlib
import itertools
import json
import math
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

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
            value_text(value) if key == "config" else f"{key}={value_text(value)}"
            for key, value in self.values.items()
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


class _SweepSection(Schema):
    seeds: Whole = Field(SEEDS, ge=1, le=MAX_RUNS)
    grid: dict[str, Any] = Field(default_factory=dict)


def value_text(value: object) -> str:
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


class _Source(NamedTuple):
    """One of a sweep's configs."""

    written: dict[str, Any]  # its keys, without the [sweep] section
    name: str  # for messages
    label: str  # for its cells
    grid: dict[str, list[Any]]
    seeds: int


def _read_source(source: object, label: str, grid: object, overrides: Mapping[str, Any]) -> _Source:
    written, name = read_config(source)
    section = _SweepSection.parse(written.pop("sweep", {}), f"{name}: sweep")
    with found_in(name):
        its_grid = {key: values for key, values in _dotted(section.grid) if key not in tidy_keys(overrides)}
    return _Source(written, name, label, its_grid | dict(_dotted(grid)), section.seeds)


def make_plan(sources: Sequence[Any], grid: object, seeds: object, overrides: Mapping[str, Any]) -> Plan:
    """`grid` and `seeds` go before those of a config's [sweep] section."""
    labels = [name_of(source, number) for number, source in enumerate(sources, start=1)]
    if len(set(labels)) < len(labels):
        labels = [f"{label}-{number}" for number, label in enumerate(labels, start=1)]
    configs = [_read_source(one, label, grid, overrides) for one, label in zip(sources, labels, strict=True)]
    count = max(one.seeds for one in configs) if seeds is None else whole("seeds", seeds, 1, MAX_RUNS)
    if count * sum(math.prod(map(len, one.grid.values())) for one in configs) > MAX_RUNS:
        raise HanafudaError(f"The sweep has more than the limit of {MAX_RUNS:,} runs.")

    cells: dict[str, Cell] = {}
    for source in configs:
        for point in itertools.product(*source.grid.values()):
            changes = dict(zip(source.grid, point, strict=True))
            values = ({"config": source.label} if len(sources) > 1 else {}) | changes
            values = json.loads(json.dumps(values, default=str), parse_constant=str)
            try:
                config = resolve(source.written, source.name, {**overrides, **changes})
                read = config.flat()  # so that steps=1e6 is the cell steps=1000000
                values |= {key: read[key] for key in changes if type(read.get(key)) is int}
                cell = Cell(values=values, config=config.model_dump(mode="json"))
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
