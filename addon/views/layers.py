"""Plugs a feature's package into Blender, the runtime and the overlay."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

import bpy
from bpy.types import Context

from ..bridge.features import FEATURES, Feature

if TYPE_CHECKING:
    from .canvas import Canvas

LAYERS: list[Callable[["Canvas", Context], None]] = []


class _Menu(Protocol):
    def append(self, draw: Callable[..., None], /) -> None: ...
    def remove(self, draw: Callable[..., None], /) -> None: ...


MenuEntry = tuple[_Menu, Callable[..., None]]


def registration(
    package: str, feature: type[Feature], classes: Sequence[type], entries: Sequence[MenuEntry] = ()
) -> tuple[Callable[[], None], Callable[[], None]]:
    """The `register` and `unregister` of a package whose module `overlay` has a `draw`."""
    register_classes, unregister_classes = bpy.utils.register_classes_factory(classes)

    def draw(canvas: "Canvas", context: Context) -> None:
        import_module(".overlay", package).draw(canvas, context)  # only a window can import it

    def register() -> None:
        register_classes()
        FEATURES.append(feature)
        LAYERS.append(draw)
        for menu, entry in entries:
            menu.append(entry)

    def unregister() -> None:
        for menu, entry in entries:
            menu.remove(entry)
        LAYERS.remove(draw)
        FEATURES.remove(feature)
        unregister_classes()

    return register, unregister
