"""Spares Numba's front end the work that kernels do not need."""

from collections.abc import Iterator
from contextlib import contextmanager

from numba import types
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.typing.context import BaseContext
from numba.core.typing.templates import Signature

# Kernels have no closures, array expressions, `with` blocks, literal loops or reference counts.
_NEEDLESS = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.NopythonRewrites,
    typed_passes.IRLegalization,
)


class KernelCompiler(compiler.Compiler):
    def define_pipelines(self) -> list[PassManager]:
        usual = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        lean = PassManager("kernel")
        for step, description in usual.passes:
            if step not in _NEEDLESS:
                lean.add_pass(step, description)
        lean.finalize()
        return [lean]


@contextmanager
def remembered_calls(context: BaseContext) -> Iterator[None]:
    """Type inference tries every overload of an operator at each use, and in each of its rounds."""
    resolve, found = context.resolve_function_type, dict[tuple, Signature | None]()

    def recall(function: types.Type, arguments: tuple, keywords: dict) -> Signature | None:
        if keywords or not all(isinstance(kind, types.Type) for kind in arguments):
            return resolve(function, arguments, keywords)
        key = function, *arguments
        found[key] = found.get(key) or resolve(function, arguments, keywords)
        return found[key]

    vars(context)["resolve_function_type"] = recall
    try:
        yield
    finally:
        del vars(context)["resolve_function_type"]
