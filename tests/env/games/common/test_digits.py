"""Named digits, packed into one number by compiled code."""

import itertools

import numba
import pytest

from hanafuda_env.games.common.digits import FLAG, Digit, Digits, above, between, up_to

DIGITS = Digits(index=Digit(3), flag=FLAG, count=up_to(4), signed=between(-2, 1), band=above(0, 7))


@numba.njit
def pack(index, flag, count, signed, band):
    return DIGITS.pack(band=band, signed=signed, count=count, flag=flag, index=index)


def test_the_patterns_are_numbered_from_0_with_the_first_digit_most_significant():
    every = itertools.product(range(3), (False, True), range(5), range(-2, 2), (0, 1, 8))
    assert [pack(*values) for values in every] == list(range(DIGITS.patterns))


def test_a_value_beyond_its_range_is_taken_as_the_nearer_end():
    assert pack(0, False, 9, -7, -1) == pack(0, False, 4, -2, 0)
    assert pack(0, False, 0, 5, 7) == pack(0, False, 0, 1, 1)


def test_every_digit_needs_a_value():
    with pytest.raises(numba.TypingError, match="band"):
        numba.njit(lambda: DIGITS.pack(index=0, flag=False, count=0, signed=0))()
