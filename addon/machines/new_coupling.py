"""Making a coupling between two selected joints."""

import bpy
import numpy as np
from bpy.types import Context, Object, Scene

from ..operators.base import check_versions
from ..operators.linking import home_collection, start_matrix
from ..problems import Refusal
from ..properties.access import is_joint
from ..properties.coupling import KINDS
from ..properties.scene import select_only
from ..runtime.session import session_of
from .circles import start_points
from .gearing import Gear, gears_of, travel_of
from .spots import across


def _joint_for(scene: Scene, obj: Object) -> Object:
    """A wheel stands for the one joint that holds it."""
    if is_joint(obj) and not travel_of(obj):
        raise Refusal(
            f'Joint "{obj.name}" has no single travel to couple. Select hinges, sliders, cylinders '
            "or screws."
        )
    settings = ((joint, joint.springworks.joint) for joint in filter(travel_of, scene.objects))
    held = [j for j, own in settings if obj in (j, own.object_a, own.object_b)]
    if len(held) != 1:
        raise Refusal(
            f'"{obj.name}" is on {"several joints" if held else "no hinge or slider"}. Select the '
            "two joints to couple."
        )
    return held[0]


def selected_joints(context: Context) -> tuple[Object, Object]:
    """The active one first."""
    chosen = sorted(context.selected_objects, key=lambda obj: obj != context.active_object)
    if len(chosen) != 2:
        raise Refusal(
            "This needs two joints. Select one, then shift-select the one that drives it."
        )
    check_versions(*chosen)
    a, b = (_joint_for(context.scene, obj) for obj in chosen)
    if a == b:
        raise Refusal(f'Both selected objects stand for "{a.name}". Select two different joints.')
    return a, b


def _extent(gear: Gear) -> tuple[float, float]:
    """How near to its axis a wheel's mesh comes, and how far it reaches."""
    arms = np.cross(start_points(gear.wheel.obj) - gear.centre, gear.axis)
    radii = np.linalg.norm(arms, axis=1) if len(arms) and gear.turns else np.zeros(1)
    return float(radii.min()), float(radii.max())


def _pitch_radii(kind: str, a: Gear, b: Gear) -> list[float]:
    """Teeth reach equally far past the two pitch circles. A radius that is unknown is 0."""
    (inners, radii), apart = map(list, zip(_extent(a), _extent(b), strict=True)), 0.0
    if a.turns and b.turns and abs(a.axis @ b.axis) > 0.999:
        apart = float(np.linalg.norm(across(b.centre - a.centre, a.axis)))
    if apart and kind == "RING":
        ring = max((0, 1), key=lambda n: radii[n] or np.inf)
        overlap = apart + (pinion := radii[1 - ring]) - inners[ring]
        radii[1 - ring] = pinion = pinion - overlap / 2 * (0 < overlap < pinion)
        radii[ring] = pinion + apart
    elif apart and kind == "GEARS":
        overlap = sum(radii) - apart
        radii = [radius - overlap / 2 * (0 < overlap < min(radii)) for radius in radii]
        radii = [radius or max(apart - sum(radii), 0.0) * any(radii) for radius in radii]
    return radii


def measure_wheels(scene: Scene, obj: Object) -> bool:
    """Take a coupling's radii from the meshes, and say whether they had any."""
    coupling, session = obj.springworks.coupling, session_of(scene)
    session.refresh(scene)
    joints = (coupling.joint_a, coupling.joint_b)
    if session.plan is None or not all(j in session.plan.joints and travel_of(j) for j in joints):
        return False
    gears = gears_of(session.plan, joints)
    found = zip("ab", gears, _pitch_radii(coupling.kind, *gears), strict=True)
    radii = {side: radius for side, gear, radius in found if gear.turns}
    if is_known := bool(radii) and all(radii.values()):
        for side, radius in radii.items():
            setattr(coupling, f"radius_{side}", radius)
    return is_known


def add_coupling(context: Context, a: Object, b: Object, kind: str) -> Object:
    """Halfway between the joints, and a child of the first."""
    label = next(label for name, label, *_ in KINDS if name == kind)
    obj = bpy.data.objects.new("Rack and Pinion" if travel_of(a) != travel_of(b) else label, None)
    home_collection(context).objects.link(obj)
    coupling = obj.springworks.coupling
    coupling.kind, coupling.joint_a, coupling.joint_b = kind, a, b
    obj.location = (start_matrix(a).translation + start_matrix(b).translation) / 2
    obj.empty_display_size = min(a.empty_display_size, b.empty_display_size) / 2
    obj.parent, obj.matrix_parent_inverse = a, start_matrix(a).inverted_safe()
    obj.show_in_front = True
    select_only(context.view_layer, obj)
    measure_wheels(context.scene, obj)
    return obj
