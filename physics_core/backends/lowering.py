"""Turns a typed kernel into LLVM's instructions, and leaves to Numba what is rare in kernels."""

import operator
from collections import Counter
from collections.abc import Callable

from numba import types
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.core.typing.templates import Signature
from numba.extending import models, register_model

from . import instructions
from .handles import Context, Value

Typed = tuple[Value, types.Type]
_NAMED_TUPLES = (types.NamedTuple, types.NamedUniTuple)
_TUPLES = (types.Tuple, types.UniTuple, *_NAMED_TUPLES)
_SCALARS = (types.Number, types.Boolean)
_implementations: dict[tuple, Callable] = {}


class Unspread(types.Type):
    """An argument that is passed as one value. Numba would take it apart and put it together."""

    def __init__(self, kind: types.Type) -> None:
        self.kind = kind
        super().__init__(f"whole {kind}")


@register_model(Unspread)
class _OneValue(models.PrimitiveModel):
    def __init__(self, manager: Context, whole: Unspread) -> None:
        super().__init__(manager, whole, manager.lookup(whole.kind).get_value_type())


def _single_values(blocks: dict[int, ir.Block], graph: Context) -> set[str]:
    """The variables that are set in one place, which comes before every use."""
    homes = [(s.target.name, n) for n, block in blocks.items() for s in block.find_insts(ir.Assign)]
    counts, dominators = Counter(name for name, _ in homes), graph.dominators()
    home = {name: label for name, label in homes if counts[name] == 1}
    for label, block in blocks.items():
        set_here = set()
        for statement in block.body:
            is_assign = isinstance(statement, ir.Assign)
            for name in {v.name for v in statement.list_vars()} & home.keys():
                if is_assign and name == statement.target.name:
                    set_here.add(name)
                elif not (
                    name in set_here if home[name] == label else home[name] in dominators[label]
                ):
                    del home[name]
    return set(home)


