"""Numba's compiler, less the work that this engine has no use for.

Numba optimises every function twice and makes machine code of it, and then does all that again in each
caller. Here a helper stays unoptimised LLVM code, since only kernels call it, and a kernel is optimised once.
This extends Numba's internals, so pyproject.toml names the versions that it is tested with.
"""

import gc
import graphlib
import secrets
from typing import Any

from numba.core import codegen, compiler
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes, WithLifting

# These serve array expressions, closures and `with` blocks, none of which can run without allocating.
_UNUSED_PASSES = NopythonRewrites, InlineClosureLikes, WithLifting


class _Library(codegen.JITCodeLibrary):
    _linking_libraries: list[Any]

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _link_callees_into(self, module: Any) -> None:
        """All that this function calls, and that those call, once each."""
        callees: dict[Any, list[Any]] = {}
        waiting = list(self._linking_libraries)
        while waiting:
            if (library := waiting.pop()) not in callees:
                callees[library] = library._linking_libraries if isinstance(library, _HelperLibrary) else []
                waiting += callees[library]
        # Callers first: LLVM leaves out a function that nothing calls yet.
        for library in reversed(list(graphlib.TopologicalSorter(callees).static_order())):
            module.link_in(codegen.JITCodeLibrary._get_module_for_linking(library), preserve=True)


class _HelperLibrary(_Library):
    """It holds its own function only."""

    def finalize(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a caller that plain `numba.njit` compiles, which expects the callees too."""
        module = super()._get_module_for_linking().clone()
        self._link_callees_into(module)
        return module

    @property
    def codegen(self) -> "_HelperLibrary":
        """Numba asks for this to call `set_env`, which would write into the machine code."""
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass


class _KernelLibrary(_Library):
    def finalize(self) -> None:
        self._link_callees_into(self._final_module)
        self._linking_libraries = []
        super().finalize()

    def _optimize_final_module(self) -> None:
        """Without Numba's first round, which is there to prune reference counting."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class KernelCompiler(compiler.Compiler):
    library_type: type[_Library] = _KernelLibrary

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [one for one in pipeline.passes if one[0] not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]

    def _compile_core(self) -> Any:
        state = self.state
        # Numba names machine code by counters of this process, so two games cached by two processes could
        # get one name, and a third that loads both would run one game's code for the other.
        state.func_id.unique_id = secrets.randbits(60)
        state.library = self.library_type(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # the compiler makes millions of objects, and collecting among them is slow
        try:
            return super()._compile_core()
        finally:
            if collecting:
                gc.enable()


class HelperCompiler(KernelCompiler):
    library_type = _HelperLibrary
