"""Blender's own simulations, which store whatever frame they are evaluated at, by anyone."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Modifier, NodeTree, Object, Scene

from ..problems import Refusal
from .dependencies import Node, Part

_NOUNS = {
    "CLOTH": "cloth",
    "SOFT_BODY": "soft body",
    "PARTICLE_SYSTEM": "particles",
    "DYNAMIC_PAINT": "dynamic paint",
    "FLUID": "fluid",
}


def _is_unbaked(modifier: Any) -> bool:
    if modifier.type in ("CLOTH", "SOFT_BODY"):
        return not modifier.point_cache.is_baked
    if modifier.type == "PARTICLE_SYSTEM":
        system = modifier.particle_system
        moves = system.settings.type == "EMITTER" or system.use_hair_dynamics
        return moves and not system.point_cache.is_baked
    if modifier.type == "DYNAMIC_PAINT":
        surfaces = modifier.canvas_settings.canvas_surfaces if modifier.canvas_settings else ()
        return any(s.surface_format == "VERTEX" and not s.point_cache.is_baked for s in surfaces)
    is_domain = modifier.type == "FLUID" and modifier.fluid_type == "DOMAIN"
    return is_domain and modifier.domain_settings.cache_type == "REPLAY"


def unbaked(obj: Object) -> list[Modifier]:
    return [m for m in obj.modifiers if m.type in _NOUNS and m.show_viewport and _is_unbaked(m)]


def _simulates(tree: NodeTree | None) -> bool:
    return tree is not None and any(
        node.bl_idname == "GeometryNodeSimulationOutput"
        or _simulates(getattr(node, "node_tree", None))
        for node in tree.nodes
    )


def has_simulation_zone(obj: Object) -> bool:
    """It runs only in the real scene, and Blender does not tell whether it is baked."""
    return any(
        m.show_viewport and _simulates(getattr(m, "node_group", None)) for m in obj.modifiers
    )


def first_simulated_frame(scene: Scene) -> float:
    """Blender's simulations only ever move one frame on, from here. Infinite if there are none."""
    world, firsts = scene.rigidbody_world, [float("inf")]
    if world and world.enabled:
        firsts.append(world.point_cache.frame_start)
    for obj in scene.objects:
        if obj.modifiers and ((found := unbaked(obj)) or has_simulation_zone(obj)):
            caches = [getattr(modifier, "point_cache", None) for modifier in found]
            firsts += [scene.frame_start, *(cache.frame_start for cache in caches if cache)]
    return min(firsts)


def check_baked(obj: Object, nodes: Iterable[Node]) -> None:
    """Refuse an object that depends on nodes which could not be sampled without harm."""
    for owner in (node.owner for node in nodes if node.part is Part.GEOMETRY):
        for modifier in unbaked(owner):
            raise Refusal(
                f'"{obj.name}" depends on the {_NOUNS[modifier.type]} of "{owner.name}", which '
                f"cannot be followed until it is baked. Bake the {_NOUNS[modifier.type]} first.",
                obj,
            )


@contextmanager
def without_simulations(nodes: list[Node]) -> Iterator[list[Node]]:
    """The same shapes, on throw-away copies of the objects that have unbaked simulations."""
    copies: dict[Object, Object] = {}
    try:
        for obj in {node.owner for node in nodes if unbaked(node.owner)}:
            copies[obj] = copy = obj.copy()
            for modifier in [m for m in copy.modifiers if m.type in _NOUNS]:
                modifier.show_viewport = False
        yield [node._replace(owner=copies.get(node.owner, node.owner)) for node in nodes]
    finally:
        if copies:
            bpy.data.batch_remove(list(copies.values()))