class KernelLower(Lower):
    """For code that counts no references."""

    builder: Value

    def init(self) -> None:
        graph = compute_cfg_from_blocks(self.func_ir.blocks)
        self._order = graph.topo_order()
        self._singly_assigned_vars = _single_values(self.func_ir.blocks, graph)
        self._blk_local_varmap: dict[str, Value] = {}
        if self.fndesc.inline:
            spread = (types.Array, types.BaseTuple)
            given = self.fndesc.argtypes
            self.fndesc.argtypes = tuple(Unspread(k) if isinstance(k, spread) else k for k in given)

    def setup_function(self, fndesc: Context) -> None:
        super().setup_function(fndesc)
        self.builder = instructions.FoldingBuilder(self.entry_block)
        self.call_helper = self.call_conv.init_call_helper(self.builder)

    def lower_function_body(self) -> Value:
        """Each block after those that it needs values from."""
        self.blkmap = {n: self.function.append_basic_block(f"B{n}") for n in self.blocks}
        self.pre_lower()
        entry = self.builder.basic_block
        for label in self._order:
            self.builder.position_at_end(self.blkmap[label])
            for statement in self.func_ir.blocks[label].body:
                self.loc = statement.loc
                self.lower_inst(statement)
        return entry

    def debug_print(self, msg: str) -> None:
        """Kernels are not traced."""

    def incref(self, typ: types.Type, val: Value) -> None:
        """Kernels own no memory."""

    decref = incref

    def storevar(self, value: Value, name: str, argidx: int | None = None) -> None:
        if name in self._singly_assigned_vars:
            self._blk_local_varmap[name] = value
        else:
            self.builder.store(value, self.getvar(name))

    def _value(self, variable: ir.Var, wanted: types.Type) -> Value:
        name = variable.name
        return self.context.cast(self.builder, self.loadvar(name), self.typeof(name), wanted)

    def _item_pointer(self, array: ir.Var, index: ir.Var | None, rows: bool) -> Value | None:
        """None unless the index picks a number of a contiguous array or, with `rows`, a row."""
        kind, given = self.typeof(array.name), index and self.typeof(index.name)
        if index is None or not isinstance(kind, types.Array) or self.context.enable_boundscheck:
            return None
        kinds: Value = given.types if isinstance(given, _TUPLES) else (given,)
        is_plain = kind.layout == "C" and kind.aligned and (rows or len(kinds) == kind.ndim)
        if not (is_plain and all(isinstance(own, types.Integer) for own in kinds)):
            return None
        value, indices = self.loadvar(index.name), []
        for axis, own in enumerate(kinds):
            part = value if own is given else self.builder.extract_value(value, axis)
            wide = types.intp if own.signed else types.uintp
            indices.append((self.context.cast(self.builder, part, own, wide), own.signed))
        return instructions.item_pointer(self.builder, kind, self.loadvar(array.name), indices)

    def lower_inst(self, inst: Value) -> None:
        if isinstance(inst, ir.Assign):
            name = inst.target.name
            return self.storevar(self.lower_assign(self.typeof(name), inst), name)
        if isinstance(inst, ir.SetItem | ir.StaticSetItem):
            index = inst.index if isinstance(inst, ir.SetItem) else inst.index_var
            if pointer := self._item_pointer(inst.target, index, rows=False):
                array, _, given = self.fndesc.calltypes[inst].args
                item, value = array.dtype, self._value(inst.value, given)
                value = self.context.cast(self.builder, value, given, item)
                return self.context.pack_value(self.builder, item, value, pointer)
        return super().lower_inst(inst)

    def lower_assign(self, ty: types.Type, inst: Value) -> Value:
        is_rows = isinstance(ty, types.NamedUniTuple) and ty.dtype == types.int64
        if is_rows and isinstance(inst.value, ir.Global):
            return instructions.whole_numbers(tuple(inst.value.value))
        return super().lower_assign(ty, inst)

    def lower_expr(self, resty: types.Type, expr: Value) -> Value:
        if expr.op in _SHORT_FORMS and (found := _SHORT_FORMS[expr.op](self, expr)):
            return self.context.cast(self.builder, *found, resty)
        return super().lower_expr(resty, expr)

    def _binary(self, expr: Value) -> Typed | None:
        """Numba would first type the operation three more times, in search of constants."""
        signature: Signature = self.fndesc.calltypes[expr]
        operation, given = (
            expr.fn if expr.op == "binop" else expr.immutable_fn,
            (expr.lhs, expr.rhs),
        )
        is_plain = all(isinstance(kind, _SCALARS) for kind in signature.args)
        if not is_plain or operation in (operator.pow, operator.ipow):
            return None
        if (key := (operation, signature)) not in _implementations:
            typed = self.context.typing_context.resolve_value_type(operation)
            chosen = typed.get_call_type(self.context.typing_context, signature.args, {})
            _implementations[key] = self.context.get_function(typed, chosen)._callable.func
        values, implementation = (
            list(map(self._value, given, signature.args)),
            _implementations[key],
        )
        self.context.add_linking_libs(getattr(implementation, "libs", ()))
        return implementation(self.context, self.builder, signature, values), signature.return_type

    def _item(self, expr: Value) -> Typed | None:
        kind, is_static = self.typeof(expr.value.name), expr.op == "static_getitem"
        if isinstance(kind, _TUPLES) and is_static and type(expr.index) is int:
            position = expr.index % len(kind)
            value = self.loadvar(expr.value.name)
            return self.builder.extract_value(value, position), kind.types[position]
        index = expr.index_var if is_static else expr.index
        pointer = self._item_pointer(expr.value, index, rows=True)
        if not (pointer and isinstance(kind, types.Array)):
            return None
        if isinstance(found := self.fndesc.calltypes[expr].return_type, types.Array):
            array = self.loadvar(expr.value.name)
            return instructions.row(self.builder, kind, array, found, pointer), found
        return self.context.unpack_value(self.builder, found, pointer), found

    def _attribute(self, expr: Value) -> Typed | None:
        kind = self.typeof(expr.value.name)
        if isinstance(kind, _NAMED_TUPLES) and expr.attr in kind.fields:
            position = kind.fields.index(expr.attr)
            value = self.loadvar(expr.value.name)
            return self.builder.extract_value(value, position), kind.types[position]
        if isinstance(kind, types.Array) and expr.attr == "shape":
            shape = instructions.field(self.builder, kind, self.loadvar(expr.value.name), "shape")
            return shape, types.UniTuple(types.intp, kind.ndim)
        return None

    def _call(self, expr: Value) -> Typed | None:
        signature = self.fndesc.calltypes[expr]
        called = getattr(self.typeof(expr.func.name), "typing_key", None)
        if expr.vararg or expr.kws:
            return None
        if called is range and signature.return_type == types.range_state64_type:
            given = [self._value(variable, types.int64) for variable in expr.args]
            return instructions.new_range(self.context, self.builder, given), signature.return_type
        if called is len and isinstance(kind := self.typeof(expr.args[0].name), types.Array):
            shape = instructions.field(self.builder, kind, self.loadvar(expr.args[0].name), "shape")
            return self.builder.extract_value(shape, 0), types.intp
        return None

    def _loop(self, expr: Value) -> Typed | None:
        kind = self.typeof(expr.value.name)
        if kind == types.range_state64_type:
            loop = instructions.start_loop(self.builder, self.loadvar(expr.value.name))
            return loop, types.range_iter64_type
        if kind == types.range_iter64_type and expr.op == "iternext":
            pair = self.fndesc.calltypes[expr].return_type
            return instructions.next_in_loop(
                self.builder, pair, self.loadvar(expr.value.name)
            ), pair
        return None

    def _half_of_pair(self, expr: Value) -> Typed:
        pair, position = self.typeof(expr.value.name), int(expr.op == "pair_second")
        value = self.builder.extract_value(self.loadvar(expr.value.name), position)
        return value, (pair.first_type, pair.second_type)[position]


_SHORT_FORMS: dict[str, Callable[[KernelLower, Value], Typed | None]] = {
    "binop": KernelLower._binary,
    "inplace_binop": KernelLower._binary,
    "getitem": KernelLower._item,
    "static_getitem": KernelLower._item,
    "getattr": KernelLower._attribute,
    "call": KernelLower._call,
    "getiter": KernelLower._loop,
    "iternext": KernelLower._loop,
    "pair_first": KernelLower._half_of_pair,
    "pair_second": KernelLower._half_of_pair,
}


class KernelLowering(NativeLowering):
    @property
    def lowering_class(self) -> type[Lower]:
        return KernelLower
