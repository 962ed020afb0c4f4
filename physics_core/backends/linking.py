"""Compiles each kernel once, and turns all that an entry point calls into machine code together.

Left to itself, Numba links, optimises and assembles every function with all below it, and does so
again for each constant argument and each kind of caller.
"""

from collections.abc import Callable, Iterator
from typing import Any

from numba import types
from numba.core import compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import AbstractTemplate, Signature, infer_global
from numba.extending import lower_builtin

Builder = Context = Value = Any  # Numba's and LLVM's, which declare no types


class _Part(JITCodeLibrary):
    """One function's code, as LLVM's text until an entry point needs it."""

    def finalize(self) -> None:
        self._finalized = True

    def _optimize_functions(self, ll_module: Value) -> None:
        pass


def _below(library: JITCodeLibrary, seen: set[JITCodeLibrary]) -> Iterator[JITCodeLibrary]:
    """All that it calls, each after its callees."""
    for callee in library._linking_libraries:
        if callee not in seen:
            seen.add(callee)
            yield from _below(callee, seen) if isinstance(callee, _Part) else ()
            yield callee


class _Whole(JITCodeLibrary):
    def finalize(self) -> None:
        # The linker drops what nothing calls yet, so callers come first.
        self._linking_libraries = list(_below(self, set()))[::-1]
        super().finalize()


class EntryCompiler(compiler.Compiler):
    """The `pipeline_class` of a function that calls kernels."""

    def define_pipelines(self) -> list[compiler.PassManager]:
        self.state.library = _Whole(self.state.targetctx.codegen(), self.state.func_id.func_name)
        self.state.library.enable_object_caching()
        return super().define_pipelines()


def define(called: Callable, body: Callable, options: dict[str, object]) -> None:
    """Compile `body` for each call of `called` in compiled code."""
    done: dict[tuple, compiler.CompileResult] = {}

    def compiled(arguments: tuple[types.Type, ...]) -> compiler.CompileResult:
        key = arguments, options.get("fastmath") is None and bool(ConfigStack().top().fastmath)
        if key not in done:
            flags = cpu_target.options.parse_as_flags(
                compiler.Flags(), {"nopython": True, **options}
            )
            flags.no_compile, flags.forceinline = True, bool(options.get("forceinline"))
            typing, target = cpu_target.typing_context, cpu_target.target_context
            library = _Part(target.codegen(), body.__name__)
            done[key] = compiler.compile_extra(
                typing, target, body, arguments, None, flags, {}, library=library
            )
        return done[key]

    @infer_global(called)
    class Typing(AbstractTemplate):
        def generic(self, arguments: tuple[types.Type, ...], keywords: dict) -> Signature | None:
            return None if keywords else compiled(tuple(map(types.unliteral, arguments))).signature

    @lower_builtin(called, types.VarArg(types.Any))
    def call(context: Context, builder: Builder, signature: Signature, values: Value) -> Value:
        result = compiled(signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, values)
