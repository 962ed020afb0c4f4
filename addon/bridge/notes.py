"""What in a scene has no effect, though the user may think that it has."""

from __future__ import annotations

from operator import attrgetter, gt
from typing import TYPE_CHECKING

from bpy.types import Object, Scene

from ..properties.access import is_baked, is_link, role_of
from .adapter import Body, owner_of
from .animation import POSE_PATHS, animated_paths
from .timeline import remapping, start_of

if TYPE_CHECKING:
    from .survey import End, Survey


def noun_of(tie: Object) -> str:
    return "Link" if is_link(tie) else "Joint"


def note_idle_keys(found: Survey, body: Body, prefix: str = "") -> None:
    """`prefix` leads from the owner of the keys to the body."""
    settings, animated = body.springworks.body, animated_paths(owner_of(body))
    blends = settings.influence != 1.0 or f"{prefix}springworks.body.influence" in animated
    is_used = settings.use_release or settings.use_follow or blends
    if not is_used and any(prefix + path in animated for path in POSE_PATHS):
        message = (
            f'Body "{body.name}" is animated, but only its pose at the start counts. Turn on '
            "Follow Animation or Release Later, or make it an anchor."
        )
        found.note(body, message, blocking=False)


def note_padlocks(found: Survey, obj: Object) -> None:
    if not any(padlocks := obj.lock_location[:] + obj.lock_rotation[:]):
        return
    body = obj.springworks.body
    if any(map(gt, padlocks, body.lock_location[:] + body.lock_rotation[:])):
        message = (
            f'Body "{obj.name}" has padlocks on its transform, which do not hold it in the '
            "simulation. Turn on Lock Location or Lock Rotation in its body settings."
        )
        found.note(obj, message, blocking=False)


def _moves(a: End, b: End) -> bool:
    return a.carrier is not None or b.carrier is not None


def note_idle_links(found: Survey) -> None:
    """A link between two anchors is fine as the rim of a rig, but not as the whole of one."""
    ties = found.links | found.joints
    holding = {end.obj for ends in ties.values() if _moves(*ends) for end in ends}
    holding |= found.claimed
    for obj, (a, b) in ties.items():
        if a.obj not in holding and b.obj not in holding:
            found.note(
                obj,
                f'{noun_of(obj)} "{obj.name}" has no dynamic body, so it moves nothing. Set the '
                f'role of "{a.obj.name}" or "{b.obj.name}" to Dynamic.',
                blocking=False,
            )


def note_instanced_rigs(found: Survey, objects: list[Object]) -> None:
    present = set(objects)
    for obj in filter(attrgetter("instance_collection"), objects):
        inside = obj.instance_collection.all_objects
        if any(role_of(o) == "DYNAMIC" and not is_baked(o) and o not in present for o in inside):
            found.note(
                obj,
                f'"{obj.name}" is an instance of a collection whose bodies are not in this scene, '
                "so they do not move. Make a library override of it, or bake it at its source.",
                blocking=False,
            )


def note_idle_colliders(found: Survey) -> None:
    if not (found.colliders and found.claimed.isdisjoint(found.colliders)):
        return
    shapeless = [
        obj
        for obj in found.bodies
        if obj.springworks.body.collision_shape == "NONE" and obj not in found.parts
    ]
    if shapeless and len(shapeless) == len(found.bodies):
        floor, body = found.colliders[0].name, shapeless[0].name
        message = f'Nothing can touch "{floor}". Give "{body}" a collision shape.'
        found.note(shapeless[0], message, blocking=False)


def note_late_start(found: Survey, scene: Scene) -> None:
    if (start := start_of(scene) / remapping(scene)) > scene.frame_end:
        message = (
            f'The simulation of scene "{scene.name}" starts at frame {start:.0f}, after the scene '
            "has ended. Change its Start Frame."
        )
        found.note(None, message, blocking=False)
