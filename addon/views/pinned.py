"""What the user has put beside the live graphs. It lasts until another file is opened."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bpy.types import Scene

if TYPE_CHECKING:
    from .figures import Figure
    from .plots import Plot

GraphKey = tuple[str, int]
"""The kind of a graph, and the `session_uid` of what it is about, or 0."""


@dataclass
class Pinned:
    references: dict[GraphKey, Plot] = field(default_factory=dict)
    figures: list[Figure] = field(default_factory=list)  # these get boxes after the graphs


PINNED: dict[int, Pinned] = {}


def pinned_in(scene: Scene) -> Pinned:
    return PINNED.setdefault(scene.session_uid, Pinned())
