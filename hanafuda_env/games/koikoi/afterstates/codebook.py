"""The afterstates' columns, and how many patterns each one tells apart."""

import itertools
from typing import Any

import numpy as np

from hanafuda_env.cards import DECK
from hanafuda_env.core.layouts import Code, Codebook
from hanafuda_env.engine.afterstates import ROUNDS_CAP
from hanafuda_env.engine.bits import (
    MONTHS,
)
from hanafuda_env.engine.jit import Array, inlined
from hanafuda_env.games.koikoi import state as k

UNSEEN, HAND, FIELD, OWN, LOST = range(5)
# A yaku's cards have three more places. A card is in reach if it is in the hand or on the field, with a
# match in the other; it is safe if its month has no unseen card, and so nobody else can take it.
IN_REACH, SAFE, UNSEEN_MATCH = range(5, PLACES := 8)
# What the opponent's play has shown of a month. The state has fields for the first three, and THROWN is a
# card that it played and that still lies there.
NO_SIGN, IGNORED, SPURNED, PASSED_OVER, THROWN = range(SIGNS := 5)

# Higher numbers share the last code.
MOST_IN_REACH, MOST_OF_A_KIND, MOST_PLAINS, MOST_CALLS, MOST_TOTAL, MOST_OUTS = 2, 8, 13, 4, 15, 5
# A lead has a code for each point up to 12, then for ever wider spans.
GRADES = np.concatenate([np.arange(13), np.repeat(np.arange(13, 33), [2] * 8 + [4] * 8 + [16] * 4)])
TOP_GRADE = int(GRADES[-1])
LEADS = 2 * TOP_GRADE + 1
PACES = LEADS + 3  # and a match lost, drawn or won


def _month_patterns() -> tuple[Array, list[int]]:
    """[month, places as digits in base 5, sign]: a pattern's number; and how many each month has.

    Patterns that differ only by swapping plains are one. A sign matters only while a card is unseen.
    """
    table, sizes = np.zeros((MONTHS, 5**4, SIGNS), np.int16), []
    every = enumerate(backwards[::-1] for backwards in itertools.product(range(5), repeat=4))
    in_pairs = [(digits, one) for digits, one in every if one.count(OWN) % 2 == one.count(LOST) % 2 == 0]
    for month in range(MONTHS):
        plain = [entry.kind == "plain" for entry in DECK[4 * month : 4 * month + 4]]
        numbers: dict[Any, int] = {}
        for digits, places in in_pairs:
            pattern = tuple(sorted((-1 if plain[index] else index, places[index]) for index in range(4)))
            for sign in range(SIGNS):
                counts = UNSEEN in places and (sign != THROWN or FIELD in places)
                table[month, digits, sign] = numbers.setdefault((pattern, sign * counts), len(numbers))
        sizes.append(len(numbers))
    return table, sizes


MONTH_PATTERNS, _MONTH_SIZES = _month_patterns()

_TRIO = "each of the three cards' places"
CODEBOOK = Codebook(
    2 * k.HAND_SIZE,
    *(
        Code(DECK[4 * month].month.lower(), size, "each card's place, and the opponent's sign")
        for month, size in enumerate(_MONTH_SIZES)
    ),
    Code("viewing", PLACES**3, _TRIO),
    Code("ino_shika_cho", PLACES**3, _TRIO),
    Code("poetry_ribbons", PLACES**3, _TRIO),
    Code("blue_ribbons", PLACES**3, _TRIO),
    Code("lights", 25 * (MOST_IN_REACH + 1) * PLACES, "how many are won, lost and in reach; the rain man"),
    Code("animals", (MOST_OF_A_KIND + 1) ** 2, "how many each side has"),
    Code("ribbons", (MOST_OF_A_KIND + 1) ** 2, "how many each side has"),
    Code("plains", (MOST_PLAINS + 1) ** 2, "how many each side has"),
    Code("outs", (MOST_OUTS + 1) * 3 * 4 * 2 * 4, "the seat's ways to raise its total next, and the stage"),
    Code("opponent_outs", (MOST_OUTS + 1) * 3 * 4 * 8, "the opponent's ways, and its turns left"),
    Code("needs", 2 * 16 * 4, "where the cards lie that the seat is one short of, and the stage"),
    Code("opponent_needs", 2 * 16 * 4, "the same for the opponent"),
    Code("turn", k.TURNS * 4, "the turn, whether its stock card is to come, and whether the total rose"),
    Code("calls", (MOST_CALLS + 1) ** 2, "each side's koi-koi calls"),
    Code("totals", (MOST_TOTAL + 1) ** 2, "each side's yaku total"),
    Code(
        "pace_after_stop", 2 * PACES, "the pace or result after the seat's least stop, and if it is open now"
    ),
    Code("pace_after_opponent_stop", PACES, "the same after the opponent's least stop"),
    Code("pace", LEADS, "the lead divided by the root of the rounds to play"),
    Code("ending", ROUNDS_CAP + LEADS, "the rounds to play; in the last, the lead"),
)
COLUMN = CODEBOOK.columns()
FIRST_CODES, WIDTH = CODEBOOK.first_codes(), CODEBOOK.width


@inlined
def put(row: Array, column: int, pattern: Any) -> None:
    row[column] = FIRST_CODES[column] + pattern


@inlined
def pair(one: int, two: int, most: int) -> int:
    return min(one, most) * (most + 1) + min(two, most)
