"""Several small numbers packed into one, as the digits of a number whose every position has its own base.

    HAND_DIGITS = Digits(lights=up_to(2), has_moon=FLAG)
    HAND_DIGITS.patterns                          # 3 * 2
    HAND_DIGITS.pack(lights=4, has_moon=False)    # in compiled code: min(4, 2) * 2 + 0

`pack` writes its arithmetic straight into its caller, so it costs no call and no compiling of its own.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numba import types
from numba.extending import typeof_impl

from hanafuda_env.core.layouts import Code
from hanafuda_env.engine.jit import intrinsic
from hanafuda_env.engine.simd import LanesType, as_integers


@dataclass(frozen=True)
class Digit:
    """A number below `size`. `Digit(size)` takes a value as it is, and trusts it to be in range."""

    size: int
    encode: Callable[[Any, Any], Any] = lambda builder, value: value  # in LLVM instructions


FLAG = Digit(2)


def _limited(builder: Any, value: Any, beyond: str, limit: int) -> Any:
    return builder.select(builder.icmp_signed(beyond, value, value.type(limit)), value.type(limit), value)


def up_to(highest: int) -> Digit:
    """A count from 0. Higher ones are taken as `highest`."""
    return Digit(highest + 1, lambda builder, value: _limited(builder, value, ">", highest))


def between(lowest: int, highest: int) -> Digit:
    """A number that may be negative. One outside the range is taken as its nearer end."""

    def encode(builder: Any, value: Any) -> Any:
        within = _limited(builder, _limited(builder, value, "<", lowest), ">", highest)
        return builder.sub(within, value.type(lowest))

    return Digit(highest - lowest + 1, encode)


def above(*thresholds: int) -> Digit:
    """How many of the thresholds a number exceeds."""

    def encode(builder: Any, value: Any) -> Any:
        exceeded = value.type(0)
        for threshold in thresholds:
            is_above = builder.icmp_signed(">", value, value.type(threshold))
            exceeded = builder.add(exceeded, builder.zext(is_above, value.type))
        return exceeded

    return Digit(len(thresholds) + 1, encode)


class Digits:
    """Named digits, the most significant first.

    Compiled code calls `pack` with a value for each name, and gets a number below `patterns`. If any value
    is lanes, so is the result.
    """

    def __init__(self, **digits: Digit) -> None:
        self.sizes = tuple(digit.size for digit in digits.values())
        self.patterns = math.prod(self.sizes)

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = signature.return_type
            pattern = context.get_value_type(result)(0)
            for digit, value, kind in zip(digits.values(), values, signature.args, strict=True):
                if isinstance(result, LanesType):
                    value = as_integers(context, builder, value, kind, result)
                shifted = builder.mul(pattern, pattern.type(digit.size))
                pattern = builder.add(shifted, digit.encode(builder, value))
            return pattern

        def pack(_: Any, *given: Any, **named: Any) -> Any:
            kinds = [*given, *(named.get(name) for name in list(digits)[len(given) :])]
            kinds = [kind if isinstance(kind, LanesType) else types.int64 for kind in kinds]
            widths = {kind.width for kind in kinds if isinstance(kind, LanesType)}
            return (LanesType(types.int64, *widths) if widths else types.int64)(*kinds), generate

        # Numba orders a call's keywords by this signature, whose first parameter is its own.
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        vars(pack)["__signature__"] = inspect.Signature(
            [inspect.Parameter(name, kind) for name in ("_", *digits)]
        )
        self.pack = intrinsic(pack)

    def code(self, name: str, meaning: str) -> Code:
        return Code(name, self.patterns, meaning, self.sizes)


def _as_module(digits: Digits, _: Any) -> Any:
    """Numba looks up a module's attributes while it compiles, which is what `pack` needs."""
    return types.Module(digits)


typeof_impl.register(Digits, _as_module)
