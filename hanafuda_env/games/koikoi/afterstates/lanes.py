"""Writing the codes of several afterstates at once."""

import numpy as np

from hanafuda_env.engine.jit import Array, inlined
from hanafuda_env.engine.simd import Lanes, convert, join, load, store, take
from hanafuda_env.games.koikoi.afterstates.codebook import FIRST_CODES, WIDTH

ROWS_AT_ONCE = 8
FIRST_ROW = ROWS_AT_ONCE * np.arange(4, dtype=np.int32)  # its places, where four columns lie end to end


@inlined
def write_columns(rows: Array, column: int, one: Lanes, two: Lanes, three: Lanes, four: Lanes) -> None:
    """The patterns of four columns, from `column` on, into the first ROWS_AT_ONCE rows."""
    patterns = convert(join(join(one, two), join(three, four)), np.int32)
    for row in range(ROWS_AT_ONCE):
        store(
            rows,
            row * WIDTH + column,
            take(patterns, load(FIRST_ROW, 0, 4) + row) + load(FIRST_CODES, column, 4),
        )
