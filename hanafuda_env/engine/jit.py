"""How Python becomes machine code here: kernels, which Python calls, and the helpers that they call."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
from numba.core.compiler import Flags
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import infer, infer_global, make_overload_template
from numba.extending import intrinsic as numba_intrinsic

from hanafuda_env.engine.cache import cache_for
from hanafuda_env.engine.compiler import HelperCompiler, KernelCompiler
from hanafuda_env.support.errors import HanafudaError

Function = TypeVar("Function", bound=Callable[..., Any])

# Records of NumPy structured dtypes, and arrays, as compiled code sees them.
State: TypeAlias = Any
CompiledRules: TypeAlias = Any
Log: TypeAlias = Any
Array: TypeAlias = Any

# Without Numba's runtime nothing is reference-counted, and nothing can allocate: callers bring buffers.
OPTIONS = {"_nrt": False, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_NO_OPTIONS = Flags()


def overload(declaration: Callable[..., Any], find: Callable[..., Any], **options: Any) -> None:
    """Let compiled code call `declaration`, as the function that `find` gives for the arguments' types.

    Numba's own `overload` compiles that function again for each caller with other options, such as a
    kernel or an inlined function. This one hides the caller's options, so it is compiled once.
    """
    options = OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": HelperCompiler} | options
    plain = make_overload_template(declaration, find, options, strict=False, inline="never")

    def get_impl(self: Any, *arguments: Any) -> Any:
        with ConfigStack().enter(_NO_OPTIONS):
            return plain._get_impl(self, *arguments)

    template = type(plain.__name__, (plain,), {"_get_impl": get_impl})
    infer_global(declaration, numba.types.Function(infer(template)))


def compiled(function: Function) -> Function:
    """A function for compiled code to call."""
    overload(function, lambda *types, **named: function)
    return function


def inlined(function: Function) -> Function:
    """Like `compiled`, for a function of an inner loop that LLVM would find too big to inline."""
    overload(function, lambda *types, **named: function, forceinline=True)
    return function


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """A function written as LLVM instructions."""
    return cast(Callable[..., Any], numba_intrinsic(definition))


def _refuse_without_jit(*arguments: Any) -> None:
    raise HanafudaError("NUMBA_DISABLE_JIT is set, but the engine runs only when compiled. Unset it.")


def kernel(function: Function) -> Function:
    """A function for Python to call, compiled at its first call and then kept on disk."""
    if numba.config.DISABLE_JIT:
        return cast(Function, _refuse_without_jit)
    dispatcher = numba.njit(**OPTIONS, pipeline_class=KernelCompiler)(function)
    dispatcher._cache = cache_for(function)
    return cast(Function, dispatcher)
