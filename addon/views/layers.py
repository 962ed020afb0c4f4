"""Lets a feature draw in the overlay."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from bpy.types import Context

if TYPE_CHECKING:
    from .canvas import Canvas

# A feature appends its function when it is registered, and removes it when it is unregistered.
LAYERS: list[Callable[["Canvas", Context], None]] = []
