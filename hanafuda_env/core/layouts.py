"""Index tables of observation tensors, with access by name."""

import math
import re
from collections import namedtuple
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hanafuda_env.cards import DECK
from hanafuda_env.engine.afterstates import COLUMNS, GAIN_CAP, LEAD_CAP, ROUNDS_CAP
from hanafuda_env.engine.history import ACTOR, KIND, NO_ACTOR, NO_CARDS, OPENS
from hanafuda_env.support.errors import HanafudaError, unknown


@dataclass(frozen=True)
class Code:
    """A column of afterstates, and how many patterns it tells apart. engine/afterstates.py has the terms."""

    name: str
    patterns: int
    meaning: str
    digits: tuple[int, ...] = ()  # the sizes of a pattern's digits, the most significant first
    # For a month: each pattern's places of its four cards, and then any further digits.
    places: tuple[tuple[int, ...], ...] = ()


class Codebook:
    """The columns of a game's afterstates: those that all games have, then its codes. No two share a code."""

    def __init__(self, max_rows: int, *codes: Code) -> None:
        self.most_rows, self.codes = max_rows, codes  # pickles hold these names
        self.width = len(COLUMNS) + len(codes)
        self.size = sum(code.patterns for code in codes)

    def columns(self) -> Any:
        """Each column's index, as a named tuple for compiled code."""
        return namedtuple("Columns", [*COLUMNS, *(code.name for code in self.codes)])(*range(self.width))

    def first_codes(self) -> NDArray[np.int64]:
        """By column, the code of its pattern 0."""
        return np.cumsum([0] * (len(COLUMNS) + 1) + [code.patterns for code in self.codes[:-1]])

    def field(self, num_actions: int) -> "Field":
        meaning = "where each legal action leads; unused rows are 0, as are all of a seat that waits"
        shared = {
            "action": num_actions - 1,
            "lead": LEAD_CAP,
            "rounds": ROUNDS_CAP,
            "deals": 1,
            "gain": GAIN_CAP,
        }
        last_codes = np.cumsum([code.patterns for code in self.codes]) - 1
        names = self.columns()._fields
        low = tuple(-shared[name] if name in ("lead", "gain") else 0 for name in names)
        high = *(shared[name] for name in COLUMNS), *last_codes.tolist()
        return Field(
            "afterstates", "rows", self.most_rows * self.width, meaning, low=low, high=high, choices=names
        )

    def __str__(self) -> str:
        """The table of columns, in Markdown."""
        lines = ["| Column | Name | Holds |", "|---|---|---|"]
        lines += [
            f"| {column} | `{name}` | {meaning} |" for column, (name, meaning) in enumerate(COLUMNS.items())
        ]
        for column, code in enumerate(self.codes, len(COLUMNS)):
            start = self.first_codes()[column]
            lines.append(
                f"| {column} | `{code.name}` | {start}-{start + code.patterns - 1}: {code.meaning} |"
            )
        return "\n".join(lines)


@dataclass(frozen=True)
class Field:
    name: str
    kind: Literal["cards", "order", "choice", "switch", "number", "rows", "tokens"]
    size: int
    meaning: str
    scale: int = 1  # the tensor holds the value divided by this
    low: float | tuple[float, ...] = 0  # rows have one for each column
    high: float | tuple[float, ...] = 1
    choices: tuple[Any, ...] = ()

    @property
    def encoding(self) -> str:
        if self.kind == "rows":
            return f"{self.size // len(self.choices)} rows of {len(self.choices)} whole numbers"
        if self.kind == "tokens":
            return "tokens, the oldest first, then 0"
        if self.kind == "choice":
            return f"one-hot: {', '.join(map(str, self.choices))}"
        return {"cards": "1 at each card's id", "switch": "0 or 1"}.get(self.kind, f"divided by {self.scale}")

    def decode(self, values: NDArray[np.float32]) -> Any:
        if self.kind == "cards":
            return tuple(np.flatnonzero(values).tolist())
        if self.kind == "rows":
            rows = values.astype(int).reshape(-1, len(self.choices))
            return tuple(dict(zip(self.choices, row.tolist(), strict=True)) for row in rows if row.any())
        if self.kind == "tokens":
            return _read_tokens(values[values > 0].astype(int).tolist(), self.choices)
        if self.kind == "order":
            return tuple(np.argsort(-values)[: np.count_nonzero(values)].tolist())
        if self.kind == "choice":
            return self.choices[int(values.argmax())]
        return bool(values[0]) if self.kind == "switch" else round(float(values[0]) * self.scale)


