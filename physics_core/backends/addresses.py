"""Calls between pieces of machine code that were compiled apart."""

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import Signature
from numba.extending import intrinsic

from .handles import Builder, Context, Emitter, Value
from .linking import linked

_ADDRESS = ir.IntType(64)


def _call(builder: Builder, returned: ir.Type, address: Value, given: list[Value]) -> Value:
    kind = ir.FunctionType(returned, [value.type for value in given])
    return builder.call(builder.inttoptr(address, kind.as_pointer()), given)


@intrinsic
def call_cfunc(_: Context, address: types.Type, arguments: types.Type) -> tuple[Signature, Emitter]:
    """Call what `numba.cfunc` has compiled for exactly these arguments and an int64 result."""

    def emit(_: Context, builder: Builder, __: Signature, values: Value) -> Value:
        return _call(builder, _ADDRESS, values[0], cgutils.unpack_tuple(builder, values[1]))

    return numba.int64(numba.int64, arguments), emit


@intrinsic
def addresses_of(_: Context, kernel: Context, arguments: types.Tuple) -> tuple[Signature, Emitter]:
    """Of a kernel as compiled for some arguments, and of the first three, which are references."""
    result = types.UniTuple(numba.int64, 4)

    def emit(context: Context, builder: Builder, _: Signature, values: Value) -> Value:
        function = linked(context, builder, kernel.typing_key, tuple(arguments.types))
        pointers = [function, *cgutils.unpack_tuple(builder, values[1])[:3]]
        return context.make_tuple(
            builder, result, [builder.ptrtoint(p, _ADDRESS) for p in pointers]
        )

    return result(kernel, arguments), emit


@intrinsic
def call_kernel(_: Context, addresses: types.Type, rest: types.Type) -> tuple[Signature, Emitter]:
    """Call a kernel that returns a bool, from `addresses_of` and its other arguments."""

    def emit(_: Context, builder: Builder, __: Signature, values: Value) -> Value:
        function, *references = cgutils.unpack_tuple(builder, values[0])
        result = cgutils.alloca_once(builder, ir.IntType(8), zfill=True)
        raised = cgutils.alloca_once(builder, _ADDRESS)
        given = [result, raised, *references, *cgutils.unpack_tuple(builder, values[1])]
        status = _call(builder, ir.IntType(32), function, given)
        is_sound = builder.icmp_signed("==", status, status.type(0))
        return builder.and_(is_sound, builder.trunc(builder.load(result), ir.IntType(1)))

    return numba.boolean(addresses, rest), emit
