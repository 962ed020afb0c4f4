"""Blender's rigid body constraints as joints and links."""

import math
from typing import Literal, cast

import bpy
from bpy.types import Object, RigidBodyConstraint, RigidBodyWorld, Scene
from mathutils import Matrix, Vector

from ..bridge.animation import animated_paths
from ..bridge.dependencies import is_plain, place_node, upstream
from ..bridge.timeline import metres_per_unit
from ..properties.access import role_of, tie_of
from ..properties.joint import JointSettings
from ..properties.link import LinkSettings
from ..runtime.readings import inertia_of
from ..visuals import modifiers
from .linking import fit_lengths, start_matrix, start_point

_PLAIN_JOINTS = {"FIXED": "FIXED", "POINT": "BALL", "HINGE": "HINGE", "SLIDER": "SLIDER"}
_LOOKS: dict[str, Literal["SPHERE", "CUBE", "ARROWS"]] = {
    "BALL": "SPHERE",
    "FIXED": "CUBE",
    "GENERIC": "ARROWS",
}
_Z_ALONG_X = Matrix.Rotation(math.pi / 2, 4, "Y")
_WIDEST_TURN = math.radians(350)
_ALIGNED = 0.9999
Range = tuple[float, float] | None


class _Constraint:
    """One of Blender's, with the frame in which it holds its two ends."""

    def __init__(self, holder: Object, old: RigidBodyConstraint, notes: list[str]) -> None:
        self.holder, self.old, self._notes = holder, old, notes
        self.ends = cast(tuple[Object, Object], (self.old.object1, self.old.object2))
        place, turn, _ = start_matrix(holder).decompose()
        self.frame = Matrix.LocRotScale(place, turn, None)

    def note(self, text: str) -> None:
        self._notes.append(f'Constraint "{self.holder.name}" {text}')

    def axis(self, index: int) -> Vector:
        return self.frame.col[index].xyz

    def range(self, motion: str, axis: str) -> Range:
        """How far B may go from the start. Blender's turns count backwards, but for a piston's."""
        lower, upper = (getattr(self.old, f"limit_{motion}_{axis}_{e}") for e in ("lower", "upper"))
        if not getattr(self.old, f"use_limit_{motion}_{axis}") or lower > upper:
            return None
        if motion == "ang" and upper - lower > _WIDEST_TURN:
            self.note(f"had limits about {axis.upper()} over 350° apart, and now turns freely.")
            return None
        if motion == "ang" and max(-lower, upper) > math.pi + 1e-6:
            self.note(
                f"had a limit past 180° about {axis.upper()}, where Blender wraps angles around. "
                "Check the joint's limits."
            )
        if not lower <= 0 <= upper:
            self.note(f"started outside its {axis.upper()} limits. They now reach to the start.")
            lower, upper = min(lower, 0.0), max(upper, 0.0)
        return (-upper, -lower) if motion == "ang" and self.old.type != "PISTON" else (lower, upper)

    def attach(self, tie: LinkSettings | JointSettings, kind: str) -> None:
        tie.kind, (tie.object_a, tie.object_b) = kind, self.ends
        tie.collide = not self.old.disable_collisions


def _new_joint(source: _Constraint, kind: str, frame: Matrix) -> Object:
    obj = bpy.data.objects.new(f"{source.holder.name} Joint", None)
    source.attach(obj.springworks.joint, kind)
    obj.empty_display_type, obj.show_in_front = _LOOKS.get(kind, "SINGLE_ARROW"), True
    obj.empty_display_size = 0.25 * min(max(end.dimensions) or 1.0 for end in source.ends)
    obj.matrix_basis = frame
    return obj


def _plain_joint(source: _Constraint) -> Object:
    kind = _PLAIN_JOINTS[source.old.type]
    obj = _new_joint(source, kind, source.frame @ _Z_ALONG_X if kind == "SLIDER" else source.frame)
    joint = obj.springworks.joint
    if kind == "HINGE" and (limits := source.range("ang", "z")):
        joint.use_limits, (joint.lower_angle, joint.upper_angle) = True, limits
    if kind == "SLIDER" and (limits := source.range("lin", "x")):
        joint.use_limits, (joint.lower_shift, joint.upper_shift) = True, limits
    return obj


