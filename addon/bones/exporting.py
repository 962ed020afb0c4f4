"""Keeps fitted capsules out of the files that a baked scene is exported to.

They have a collection of their own, which a bake excludes from the view layers. They stay in the
scene, so whatever is still live goes on meeting them. FBX exports the view layer, but glTF exports
the whole scene and has to be told.
"""

from collections.abc import Iterator
from typing import Protocol

import bpy
from bpy.types import Collection, LayerCollection, Object, Scene

FITTED = "springworks_fitted"  # marks the capsules and their collection


def collection_for(scene: Scene, armature: Object) -> Collection:
    """Inside the armature's own, so that a character is linked or appended with its capsules."""
    own = [c for c in armature.users_collection if not (c.library or c.override_library)]
    above = (own or [scene.collection])[0]
    found = next((c for c in above.children if FITTED in c and c.library is None), None)
    if found is None:
        found = bpy.data.collections.new("Fitted Colliders")
        found[FITTED] = True
        above.children.link(found)
    return found


def _fitted_in(layer: LayerCollection) -> Iterator[LayerCollection]:
    for child in layer.children:
        yield from [child] if FITTED in child.collection else _fitted_in(child)


def put_capsules_away(scene: Scene, away: bool = True) -> None:
    """A collection in which the user keeps other things stays in view."""
    for view_layer in scene.view_layers:
        for layer in _fitted_in(view_layer.layer_collection):
            exclude = away and all(FITTED in obj for obj in layer.collection.all_objects)
            if layer.exclude != exclude:
                layer.exclude = exclude


class _Node(Protocol):
    blender_object: Object | Collection | None
    keep_tag: bool


class _Tree(Protocol):
    nodes: dict[str, _Node]


class GltfFilter:
    """A user extension of the glTF exporter."""

    def gather_tree_filter_tag_hook(self, tree: _Tree, settings: object) -> None:
        in_view = set(bpy.context.view_layer.objects)
        for node in tree.nodes.values():
            obj = node.blender_object
            if isinstance(obj, Object) and FITTED in obj and obj not in in_view:
                node.keep_tag = False
