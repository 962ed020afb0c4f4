"""The commonest operations of kernels, each in a few of LLVM's instructions.

Numba copies an array or a range to the stack at every use, and leaves it to LLVM to undo that. The
machine code is the same either way, but compiling takes as long as there are instructions.
"""

from collections.abc import Sequence
from functools import cache, reduce

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .handles import TARGET, Builder, Context, Value

_WHOLE = ir.IntType(64)
_ZERO, _ONE = _WHOLE(0), _WHOLE(1)


class FoldingBuilder(ir.IRBuilder):
    """Takes a member out of a tuple without an instruction, if it saw that member go in."""

    def extract_value(self, agg: Value, idx: int, name: str = "") -> Value:
        while isinstance(idx, int) and isinstance(agg, ir.InsertValue) and len(agg.indices) == 1:
            if agg.indices[0] == idx:
                return agg.value
            agg = agg.aggregate
        if isinstance(idx, int) and isinstance(agg, ir.Constant) and type(agg.constant) is list:
            return agg.constant[idx]
        return super().extract_value(agg, idx, name)


@cache
def whole_numbers(values: tuple[int, ...]) -> Value:
    """Such as the names of a table's rows."""
    return ir.Constant(ir.ArrayType(_WHOLE, len(values)), list(map(_WHOLE, values)))


def field(builder: Builder, kind: types.Type, value: Value, name: str) -> Value:
    model = TARGET.target_context.data_model_manager[kind]
    return builder.extract_value(value, model.get_field_position(name))


def struct(builder: Builder, kind: types.Type, *members: Value) -> Value:
    value = TARGET.target_context.get_value_type(kind)(ir.Undefined)
    for position, member in enumerate(members):
        value = builder.insert_value(value, member, position)
    return value


def item_pointer(
    builder: Builder, kind: types.Array, array: Value, indices: Sequence[tuple[Value, bool]]
) -> Value:
    """Into a C-contiguous array. An index that is marked as signed may count from the end."""
    shape, offset = field(builder, kind, array, "shape"), None
    for axis, (index, is_signed) in enumerate(indices):
        size = builder.extract_value(shape, axis)
        if is_signed and not (isinstance(index, ir.Constant) and (index.constant or 0) >= 0):
            from_end = builder.icmp_signed("<", index, _ZERO)
            index = builder.select(from_end, builder.add(index, size), index)
        offset = index if offset is None else builder.add(builder.mul(offset, size), index)
    for axis in range(len(indices), kind.ndim):
        offset = builder.mul(offset, builder.extract_value(shape, axis))
    return builder.gep(field(builder, kind, array, "data"), [offset])


def row(
    builder: Builder, whole: types.Array, array: Value, kind: types.Array, data: Value
) -> Value:
    """The view of an array's last axes that begins at `data`."""
    axes = range(whole.ndim - kind.ndim, whole.ndim)
    shape, strides = (
        [builder.extract_value(sizes, axis) for axis in axes]
        for sizes in (field(builder, whole, array, name) for name in ("shape", "strides"))
    )
    owners = (field(builder, whole, array, name) for name in ("meminfo", "parent"))
    count, size = reduce(builder.mul, shape), field(builder, whole, array, "itemsize")
    axes = (cgutils.pack_array(builder, sizes) for sizes in (shape, strides))
    return struct(builder, kind, *owners, count, size, data, *axes)


def stack_table(
    context: Context, builder: Builder, kind: types.Array, shape: tuple[int, int]
) -> Value:
    """Of float64, and not cleared."""
    (rows, columns), table = shape, context.make_array(kind)(context, builder)
    data = cgutils.alloca_once(builder, ir.DoubleType(), size=rows * columns)
    data.align = 64
    sizes, strides = list(map(_WHOLE, shape)), [_WHOLE(8 * columns), _WHOLE(8)]
    context.populate_array(table, data=data, shape=sizes, strides=strides, itemsize=8, meminfo=None)
    return table._getvalue()


def new_range(context: Context, builder: Builder, given: list[Value]) -> Value:
    start, stop, step = [*[_ZERO] * (len(given) == 1), *given, _ONE][:3]
    if not (isinstance(step, ir.Constant) and step.constant):
        with cgutils.if_unlikely(builder, builder.icmp_signed("==", step, _ZERO)):
            context.call_conv.return_user_exc(builder, ValueError, ("a range has a step of 0",))
    return struct(builder, types.range_state64_type, start, stop, step)


def start_loop(builder: Builder, steps: Value) -> Value:
    """The iterator of a range: where the next value is kept, and how many are left."""
    start, stop, step = (builder.extract_value(steps, position) for position in range(3))
    way = builder.sub(stop, start)
    is_ahead = builder.icmp_signed(">", way, _ZERO)
    if step is _ONE:
        count = builder.select(is_ahead, way, _ZERO)
    else:
        is_uneven = builder.icmp_signed("!=", builder.srem(way, step), _ZERO)
        count = builder.add(builder.sdiv(way, step), builder.zext(is_uneven, _WHOLE))
        is_empty = builder.xor(is_ahead, builder.icmp_signed(">", step, _ZERO))
        count = builder.select(is_empty, _ZERO, count)
    current, left = (cgutils.alloca_once_value(builder, value) for value in (start, count))
    return struct(builder, types.range_iter64_type, current, stop, step, left)


def next_in_loop(builder: Builder, pair: types.Pair, loop: Value) -> Value:
    """The next value, and whether there is one."""
    current, step, left = (builder.extract_value(loop, position) for position in (0, 2, 3))
    value, count = builder.load(current), builder.load(left)
    builder.store(builder.sub(count, _ONE, flags=["nsw"]), left)
    builder.store(builder.add(value, step, flags=["nsw"]), current)
    return struct(builder, pair, value, builder.icmp_signed(">", count, _ZERO))