def _generic_joints(source: _Constraint) -> list[Object]:
    shut = "yz" if source.old.type == "PISTON" else ""
    ranges = {
        (ours, axis): (0.0, 0.0) if axis in shut else source.range(theirs, axis)
        for ours, theirs in (("shift", "lin"), ("turn", "ang"))
        for axis in "xyz"
    }
    if not any(ranges.values()):
        return []
    obj = _new_joint(source, "GENERIC", source.frame)
    joint = obj.springworks.joint
    for (motion, axis), limits in ranges.items():
        freedom = "FREE" if limits is None else "LIMITED" if any(limits) else "LOCKED"
        setattr(joint, f"{motion}_{axis}", freedom)
        if limits and any(limits):
            for bound, value in zip(("lower", "upper"), limits, strict=True):
                setattr(getattr(joint, f"{bound}_{motion}s"), axis, value)
    return [obj]


def _is_still(obj: Object) -> bool:
    return role_of(obj) != "DYNAMIC" and all(map(is_plain, upstream([place_node(obj)])))


def _note_cap(source: _Constraint, field: str, index: int, step: float, unit: float) -> None:
    """Blender's solver holds a spring to ω·dt ≤ 1/4, and its damping to c·dt ≤ m."""
    twists, mobility = field.startswith("ang"), 0.0
    for end in (end for end in source.ends if role_of(end) == "DYNAMIC"):
        mass = inertia_of(end)
        if twists:
            arm = start_matrix(end).translation - source.frame.translation
            mass = mass * arm.length_squared + inertia_of(end, source.axis(index)) / unit**2
        mobility += 1 / mass if mass else math.inf
    for name, term in (("stiffness", 16 * step**2), ("damping", step)):
        typed = getattr(source.old, f"spring_{name}_{field}")
        if typed * term * mobility > 1:
            source.note(
                f"has a {name} of {typed:g} {'about' if twists else 'along'} {'XYZ'[index]}, which "
                f"Blender capped at about {1 / (term * mobility):.3g}. It now holds in full, so "
                "the rig is more rigid. Type the capped value to move as before."
            )


def _spring(source: _Constraint, field: str, index: int, unit: float) -> Object:
    """A link along or about one axis. It holds the pivot, or the centre of an end that is still."""
    old, twists, axis = source.old, field.startswith("ang"), source.axis(index)
    obj = modifiers.new_link_object(f"{source.holder.name} {'Turn ' * twists}{'XYZ'[index]}")
    link, pivot = obj.springworks.link, source.frame.translation
    source.attach(link, "TORSION" if twists else "LINEAR")
    link.enabled, link.axis, link.custom_axis = old.enabled, "CUSTOM", axis
    points, starts = [], []
    for side, end in zip("ab", source.ends, strict=True):
        point, start = start_point(end, "")
        if not _is_still(end) and (Vector(start) - pivot).length > 1e-6:
            point, start = start_matrix(end).inverted_safe() @ pivot, pivot
            setattr(link, f"point_{side}", point)
        points.append(point)
        starts.append(start)
    fit_lengths(obj, *starts)
    scale = unit**2 if twists else 1.0  # Blender's solver takes its units for metres
    link.stiffness = getattr(old, f"spring_stiffness_{field}") * scale
    damping = getattr(old, f"spring_damping_{field}") * scale * (old.spring_type == "SPRING2")
    link.damping = link.compression_damping = link.rebound_damping = damping
    link.use_two_way_damping = bool(damping) and not twists  # a Linear link's only damper
    modifiers.apply_start_look(obj, points)
    return obj


