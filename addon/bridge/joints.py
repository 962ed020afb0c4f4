"""Joint objects as joints of the core."""

from typing import Any

from .values import Array, Values


def _freedoms(values: Values, joint: Any, motion: str, unit: float) -> list[Any]:
    lower, upper = (values.constant(joint, f"{end}_{motion}s", unit) for end in ("lower", "upper"))
    modes = [getattr(joint, f"{motion}_{axis}") for axis in "xyz"]
    return [(lower[i], upper[i]) if m == "LIMITED" else m.lower() for i, m in enumerate(modes)]


def read_freedom(values: Values, joint: Any, world: Array) -> dict[str, Any]:
    """The arguments of the core's joint, but for its kind and ends. `world` is its matrix."""
    unit = values.timeline.metres_per_unit
    found = {"point": world[:3, 3] * unit, "axis": world[:3, 2]}
    if joint.kind == "GENERIC":
        found["cross_axis"] = world[:3, 0]
        found["shifts"] = _freedoms(values, joint, "shift", unit)
        found["turns"] = _freedoms(values, joint, "turn", 1.0)
    elif joint.kind in ("HINGE", "SLIDER"):
        travel, unit = ("angle", 1.0) if joint.kind == "HINGE" else ("shift", unit)
        if joint.use_limits:
            found["limits"] = [
                values.constant(joint, f"{end}_{travel}", unit) for end in ("lower", "upper")
            ]
        if joint.use_motor:
            found |= {name: values.varying(joint, name) for name in ("motor_speed", "motor_force")}
    return found
