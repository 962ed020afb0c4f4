"""Compiles each kernel once, and turns all that an entry point calls into machine code together.

Left to itself, Numba links, optimises and assembles every function with all below it, and does so
again for each constant argument and each kind of caller.
"""

import gc
from collections.abc import Callable, Iterator

from llvmlite import binding
from numba import types
from numba.core import cgutils, compiler
from numba.core.callconv import RETCODE_NONE, RETCODE_OK
from numba.core.codegen import JITCodeLibrary
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import AbstractTemplate, Signature, infer_global
from numba.extending import lower_builtin

from .front_end import KernelCompiler, remembered_calls
from .handles import TARGET, Builder, Context, Emitter, Kinds, Value

_register_typing: Context = infer_global
_RETURNED = (RETCODE_OK.constant, RETCODE_NONE.constant)
_COMPILERS: dict[Callable, Callable[[Kinds], compiler.CompileResult]] = {}

# LLVM takes a pointer with over 100 uses to be known everywhere, and so to overlap every table.
binding.set_option("springworks", "--capture-tracking-max-uses-to-explore=2000")


class _Part(JITCodeLibrary):
    """One function's code, which stays as it is until an entry point needs it."""

    def finalize(self) -> None:
        self._finalized = True

    def add_ir_module(self, ir_module: Value) -> None:
        """Also notes whether the function can raise, and so must be asked whether it has."""
        ends = (block.terminator for function in ir_module.functions for block in function.blocks)
        codes = [end.return_value for end in ends if end.opname == "ret"]
        self.raises = any(getattr(code, "constant", None) not in _RETURNED for code in codes)
        for function in ir_module.functions:
            if function.blocks and not function.linkage:
                function.linkage = "linkonce_odr"
        self._shared_module = binding.parse_assembly(cgutils.normalize_ir_text(str(ir_module)))
        self._shared_module.data_layout = self._codegen._data_layout


def _below(library: JITCodeLibrary, seen: set[JITCodeLibrary]) -> Iterator[JITCodeLibrary]:
    """All that it calls, each after its callees."""
    for callee in library._linking_libraries:
        if callee not in seen:
            seen.add(callee)
            yield from _below(callee, seen) if isinstance(callee, _Part) else ()
            yield callee


def _callers_first(library: JITCodeLibrary) -> list[JITCodeLibrary]:
    """The linker drops what nothing calls yet."""
    return list(_below(library, set()))[::-1]


class _Whole(JITCodeLibrary):
    def finalize(self) -> None:
        self._linking_libraries = _callers_first(self)
        super().finalize()

    def _optimize_final_module(self) -> None:
        """Numba's first round only serves reference counts, and kernels keep none."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class EntryCompiler(KernelCompiler):
    """The `pipeline_class` of a function that calls kernels."""

    def compile_extra(self, func: Callable) -> compiler.CompileResult:
        self.state.library = _Whole(self.state.targetctx.codegen(), func.__name__)
        self.state.library.enable_object_caching()
        collects = gc.isenabled()
        gc.disable()  # it would walk all that has been compiled, again and again
        try:
            with remembered_calls():
                return super().compile_extra(func)
        finally:
            if collects:
                gc.enable()


def linked(context: Context, builder: Builder, called: Callable, arguments: Kinds) -> Value:
    """LLVM's function for a call of something that was given to `define`."""
    result = _COMPILERS[called](arguments)
    context.add_linking_libs([result.library])
    if not isinstance(context.active_code_library, _Part | _Whole):  # it links only what it is told
        context.add_linking_libs(_callers_first(result.library))
    return context.declare_function(builder.module, result.fndesc)


def teach(called: Callable, signature_for: Callable[[Kinds], Signature], emit: Emitter) -> None:
    """Tell Numba the types and the code of a call."""

    @_register_typing(called)
    class Typing(AbstractTemplate):
        def generic(self, arguments: Kinds, keywords: dict) -> Signature | None:
            return None if keywords else signature_for(tuple(map(types.unliteral, arguments)))

    lower_builtin(called, types.VarArg(types.Any))(emit)


def define(called: Callable, body: Callable, options: dict[str, object]) -> None:
    """Compile `body` for each call of `called` in compiled code."""
    done: dict[tuple, compiler.CompileResult] = {}

    def compiled(arguments: Kinds) -> compiler.CompileResult:
        key = arguments, options.get("fastmath") is None and bool(ConfigStack().top().fastmath)
        if key not in done:
            flags = TARGET.options.parse_as_flags(compiler.Flags(), {"nopython": True, **options})
            flags.no_compile, flags.forceinline = True, bool(options.get("forceinline"))
            typing, target = TARGET.typing_context, TARGET.target_context
            library = _Part(target.codegen(), body.__name__)
            done[key] = compiler.compile_extra(
                typing,
                target,
                body,
                arguments,
                None,
                flags,
                {},
                library=library,
                pipeline_class=KernelCompiler,
            )
        return done[key]

    def call(context: Context, builder: Builder, signature: Signature, values: Value) -> Value:
        result = compiled(signature.args)
        callee = linked(context, builder, called, signature.args)
        if result.library.raises:
            return context.call_internal(builder, result.fndesc, signature, values)
        returned, raised = callee.function_type.args[:2]
        out = cgutils.alloca_once(builder, returned.pointee)
        spread = context.get_arg_packer(signature.args).as_arguments(builder, values)
        builder.call(callee, [out, raised(None), *spread])
        return context.get_returned_value(builder, signature.return_type, builder.load(out))

    _COMPILERS[called] = compiled
    teach(called, lambda arguments: compiled(arguments).signature, call)
