"""Numba's and LLVM's objects, which declare no types."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.registry import cpu_target
from numba.core.typing.templates import Signature

Builder = Context = Value = Any
Kinds = tuple[types.Type, ...]
Emitter = Callable[[Context, Builder, Signature, Value], Value]
TARGET: Context = cpu_target
