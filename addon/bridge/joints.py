"""Joint objects as joints of the core."""

from ..properties.joint import JointSettings
from ..properties.joint_kinds import JOINT_KINDS
from ..properties.joint_kinds.kind import Reader
from .declared import Arguments
from .exact_keys import read_exactly
from .values import Array, Values


def _follows_target(values: Values, joint: JointSettings) -> bool:
    """A driver, unlike a typed value, does not turn Servo on, but means the same."""
    if joint.is_property_set("use_target"):
        return joint.use_target
    return values.is_animated(joint, "motor_target")


def read_freedom(values: Values, joint: JointSettings, world: Array) -> Arguments:
    """The arguments of the core's joint, but for its kind and ends. `world` is its matrix."""
    kind, unit = JOINT_KINDS[joint.kind], values.timeline.metres_per_unit
    read = Reader(
        number=lambda name: values.constant(joint, name),
        length=lambda name: values.constant(joint, name, unit),
        x_axis=world[:3, 0],
    )
    found = {"point": world[:3, 3] * unit, "axis": world[:3, 2], **kind.arguments(joint, read)}
    keyable = ["stiffness", "damping"] if kind.freedoms(joint) else []
    if kind.travel and joint.use_limits:
        limit = read.number if kind.travel == "angle" else read.length
        found["limits"] = [limit(f"{end}_{kind.travel}") for end in ("lower", "upper")]
    if kind.travel and joint.use_motor:
        aim = "motor_target" if _follows_target(values, joint) else "motor_speed"
        found[aim] = read_exactly(values, joint, aim)
        keyable.append("motor_force")
    return found | {name: values.varying(joint, name) for name in keyable}
