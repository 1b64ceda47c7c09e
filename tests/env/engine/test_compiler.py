import numba
import numpy as np

from hanafuda_env.engine.jit import compiled


@compiled
def doubled(number):
    return 2 * number


@compiled
def quadrupled(number):
    return doubled(doubled(number))


@compiled
def sextupled(number):
    return doubled(number) + quadrupled(number)


def test_plain_numba_code_can_call_a_helper_that_calls_others():
    assert numba.njit(lambda numbers: sextupled(numbers[0]))(np.array([7])) == 42
