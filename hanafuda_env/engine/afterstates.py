"""Afterstates: the columns that every game's begin with, and the kernel that puts them in observations.

An *afterstate* is where a legal action leaves the mover before any hidden card shows, as a row of whole
numbers. After COLUMNS come the game's *codes*. Each describes one part of the position, such as where March's
cards lie, by numbering its possible *patterns* from 0. A row holds the pattern plus the column's first code,
so that no two columns share a number and a network can look all of them up in one embedding.

The kernel stands apart from `many`, so that only those who ask for afterstates compile them.
"""

from collections.abc import Callable

from hanafuda_env.engine import interface
from hanafuda_env.engine.jit import Array, compiled, inlined, kernel

LEAD_CAP, ROUNDS_CAP = 127, 12
GAIN_CAP = 2 * LEAD_CAP
COLUMNS = {
    "action": "the action",
    "lead": f"the mover's lead as the round began, within ±{LEAD_CAP}; scaled down in a longer match",
    "rounds": f"the rounds to play, this one included, from 1 to {ROUNDS_CAP}",
    "deals": "1 if the mover dealt this round",
    "gain": f"what the action adds to the lead by ending the round, up to {GAIN_CAP}; else 0",
}
ACTION, LEAD, ROUNDS, DEALS, GAIN, FIRST_CODE = range(len(COLUMNS) + 1)


def code_writer(first_codes: Array) -> Callable[[Array, int, int], None]:
    """A compiled `write_code(row, column, pattern)` for the codebook that has these first codes."""

    @inlined
    def write_code(row: Array, column: int, pattern: int) -> None:
        row[column] = first_codes[column] + pattern

    return write_code


@compiled
def lead_in_units(scores: Array, sides: int, seat: int, unit: int) -> int:
    """A seat's score less the best of the other sides', rounded away from 0 so that its sign is kept."""
    side = seat if seat < sides else seat % sides
    best = scores[1 if side == 0 else 0]
    for other in range(sides):
        if other != side:
            best = max(best, scores[other])
    size = (abs(scores[seat] - best) + unit - 1) // unit
    return size if scores[seat] > best else -size


@kernel
def write(
    states: Array, rules: Array, rows: Array, seats: Array, scratch: Array, observations: Array
) -> None:
    """Fill the last `scratch.size` numbers of each observation."""
    width = scratch.shape[1]
    for line in range(len(rows)):
        state, out = states[rows[line]], observations[line, observations.shape[1] - scratch.size :]
        used = interface.afterstates(state, rules[0], scratch) if seats[line] == state.player >= 0 else 0
        for index in range(used * width):
            out[index] = scratch.flat[index]
        unused = out[used * width :]
        for index in range(len(unused)):
            unused[index] = 0
