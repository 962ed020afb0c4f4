"""Teaches Numba to pass a named tuple of tables as one pointer.

By value it would spread every field of every array over the arguments of each call, which comes to
hundreds. That is slow to compile and slow to call.
"""

from functools import cache

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from .handles import TARGET, Builder, Context, Value


class Reference(types.Type):
    def __init__(self, fields: types.NamedTuple) -> None:
        self.fields = fields
        super().__init__(f"&{fields}")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.fields.instance_class.__name__, ()


@cache
def _layout(kind: Reference) -> tuple[dict[str, tuple[int, ir.Type]], int]:
    """Each field's offset and type, and the size of all."""
    context = TARGET.target_context
    members = list(map(context.get_value_type, kind.fields))
    whole = ir.LiteralStructType(members)
    parsed = whole._get_ll_global_value_type(context.target_data)
    offset_of = context.target_data.get_element_offset
    fields = {name: (offset_of(parsed, n), members[n]) for n, name in enumerate(kind.fields.fields)}
    return fields, context.get_abi_sizeof(whole)


@register_model(Reference)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Context, kind: Reference) -> None:
        """To bytes, or the whole tuple's type would be spelled out at each use of it."""
        super().__init__(manager, kind, cgutils.voidptr_t)

    def from_argument(self, builder: Builder, value: Value) -> Value:
        """No store can change the tuple, so its fields may be read once, ahead of any loop."""
        if hasattr(value, "add_attribute"):
            value.add_attribute("noalias")
            value.attributes.dereferenceable = _layout(self.fe_type)[1]
            value.attributes.align = 8
        return value


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> types.Type | None:
        names = kind.fields.fields
        return kind.fields[names.index(name)] if name in names else None


def _field(builder: Builder, kind: Reference, pointer: Value, name: str) -> Value:
    offset, member = _layout(kind)[0][name]
    start = builder.gep(pointer, [cgutils.intp_t(offset)], inbounds=True)
    return builder.bitcast(start, member.as_pointer())


@lower_getattr_generic(Reference)
def _read_field(_: Context, builder: Builder, kind: Reference, pointer: Value, name: str) -> Value:
    return builder.load(_field(builder, kind, pointer, name))


def _room_for(builder: Builder, kind: Reference) -> Value:
    whole = cgutils.alloca_once(builder, ir.ArrayType(cgutils.intp_t, _layout(kind)[1] // 8 + 1))
    return builder.bitcast(whole, cgutils.voidptr_t)


def with_field_from(
    builder: Builder, kind: Reference, pointer: Value, name: str, source: str
) -> Value:
    """A copy in which one field is as another. It lasts until the function returns."""
    copy = _room_for(builder, kind)
    cgutils.raw_memcpy(builder, copy, pointer, cgutils.intp_t(_layout(kind)[1]), 1)
    field = builder.load(_field(builder, kind, pointer, source))
    builder.store(field, _field(builder, kind, copy, name))
    return copy


@unbox(Reference)
def _unbox(kind: Reference, given: Value, boxing: Context) -> NativeValue:
    """Each array is described straight into its place. No field needs cleaning up."""
    builder, failed = boxing.builder, cgutils.false_bit
    pointer = _room_for(builder, kind)
    for number, (name, member) in enumerate(zip(kind.fields.fields, kind.fields, strict=True)):
        item, place = (
            boxing.pyapi.tuple_getitem(given, number),
            _field(builder, kind, pointer, name),
        )
        if isinstance(member, types.Array):
            code = boxing.pyapi.numba_array_adaptor(item, builder.bitcast(place, cgutils.voidptr_t))
            failed = builder.or_(failed, cgutils.is_not_null(builder, code))
        else:
            native = boxing.unbox(member, item)
            builder.store(native.value, place)
            failed = builder.or_(failed, native.is_error)
    with cgutils.if_unlikely(builder, failed):
        boxing.pyapi.err_set_string("PyExc_TypeError", "a table holds a field of another type")
    return NativeValue(pointer, failed)


def pass_by_reference(kind: type) -> None:
    """Compiled code can then read the fields of such a tuple by name, and do nothing else."""
    as_tuple = typeof_impl.dispatch(tuple)
    typeof_impl.register(kind)(lambda value, context: Reference(as_tuple(value, context)))
