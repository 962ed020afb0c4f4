"""Numba's and LLVM's objects, which declare no types."""

from typing import Any

from numba.core.registry import cpu_target

Builder = Context = Value = Any
TARGET: Context = cpu_target
