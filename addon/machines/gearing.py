"""Coupling objects as couplings of the core.

A typed ratio relates the joints' own travels. Teeth and radii describe wheels that mesh, so their
turns count against the carrier that holds both axles, and the signs follow from where they stand.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ..bridge.dependencies import place_node
from ..bridge.plan import Plan
from ..bridge.rotations import carry
from ..bridge.survey import End
from ..bridge.values import Array
from ..engine import pc
from ..problems import Refusal
from ..properties.access import is_joint
from ..properties.coupling import CouplingSettings
from ..properties.joint_kinds import JOINT_KINDS
from .spots import Spot, across, start_place, unit

_ALIGNED = 1e-3  # the sine of an angle that counts as none
Dials = dict[tuple, "pc.Joint"]  # what measures a joint's wheel against a carrier, by those two


class Gear(NamedTuple):
    """A wheel or a rack, as one of a coupling's joints holds it, in the world at the start."""

    joint: Object
    holder: End
    wheel: End
    sign: float  # −1 if the wheel is the joint's end A
    centre: Array  # on the axis, if it turns
    axis: Array
    turns: bool


class Gearing(NamedTuple):
    coupling: pc.Coupling
    spots: list[Spot]


def travel_of(obj: Object | None) -> str:
    return JOINT_KINDS[obj.springworks.joint.kind].travel if obj and is_joint(obj) else ""


def source_of(coupling: CouplingSettings) -> str:
    """Two sliders have neither teeth nor radii."""
    turns = "angle" in (travel_of(coupling.joint_a), travel_of(coupling.joint_b))
    return coupling.source if turns else "TYPED"


def check_joints(present: set[Object], obj: Object) -> None:
    coupling, name = obj.springworks.coupling, f'Coupling "{obj.name}"'
    for side, joint in (("A", coupling.joint_a), ("B", coupling.joint_b)):
        if joint is None:
            cause = f"has no joint {side}"
        elif joint not in present:
            cause = f'has lost its joint {side}, "{joint.name}", which is deleted or elsewhere'
        elif not travel_of(joint):
            cause = f'has "{joint.name}" as joint {side}, which has no single travel'
        elif coupling.joint_a == coupling.joint_b:
            cause = f'couples "{joint.name}" to itself'
        else:
            continue
        fix = "Pick another hinge, slider, cylinder or screw, or remove the coupling."
        raise Refusal(f"{name} {cause}. {fix}", obj)


def _part(plan: Plan, end: End) -> object:
    """The same for ends that move as one. None for all that stand still."""
    if end.carrier is not None:
        return end.carrier
    return end[:2] if start_place(plan, end).key else None


def _gear(plan: Plan, joint: Object, holder: int) -> Gear:
    ends, world = plan.found.joints[joint], plan.values.place(place_node(joint)).world
    wheel, point, axis = ends[1 - holder], world[:3, 3], unit(world[:3, 2])
    turns, centre = travel_of(joint) == "angle", point
    if wheel.carrier in plan.figures:
        own = plan.attach(wheel, None, False)[2]
        centre = carry(start_place(plan, wheel).world, own)
        centre = centre - across(centre - point, axis) * turns
    return Gear(joint, ends[holder], wheel, 1.0 - 2 * holder, centre, axis, turns)


def gears_of(plan: Plan, joints: tuple[Object, Object]) -> tuple[Gear, Gear]:
    """A part that both joints share is the holder. Otherwise that is an anchor, or else end A."""
    ends = [plan.found.joints[joint] for joint in joints]
    parts = [[_part(plan, end) for end in pair] for pair in ends]
    shared = [part for part in parts[0] if part in parts[1]]
    holders = [
        own.index(shared[0]) if shared else int(pair[1].carrier is None)
        for own, pair in zip(parts, ends, strict=True)
    ]
    return _gear(plan, joints[0], holders[0]), _gear(plan, joints[1], holders[1])


def _is_coaxial(plan: Plan, joint: Object, gear: Gear) -> bool:
    world = plan.values.place(place_node(joint)).world
    ways = (unit(world[:3, 2]), unit(world[:3, 3] - gear.centre))
    is_there = np.allclose(world[:3, 3], gear.centre, atol=1e-6)
    return all(np.linalg.norm(across(way, gear.axis)) < _ALIGNED for way in ways[: 2 - is_there])


def _is_carried(plan: Plan, gear: Gear, other: Gear) -> bool:
    """Whether the other wheel's holder goes round this wheel, as a planet's does round its sun."""
    holders = [_part(plan, gear.holder), _part(plan, other.holder)]
    if not gear.turns or gear.wheel.carrier is None or holders[1] in (None, holders[0]):
        return False
    return holders[0] is None or any(
        {_part(plan, end) for end in ends} == set(holders) and _is_coaxial(plan, joint, gear)
        for joint, ends in plan.found.joints.items()
    )


