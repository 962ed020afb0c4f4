"""Compiles a kernel when a run first reaches it, so that no scene waits for what it does not use.

Callers find such a kernel through a slot in a table of addresses. An empty slot sends them back to
Python, which loads the kernel from the cache or compiles it. The types of its arguments are noted
in the kernels' folder, since a caller that comes from the cache cannot tell them.
"""

import ctypes
import os
import pickle
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import get_args, get_type_hints

import numba
from llvmlite import binding, ir
from numba.core import cgutils
from numba.core.dispatcher import Dispatcher
from numba.core.typing.templates import Signature

from .handles import Builder, Context, Kinds, Value
from .kernel_cache import folder
from .linking import teach

_NOTE = ".arguments"


def _example(hint: object) -> object:
    """A value of an annotated result. What may be an array on NumPy is a float here."""
    if parts := get_args(hint):
        return tuple(map(_example, parts))
    if isinstance(hint, type) and hasattr(hint, "_fields"):
        return hint(*map(_example, get_type_hints(hint).values()))
    return next((kind() for kind in (type(None), bool, int) if hint is kind), 0.0)


def _signature(kernel: Callable, arguments: Kinds) -> Signature:
    return numba.typeof(_example(get_type_hints(kernel)["return"]))(*arguments)


def _name(kernel: Callable) -> str:
    return f"{kernel.__module__.rpartition('.')[2]}.{kernel.__name__}"


def _forever(thing: object) -> int:
    """Its address. Machine code is never unloaded, even when this package is."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(thing))
    return id(thing)


class OnDemand:
    """The table. After the kernels' slots, one more holds the Python function that fills them."""

    def __init__(self, kernels: Sequence[Callable], wrap: Callable[[Callable], Dispatcher]) -> None:
        self.kernels, self._wrap, self._folder = kernels, wrap, folder()
        self._symbol = f"springworks-{self._folder.name}"
        self._notes: dict[str, bytes] = {}
        self.dispatchers: dict[Callable, Dispatcher] = {}
        table = ctypes.c_size_t * (len(kernels) + 1)
        if not (address := binding.address_of_symbol(self._symbol)):
            _forever(own := table())
            binding.add_symbol(self._symbol, address := ctypes.addressof(own))
        self._slots = table.from_address(address)
        self._slots[len(kernels)] = _forever(self._fill)
        self._read_notes()
        for slot, kernel in enumerate(kernels):
            self._define(slot, kernel)

    def _read_notes(self) -> None:
        with suppress(OSError):
            self._notes |= {path.stem: path.read_bytes() for path in self._folder.glob(f"*{_NOTE}")}

    def _arguments(self, kernel: Callable) -> Kinds | None:
        """None until some process has compiled a caller."""
        if _name(kernel) not in self._notes:
            self._read_notes()
        note = self._notes.get(_name(kernel))
        return pickle.loads(note) if note else None

    def _note(self, kernel: Callable, arguments: Kinds) -> None:
        known = self._arguments(kernel)
        if known is not None and known != arguments:
            raise TypeError(f"{_name(kernel)} has one slot, but is called with two sets of types.")
        self._notes[_name(kernel)] = note = pickle.dumps(arguments)
        with suppress(OSError):  # then its callers are not kept either
            draft = self._folder / f"{_name(kernel)}.{os.getpid()}"
            draft.write_bytes(note)
            draft.replace(self._folder / f"{_name(kernel)}{_NOTE}")

    def _fill(self, slot: int) -> None:
        kernel = self.kernels[slot]
        if (arguments := self._arguments(kernel)) is None:
            raise RuntimeError(f"The compiled kernels are incomplete. Delete {self._folder}.")
        self.dispatchers[kernel] = dispatcher = self._wrap(kernel)
        dispatcher.compile(_signature(kernel, arguments))
        result = dispatcher.overloads[arguments]
        self._slots[slot] = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)

    def load(self, kernels: Iterable[Callable]) -> None:
        """Now, those of them that compiled code calls. One of them may call another."""
        slots = list(map(self.kernels.index, kernels))
        while due := [n for n in slots if not self._slots[n] and self._arguments(self.kernels[n])]:
            self._fill(due[0])

    def _address(self, context: Context, builder: Builder, slot: int) -> Value:
        table = builder.module.globals.get(self._symbol) or cgutils.add_global_variable(
            builder.module, ir.ArrayType(cgutils.intp_t, len(self._slots)), self._symbol
        )
        place = cgutils.gep_inbounds(builder, table, 0, slot)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, builder.load(place))):
            python = context.get_python_api(builder)
            fill = builder.load(cgutils.gep_inbounds(builder, table, 0, len(self.kernels)))
            number = python.long_from_ssize_t(cgutils.intp_t(slot))
            returned = python.call_function_objargs(builder.inttoptr(fill, python.pyobj), [number])
            python.decref(number)
            with builder.if_then(cgutils.is_null(builder, returned)):
                context.call_conv.return_exc(builder)
            python.decref(returned)
        return builder.load(place)

    def _define(self, slot: int, kernel: Callable) -> None:
        def call(context: Context, builder: Builder, signature: Signature, values: Value) -> Value:
            self._note(kernel, signature.args)
            convention, kinds = context.call_conv, (signature.return_type, signature.args)
            pointer = convention.get_function_type(*kinds).as_pointer()
            callee = builder.inttoptr(self._address(context, builder, slot), pointer)
            status, returned = convention.call_function(builder, callee, *kinds, values)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return returned

        teach(kernel, lambda arguments: _signature(kernel, arguments), call)