def _springs(source: _Constraint, step: float, unit: float) -> list[Object]:
    """Blender's spring is a separate one for each axis. Only the one nearest its line is shown."""
    old, (a, b) = source.old, source.ends
    line = start_matrix(b).translation - start_matrix(a).translation
    order = sorted(range(3), key=lambda index: -abs(source.axis(index).dot(line)))
    fields = [(f"{motion}{'xyz'[index]}", index) for motion in ("", "ang_") for index in order]
    fields = [one for one in fields if getattr(old, f"use_spring_{one[0]}")]
    made = [_spring(source, *one, unit) for one in fields]
    for one in fields if old.spring_type == "SPRING2" else ():
        _note_cap(source, *one, step, unit)
    for obj in made[1:]:
        obj.springworks.link.display = "NONE"
        modifiers.apply_start_look(obj, None)
    if made and old.spring_type != "SPRING2":
        source.note("is a Blender 2.7 spring, whose damping has no unit. Type a damping.")
    links = [obj.springworks.link for obj in made if obj.springworks.link.kind == "LINEAR"]
    laws = {(link.stiffness, link.damping) for link in links}
    if links and (len(links) < 3 or len(laws) > 1) and not _is_still(a):
        source.note(f'had spring axes that turned with "{a.name}". They now keep to the world.')
    return made


def _add_motors(source: _Constraint, joints: list[Object], unit: float) -> None:
    """Blender's motor is a constraint of its own, which drives B backwards along or about X."""
    old = source.old
    for motion, kind, scale in (("lin", "SLIDER", unit), ("ang", "HINGE", unit**2)):
        if not getattr(old, f"use_motor_{motion}"):
            continue
        for obj in joints:
            joint, along = obj.springworks.joint, obj.matrix_basis.col[2].xyz.dot(source.axis(0))
            ends = (joint.object_a, joint.object_b)
            if joint.kind == kind and set(ends) == set(source.ends) and abs(along) > _ALIGNED:
                way = -math.copysign(1, along) * (1 if ends == source.ends else -1)
                speed = getattr(old, f"motor_{motion}_target_velocity")
                joint.use_motor = True
                joint.motor_speed = way * speed * (unit if kind == "SLIDER" else 1.0)
                joint.motor_force = getattr(old, f"motor_{motion}_max_impulse") * scale
                break
        else:
            source.note(
                f"is a motor with no {kind.lower()} along its X axis, and is not converted. Add "
                "such a joint, and turn on its motor."
            )


def _obstacle(source: _Constraint, bodies: set[Object], joined: set[frozenset]) -> str:
    a, b = source.ends
    if a == b or not bodies.issuperset(source.ends):
        return "does not join two rigid bodies"
    if "DYNAMIC" not in (role_of(a), role_of(b)):
        return "holds nothing that moves"
    if frozenset(source.ends) in joined:
        return "joins two objects that have a link or a joint already"
    return "" if source.old.enabled or source.old.type == "GENERIC_SPRING" else "is disabled"


def convert_constraints(
    scene: Scene,
    world: RigidBodyWorld,
    holders: list[Object],
    bodies: set[Object],
    notes: list[str],
) -> list[Object]:
    """Returns the new objects, which are in no collection yet."""
    ties = filter(None, map(tie_of, scene.objects))
    joined, unit = {frozenset((t.object_a, t.object_b)) for t in ties}, metres_per_unit(scene)
    step = world.time_scale * scene.render.fps_base / scene.render.fps / world.substeps_per_frame
    joints, links = [], []
    sources = [
        _Constraint(obj, old, notes) for obj in holders if (old := obj.rigid_body_constraint)
    ]
    for source in sorted(sources, key=lambda source: source.old.type == "MOTOR"):
        old, before = source.old, len(joints) + len(links)
        if obstacle := _obstacle(source, bodies, joined):
            source.note(f"{obstacle}, and is not converted.")
            continue
        if old.type == "MOTOR":
            _add_motors(source, joints, unit)
        elif old.type in _PLAIN_JOINTS:
            joints.append(_plain_joint(source))
        else:
            joints += _generic_joints(source) if old.enabled else []
            links += _springs(source, step, unit) if old.type == "GENERIC_SPRING" else []
            if len(joints) + len(links) == before:
                source.note("has no limit or spring turned on, and is not converted.")
        if old.use_breaking:
            source.note("broke at an impulse, and now holds. A link can break at a force.")
        if any(path.startswith("rigid_body_constraint.") for path in animated_paths(source.holder)):
            source.note("has keys on its settings, which are not converted. Key the new ones.")
    return joints + links
