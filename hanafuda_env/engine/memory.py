"""Copies and scratch space on the stack, for compiled code that may not allocate."""

from typing import Any

from numba import types
from numba.core import cgutils

from hanafuda_env.engine.jit import intrinsic

SCRATCH = 64  # one number for each card or action


@intrinsic
def copy_of(_: Any, record: Any) -> Any:
    """A copy of a record. It lives until the calling function returns or passes this call again."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        copy = cgutils.alloca_once(builder, context.get_data_type(record))
        copy.align = 16
        cgutils.raw_memcpy(builder, copy, args[0], context.get_constant(types.intp, record.size), 1)
        return copy

    return record(record), generate


@intrinsic
def blank(_: Any, dtype: Any) -> Any:
    """A record of a NumPy dtype, not cleared, that lives until the calling function returns."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            record = builder.alloca(context.get_data_type(dtype.dtype))
        record.align = 32
        return record

    return dtype.dtype(dtype), generate


@intrinsic
def scratch(_: Any) -> Any:
    """A pointer to SCRATCH floats, not cleared, that live until the calling function returns."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            return builder.alloca(context.get_data_type(types.float64), SCRATCH)

    return types.CPointer(types.float64)(), generate