def _measure(plan: Plan, dials: Dials, gear: Gear, other: Gear) -> tuple[pc.Joint, float]:
    """The joint whose travel, times a sign, is that of the wheel against the carrier."""
    if not _is_carried(plan, gear, other):
        return plan.joints[gear.joint], gear.sign
    own, others = plan.joints[gear.joint], plan.joints[other.joint]
    carrier, wheel = others.a if other.sign > 0 else others.b, own.b if gear.sign > 0 else own.a
    dial = pc.Joint("dial", carrier, wheel, name=own.name, axis=own.axis, collide=True)
    return dials.setdefault((own, carrier), dial), 1.0


def _tangent(gear: Gear, other: Gear) -> Array:
    """The way that a wheel's teeth move where they face the other wheel, in its forward travel."""
    if not gear.turns:
        return gear.axis
    facing = other.centre - gear.centre
    return unit(np.cross(gear.axis, facing if other.turns else across(facing, other.axis)))


def _direction(coupling: CouplingSettings, a: Gear, b: Gear) -> float:
    """1 if both travel forwards together. Where their places do not tell, their axes do."""
    agreement = _tangent(a, b) @ _tangent(b, a)
    if abs(agreement) < _ALIGNED:
        agreement = -1.0 if a.axis @ b.axis > -_ALIGNED else 1.0
    is_inner = coupling.kind != "GEARS" and a.turns and b.turns
    return math.copysign(1.0, agreement) * (-1.0 if is_inner != coupling.reverse else 1.0)


def _radii(obj: Object, gears: tuple[Gear, Gear]) -> list[float]:
    """In Blender units, or only in proportion for two wheels with teeth. A rack has none."""
    coupling = obj.springworks.coupling
    has_teeth, has_rack = coupling.source == "TEETH", not all(gear.turns for gear in gears)
    found = []
    for side, gear in zip("ab", gears, strict=True):
        names = [f"teeth_{side}", *["tooth_pitch"] * has_rack] if has_teeth else [f"radius_{side}"]
        for name in names if gear.turns else ():
            if not 0 < (value := getattr(coupling, name)) < math.inf:
                label = coupling.bl_rna.properties[name].name
                raise Refusal(
                    f'Coupling "{obj.name}" has {value:g} as its {label}, which gives no ratio. '
                    "Set it above 0.",
                    obj,
                )
        size = math.prod(getattr(coupling, name) for name in names)
        found.append(size / (math.tau if has_teeth else 1.0) * gear.turns)
    return found


def _drawn_radii(coupling: CouplingSettings, a: Gear, b: Gear, radii: list[float]) -> list[float]:
    """Teeth give the radii at which the wheels would just mesh where they stand."""
    if coupling.source != "TEETH" or not (a.turns and b.turns):
        return radii
    apart = float(np.linalg.norm(across(b.centre - a.centre, a.axis)))
    reach = {"GEARS": sum(radii), "RING": abs(radii[0] - radii[1]), "BELT": 2 * sum(radii)}
    is_bevel = np.linalg.norm(across(b.axis, a.axis)) > _ALIGNED
    scale = apart / ((radii[0] if is_bevel else reach[coupling.kind]) or math.inf)
    return [radius * scale for radius in radii]


def _spot(plan: Plan, gear: Gear, radius: float) -> Spot:
    inverse = np.linalg.pinv(np.nan_to_num(start_place(plan, gear.wheel).world))
    return Spot(gear.wheel, carry(inverse, gear.centre), inverse[:3, :3] @ gear.axis, radius)


def read_coupling(plan: Plan, dials: Dials, obj: Object) -> Gearing | None:
    """None if one of its joints is refused, which has a message of its own."""
    coupling = obj.springworks.coupling
    joints = (coupling.joint_a, coupling.joint_b)
    for joint in joints:
        if (ends := plan.found.joints.get(joint)) and all(end.carrier is None for end in ends):
            raise Refusal(
                f'Coupling "{obj.name}" has the joint "{joint.name}", which holds no dynamic body. '
                "Make its wheel Dynamic, and drive it with the joint's motor.",
                obj,
            )
    if not all(joint in plan.joints for joint in joints):
        return None
    a, b = gears = gears_of(plan, joints)
    if source_of(coupling) == "TYPED":
        (first, second), ratio = (plan.joints[joint] for joint in joints), coupling.ratio
        radii = [0.0, 0.0]
    else:
        radii, unit_length = _radii(obj, gears), plan.timeline.metres_per_unit
        (first, sign_a), (second, sign_b) = (_measure(plan, dials, *two) for two in (gears, (b, a)))
        pace_a, pace_b = (radius * unit_length or 1.0 for radius in radii)
        ratio = sign_a * sign_b * _direction(coupling, a, b) * pace_a / pace_b
        radii = _drawn_radii(coupling, a, b, radii)
    spots = [_spot(plan, gear, radius) for gear, radius in zip(gears, radii, strict=True)]
    return Gearing(pc.Coupling(first, second, ratio=ratio, name=obj.name), spots)