def _read_tokens(tokens: list[int], kinds: tuple[str, ...]) -> tuple[dict[str, Any], ...]:
    events: list[dict[str, Any]] = []
    for token in tokens:
        actor, subject = token % KIND // ACTOR, token % OPENS
        if token & OPENS or not events:
            actor_or_none = None if actor == NO_ACTOR else actor
            events.append({"kind": kinds[token // KIND - 1], "actor": actor_or_none, "cards": (), "name": 0})
        if subject < NO_CARDS:
            events[-1]["cards"] += (subject,)
        else:
            events[-1]["name"] = subject - NO_CARDS
    return tuple(events)


class Piles(NamedTuple):
    """Fields of cards in an observation, by what they mean to the seat."""

    won: tuple[str, ...]  # they count toward its sets
    lost: tuple[str, ...]  # they count toward another seat's
    lying: tuple[str, ...]  # face up, and still to be had


def of_opponent(steps: int, *fields: "Field") -> tuple["Field", ...]:
    """Fields about the seat that moves `steps` after the observer."""
    return tuple(
        replace(one, name=f"opponent_{steps}_{one.name}", meaning=f"opponent {steps}: {one.meaning}")
        for one in fields
    )


def cards(name: str, meaning: str) -> Field:
    return Field(name, "cards", len(DECK), meaning)


def order(name: str, scale: int, meaning: str) -> Field:
    return Field(name, "order", len(DECK), meaning, scale, high=len(DECK) / scale)


def choice(name: str, choices: tuple[Any, ...], meaning: str) -> Field:
    return Field(name, "choice", len(choices), meaning, choices=choices)


def switch(name: str, meaning: str) -> Field:
    return Field(name, "switch", 1, meaning)


def number(name: str, scale: int, meaning: str, high: float = math.inf, signed: bool = False) -> Field:
    """Give `high` only if play comes near it. A loose bound flattens a field that is rescaled by it."""
    return Field(name, "number", 1, meaning, scale, -high / scale if signed else 0, high / scale)


def history_field(length: int, kinds: tuple[str, ...]) -> Field:
    meaning = "this round's events as the seat saw them"
    return Field("history", "tokens", length, meaning, high=KIND * (len(kinds) + 1) - 1, choices=kinds)


class _UnknownField(HanafudaError, KeyError):
    __str__ = HanafudaError.__str__  # KeyError's own would quote the message


class Layout(Mapping[str, slice]):
    """Where each field lies in a tensor: `observation[..., layout["hand"]]`."""

    def __init__(self, *fields: Field) -> None:
        self.fields = fields
        self._slices: dict[str, slice] = {}
        self.size = 0
        for field in fields:
            self._slices[field.name] = slice(self.size, self.size + field.size)
            self.size += field.size

    def __getitem__(self, name: str) -> slice:
        if name not in self._slices:
            raise _UnknownField(str(unknown("field", name, self._slices)))
        return self._slices[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self._slices)

    def read(self, observation: ArrayLike) -> dict[str, Any]:
        """One tensor in plain terms: card ids, names and unscaled numbers, by field."""
        values = np.asarray(observation, np.float32)
        if values.shape != (self.size,):
            raise HanafudaError(f"Expected one tensor of {self.size} numbers, not the shape {values.shape}.")
        return {field.name: field.decode(values[self[field.name]]) for field in self.fields}

    def starts(self) -> Any:
        """Each field's first index, as a named tuple for compiled code."""
        return namedtuple("Starts", self._slices)(*(where.start for where in self._slices.values()))

    def bounds(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        low = np.concatenate([np.resize(field.low, field.size) for field in self.fields])
        high = np.concatenate([np.resize(field.high, field.size) for field in self.fields])
        return low.astype(np.float32), high.astype(np.float32)

    def with_highs(self, **highs: int) -> "Layout":
        """With these unscaled upper bounds, by a field's name. They hold for the opponents' fields too."""

        def bounded(field: Field) -> Field:
            name = re.sub(r"^opponent_\d+_", "", field.name)
            return replace(field, high=highs[name] / field.scale) if name in highs else field

        return Layout(*map(bounded, self.fields))

    def __str__(self) -> str:
        """The index table, in Markdown."""
        lines = ["| Index | Field | Meaning | Encoding |", "|---|---|---|---|"]
        for field in self.fields:
            start = self[field.name].start
            index = f"{start}" if field.size == 1 else f"{start}-{start + field.size - 1}"
            lines.append(f"| {index} | `{field.name}` | {field.meaning} | {field.encoding} |")
        return "\n".join(lines)

    _repr_markdown_ = __str__

    def __repr__(self) -> str:
        return f"<Layout of {self.size} numbers in {len(self)} fields>"
