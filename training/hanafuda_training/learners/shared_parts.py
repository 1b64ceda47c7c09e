"""What the codes of a game's afterstates have in common, so that each also learns from the others' cases.

A *part* is something that several codes state, such as "the moon is on the field" or "two plains are won".
The embeddings learn as if each were its own vector plus a vector for each of its parts. Those are never
stored: each step is added to the embeddings at once, so the network and its speed stay the same.
"""

from collections.abc import Hashable, Iterator

import numpy as np
from scipy import sparse

from hanafuda_env.cards import DECK
from hanafuda_env.core.layouts import Code, Codebook
from hanafuda_env.games.common.card_locations import MONTH_SIZE

KNOT_SPACINGS = 4, 16  # a digit with many values is a quantity, and shares with the values near it

Part = tuple[Hashable, float]  # its name, and how much of it a code has


def _of_month(code: Code, pattern: int) -> Iterator[Part]:
    """Its *layout* is how many of the cards lie in each place, whichever month it is."""
    places, further = code.places[pattern][:MONTH_SIZE], code.places[pattern][MONTH_SIZE:]
    layout = *sorted(places), *further
    yield layout, 1
    for card, place in zip((one for one in DECK if one.month.lower() == code.name), places, strict=True):
        if card.kind != "plain":
            yield (card.name, place), 1
            yield (card.kind, place, layout), 1


def _of_digits(code: Code, pattern: int) -> Iterator[Part]:
    sizes = code.digits or (code.patterns,)
    for digit, (size, value) in enumerate(zip(sizes, np.unravel_index(pattern, sizes), strict=True)):
        if len(sizes) > 1:
            yield (code.name, digit, value), 1
        for spacing in KNOT_SPACINGS:
            if size > 2 * spacing:
                knot, beyond = divmod(value, spacing)
                yield (code.name, digit, spacing, knot), 1 - beyond / spacing
                yield (code.name, digit, spacing, knot + 1), beyond / spacing


def parts_of_codes(codebook: Codebook) -> sparse.csr_array:
    """[codes, parts]"""
    numbers: dict[Hashable, int] = {}
    patterns = ((code, pattern) for code in codebook.codes for pattern in range(code.patterns))
    entries = [
        (row, numbers.setdefault(name, len(numbers)), amount)
        for row, (code, pattern) in enumerate(patterns)
        for name, amount in (_of_month if code.places else _of_digits)(code, pattern)
    ]
    rows, columns, amounts = zip(*entries, strict=True)
    return sparse.csr_array((amounts, (rows, columns)), (codebook.size, len(numbers)), np.float32)
