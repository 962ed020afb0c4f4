"""What a joint leaves free, in one form for all kinds."""

from ..properties.joint import JointSettings
from ..properties.joint_kinds import JOINT_KINDS
from ..properties.joint_kinds.kind import Freedom


def freedoms_of(joint: JointSettings) -> list[Freedom]:
    """None for an object that has stopped being a joint since the plan was read."""
    return JOINT_KINDS[joint.kind].freedoms(joint) if joint.kind in JOINT_KINDS else []
