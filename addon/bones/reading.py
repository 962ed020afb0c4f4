"""Chains and the links between them, as the core takes them."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator

import numpy as np
from bpy.types import Object

from ..bridge.animation import animated_paths
from ..bridge.dependencies import Node, Part, place_node, pose_bone, simulated_among, upstream
from ..bridge.plan import Plan
from ..bridge.rotations import carry
from ..bridge.survey import End, Survey
from ..bridge.values import Values
from ..engine import chains, pc
from ..problems import Problem, Refusal
from ..properties.access import is_link
from ..properties.chain import KEYABLE
from .carriers import hold_on
from .layout import Layout, Spring, chain_head
from .machinery import guides_of
from .poses import split

_FIXED = ("taper", "stretch", "travel", "drag", "field_weight", "mass")


def keyed_settings(layout: Layout) -> Iterator[Node]:
    keyed = {uid: animated_paths(armature) for uid, armature in layout.armatures.items()}
    for head in layout.heads:
        start = layout.bone(head).path_from_id()
        for path in (f"{start}.springworks.chain.{name}" for name in KEYABLE):
            if path in keyed[head.uid]:
                yield Node(layout.armatures[head.uid], Part.PROPERTY, path)


def read_chain(values: Values, layout: Layout, head: Spring) -> chains.Chain:
    settings, armature = layout.bone(head).springworks.chain, layout.armatures[head.uid]
    groups = settings.collision_groups[:] if settings.collide else ()
    keyable = {name: values.varying(settings, name) for name in KEYABLE}
    try:
        return chains.Chain(
            head.name,
            **keyable,
            **{name: getattr(settings, name) for name in _FIXED},
            radius=settings.radius * values.timeline.metres_per_unit,
            angle_limit=settings.angle_limit if settings.use_angle_limit else None,
            collision_groups=tuple(group for group, is_in in enumerate(groups) if is_in),
        )
    except pc.SceneError as error:
        raise Refusal(f'{error} Correct it on that bone of "{armature.name}".', armature) from error


def comparable(chain: chains.Chain) -> list[object]:
    """Tracks are known by the samples that they are made of."""
    return [None if isinstance(v, pc.Track) else v for v in vars(chain).values()]


def ends_of(found: Survey) -> Iterator[tuple[Object, End]]:
    for obj, ends in (found.links | found.joints).items():
        yield from ((obj, end) for end in ends if end.carrier is None)


def is_between_springs(obj: Object) -> bool:
    """Whether it is a link that has both its ends on spring bones."""
    if not is_link(obj):
        return False
    link = obj.springworks.link
    ends = ((link.object_a, link.bone_a), (link.object_b, link.bone_b))
    return all(end and chain_head(pose_bone(end, bone)) for end, bone in ends)


def unfelt(found: Survey, layout: Layout) -> Iterator[Problem]:
    """Inputs are sampled from the animation alone, and only parents pass on a simulated motion."""

    def note(obj: Object, spring: Spring | None, does: str, fix: str) -> Iterator[Problem]:
        if spring is not None:
            message = f'"{obj.name}" {does} spring bone "{spring.name}", but the simulation sees'
            message = f"{message} only that bone's animation. {fix}."
            yield Problem(obj.session_uid, message, blocking=False)

    for obj, ends in (found.links | found.joints).items():
        for end in ends:
            if (number := layout.carrier(end.obj, end.bone)) is None and end.carrier is None:
                above = layout.among(upstream([place_node(end.obj, end.bone)]))
                yield from note(
                    obj, above, "has an end that follows", "Put the end on the bone itself"
                )
            elif number is not None and end.carrier is not None:
                fix = f'Put it on "{end.carrier.name}", which carries that bone'
                yield from note(obj, layout.springs[number], "has an end on", fix)
    for obj in found.colliders:
        above = layout.among(upstream([place_node(obj)]))
        yield from note(obj, above, "is a collider that follows", "Parent it to another bone")
    for uid, base in dict.fromkeys((s.uid, s.base) for s in layout.springs[: layout.trees]):
        armature = layout.armatures[uid]
        hold = hold_on(found, armature, base)
        nodes = upstream([place_node(armature, base)], stop_at=hold.node if hold else None)
        yield from note(
            armature, layout.among(nodes), "has a chain that follows", "Make them one chain"
        )
        for body in simulated_among(nodes)[:1]:
            message = (
                f'The spring bones of "{armature.name}" follow "{body.name}" by a constraint or a '
                "driver, so they do not feel its simulated motion. Parent them to it instead."
            )
            yield Problem(uid, message, blocking=False)


def torn(found: Survey, layout: Layout) -> Iterator[Problem]:
    """Trees that go with a ragdoll while the rig pins them to a bone that stays behind."""
    for spring in layout.springs[: layout.trees]:
        armature, root = layout.armatures[spring.uid], layout.bone(spring)
        if spring.holder == spring.base or hold_on(found, armature, spring.holder) is None:
            continue
        followers = {node.name for node in layout.followers if node.owner == armature}
        below = [bone for bone in root.children_recursive if bone.name in followers]
        pins = [guide for bone in below for guide in guides_of(bone) if not chain_head(guide)]
        pins += [root.parent] if root.parent and root.bone.use_connect else []
        for pin in [pin for pin in pins if hold_on(found, armature, pin.name) is None][:1]:
            message = (
                f'The rig "{armature.name}" pins the chain of "{root.name}" to "{pin.name}", which '
                "does not fall with the ragdoll. Remove that chain and use Make Ragdoll again, to "
                "give its bones bodies."
            )
            yield Problem(spring.uid, message, blocking=False)


def on_bone(plan: Plan, layout: Layout, end: End, point: np.ndarray) -> np.ndarray:
    """An end's frame (3, 4) in the axes of the spring bone that carries it, in metres."""
    number = layout.carrier(end.obj, end.bone)
    assert number is not None
    spring, values = layout.springs[number], plan.values
    bone = values.place(Node(layout.armatures[spring.uid], Part.BONE, spring.name)).world
    place = values.place(place_node(end.obj, end.bone))
    arm = (carry(place.world, point) - bone[:3, 3]) * values.timeline.metres_per_unit
    own = place.world[:3, :3] @ np.linalg.pinv(place.stretch)
    return split(bone[:3, :3])[0].T @ np.column_stack([own, arm])


