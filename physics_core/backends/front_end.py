"""Spares Numba's front end the work that kernels do not need."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from numba import types
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.ssa import reconstruct_ssa
from numba.core.typing.templates import Signature

from .handles import Context

# Kernels have no closures, array expressions, `with` blocks, literal loops or reference counts.
_NEEDLESS = (
    untyped_passes.IRProcessing,
    untyped_passes.WithLifting,
    untyped_passes.RewriteDynamicRaises,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
    typed_passes.IRLegalization,
)


class _SingleAssignment(untyped_passes.ReconstructSSA):
    """Without finding each variable's lifetime, which only reference counts need."""

    def run_pass(self, state: Context) -> Literal[True]:
        state.func_ir = reconstruct_ssa(state.func_ir)
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


class _WithoutPhis(typed_passes.PreLowerStripPhis):
    """Likewise."""

    def run_pass(self, state: Context) -> Literal[True]:
        state.func_ir = self._strip_phi_nodes(state.func_ir)
        return True


def _registered(step: Context) -> type:
    """Numba takes each name once, and an upgrade of the extension imports this module again."""
    step._name = f"{step.__name__}-{id(step)}"
    return register_pass(mutates_CFG=True, analysis_only=False)(step)


_REPLACED = {
    untyped_passes.ReconstructSSA: _registered(_SingleAssignment),
    typed_passes.PreLowerStripPhis: _registered(_WithoutPhis),
}


class KernelCompiler(compiler.Compiler):
    def define_pipelines(self) -> list[PassManager]:
        usual = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        lean = PassManager("kernel")
        for step, description in usual.passes:
            if step not in _NEEDLESS:
                lean.add_pass(_REPLACED.get(step, step), description)
        lean.finalize()
        return [lean]


@contextmanager
def remembered_calls() -> Iterator[None]:
    """Numba tries every overload of an operator at each use: in each round of typing, and again."""
    kind: Context = types.Function
    resolve, found = kind.get_call_type, dict[tuple, Signature]()

    def recall(function: types.Type, context: Context, arguments: tuple, named: dict) -> Signature:
        if named or not all(isinstance(given, types.Type) for given in arguments):
            return resolve(function, context, arguments, named)
        key = function, context, *arguments
        found[key] = signature = found.get(key) or resolve(function, context, arguments, named)
        return signature

    kind.get_call_type = recall
    try:
        yield
    finally:
        del kind.get_call_type  # it is inherited
