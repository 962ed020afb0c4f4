"""Teaches Numba to pass a named tuple of tables as one pointer.

By value it would spread every field of every array over the arguments of each call, which comes to
hundreds. That is slow to compile and slow to call.
"""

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

from .linking import TARGET, Builder, Context, Value


class Reference(types.Type):
    def __init__(self, fields: types.NamedTuple) -> None:
        self.fields = fields
        super().__init__(f"&{fields}")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.fields.instance_class.__name__, ()


@register_model(Reference)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Context, kind: Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.fields).get_value_type().as_pointer())

    def from_argument(self, builder: Builder, value: Value) -> Value:
        """No store can change the tuple, so its fields may be read once, ahead of any loop."""
        if hasattr(value, "add_attribute"):
            value.add_attribute("noalias")
            size = TARGET.target_context.get_abi_sizeof(value.type.pointee)
            value.attributes.dereferenceable = size
            value.attributes.align = 8
        return value


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, kind: Reference, name: str) -> types.Type | None:
        names = kind.fields.fields
        return kind.fields[names.index(name)] if name in names else None


@lower_getattr_generic(Reference)
def _read_field(_: Context, builder: Builder, kind: Reference, pointer: Value, name: str) -> Value:
    return builder.load(cgutils.gep_inbounds(builder, pointer, 0, kind.fields.fields.index(name)))


@unbox(Reference)
def _unbox(kind: Reference, given: Value, boxing: Context) -> NativeValue:
    native = boxing.unbox(kind.fields, given)
    pointer = cgutils.alloca_once_value(boxing.builder, native.value)
    return NativeValue(pointer, native.is_error, native.cleanup)


def pass_by_reference(kind: type) -> None:
    """Compiled code can then read the fields of such a tuple by name, and do nothing else."""
    as_tuple = typeof_impl.dispatch(tuple)
    typeof_impl.register(kind)(lambda value, context: Reference(as_tuple(value, context)))