def unit_load(plan: Plan, layout: Layout, number: int, frame: np.ndarray) -> chains.Load:
    """Of one kilogram at an end whose `frame` is from `on_bone`."""
    spring, values = layout.springs[number], plan.values
    world = values.place(Node(layout.armatures[spring.uid], Part.BONE, spring.name)).world
    length = np.linalg.norm(world[:3, 1]) * layout.bone(spring).bone.length
    along = frame[1, 3] / max(float(length) * values.timeline.metres_per_unit, chains.SHORTEST)
    share = layout.bone(layout.heads[spring.chain]).springworks.chain.load_weight
    return chains.Load(number, float(along), share if 0.0 < share < math.inf else 0.0)


def read_ties(plan: Plan, layout: Layout) -> list[chains.Tie]:
    """The links on spring bones that have no dynamic body at their other end."""
    ties = []
    for obj, link in plan.links.items():
        ends = plan.found.links[obj]
        bones = [layout.carrier(end.obj, end.bone) for end in ends]
        if any(end.carrier for end in ends) or bones[0] == bones[1]:
            continue
        arms = {
            f"point_{side}": tuple(on_bone(plan, layout, end, point)[:, 3].tolist())
            for side, end, point, bone in zip("ab", ends, plan.points[obj], bones, strict=True)
            if bone is not None
        }
        try:
            ties.append(chains.Tie(dataclasses.replace(link, **arms), *bones))
        except pc.SceneError as error:
            message = f"{error} Use a 3D spring, a damper or a cord."
            plan.problems.append(Problem(obj.session_uid, message))
    return ties
