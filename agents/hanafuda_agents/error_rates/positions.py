"""The shipped positions, which scripts/ship_positions.py makes. docs/reference/formats.md describes the file.

Shapes: N positions with A actions each, and C choices in all. Values are points of the match's win rate.
"""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.networks.tensor_files import read_arrays
from hanafuda_env.cards import DECK
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.envs.matches import Matches, Rows
from hanafuda_env.games.koikoi.state import KOIKOI, STOP

SHIPPED = Path(__file__).with_name("koikoi-2-classic.safetensors")
CONTENT, POSITIONS_FORMAT = "file of positions", 1

Floats = NDArray[np.float64]

_PLAINS = [card for card in DECK if card.kind == "plain"]
_FIRST_PLAIN = {card.month: card.id for card in reversed(_PLAINS)}
# By action: the lowest one that plays alike, as the plains of a month do.
ALIKE = np.array([*(_FIRST_PLAIN[card.month] if card in _PLAINS else card.id for card in DECK), STOP, KOIKOI])


@dataclass(frozen=True)
class Positions:
    """Each is from a match of its own, and they stand in random order."""

    matches: Matches  # each stopped at its position
    weights: Floats  # [N] how many of a seat's decisions in a match each stands for
    best: Rows  # [N] the action that all rollouts together favour
    losses: Floats  # [N, A] against the best value; noise can make one negative; 0 where illegal
    errors: Floats  # [N, A] the standard error of an action's value, against the champion's favourite


def judged_setup() -> Setup:
    return make_setup("koikoi", "classic")


def _replayed(seeds: NDArray[Any], lengths: Rows, moves: Rows) -> Matches:
    matches, starts = Matches(judged_setup(), seeds.tolist()), lengths.cumsum() - lengths
    for number in range(lengths.max()):
        rows = np.flatnonzero(lengths > number)
        matches.step(rows, moves[starts[rows] + number])
    return matches


@functools.cache
def read_positions(path: Path = SHIPPED) -> Positions:
    arrays = read_arrays(path, CONTENT, POSITIONS_FORMAT)[1]
    matches = _replayed(arrays["seeds"], *(arrays[name].astype(np.int64) for name in ("lengths", "moves")))
    owners = matches.rows.repeat(arrays["choice_counts"])

    def by_action(by_choice: NDArray[Any]) -> Floats:
        table = np.zeros((len(matches.rows), len(ALIKE)))
        table[owners, ALIKE[arrays["actions"]]] = by_choice
        return np.asarray(table[:, ALIKE] * legal)

    legal = matches.observe(matches.rows)[1]
    weights, best = arrays["weights"].astype(np.float64), arrays["best"].astype(np.int64)
    return Positions(matches, weights, best, by_action(arrays["losses"]), by_action(arrays["errors"]))
