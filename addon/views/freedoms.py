"""What a joint leaves free, in one form for all kinds."""

from typing import Any, NamedTuple


class Freedom(NamedTuple):
    turns: bool  # or else it shifts
    axis: int  # of the joint object
    limits: tuple[float, float] | None  # in radians or Blender units


def freedoms_of(joint: Any) -> list[Freedom]:
    if joint.kind == "BALL":
        return [Freedom(True, axis, None) for axis in range(3)]
    if joint.kind in ("HINGE", "SLIDER"):
        turns = joint.kind == "HINGE"
        limits = (
            (joint.lower_angle, joint.upper_angle)
            if turns
            else (joint.lower_shift, joint.upper_shift)
        )
        return [Freedom(turns, 2, limits if joint.use_limits else None)]
    found = []
    for motion in ("shift", "turn") if joint.kind == "GENERIC" else ():
        lower, upper = getattr(joint, f"lower_{motion}s"), getattr(joint, f"upper_{motion}s")
        for axis, name in enumerate("xyz"):
            if (mode := getattr(joint, f"{motion}_{name}")) != "LOCKED":
                limits = (lower[axis], upper[axis]) if mode == "LIMITED" else None
                found.append(Freedom(motion == "turn", axis, limits))
    return found
