"""`object.springworks.loads`: what a joint, a body or a rope does and bears at the frame shown.

The readouts, graphs, CSV columns, texts and gauges of these all follow from `LOADS`.
"""

from typing import NamedTuple

import bpy
from bpy.types import Object, PropertyGroup

from ..problems import log
from .access import is_joint, is_rope, role_of
from .fields import NO_KEYS, Definition, derived
from .hooks import hooks
from .joint_kinds import JOINT_KINDS


class Load(NamedTuple):
    subject: str  # "joint", "body" or "rope"
    label: str
    description: str
    unit: str
    turning_unit: str = ""  # if a joint that turns has another
    is_vector: bool = True  # in world axes


LOADS = {
    "travel": Load("joint", "Travel", "How far B has gone from the start", "m", "rad", False),
    "travel_rate": Load("joint", "Joint Speed", "The rate of the travel", "m/s", "rad/s", False),
    "reaction_force": Load("joint", "Reaction Force", "The joint's force on B", "N"),
    "reaction_torque": Load("joint", "Reaction Torque", "The joint's torque on B", "N·m"),
    "motor_force": Load("joint", "Motor Force", "The motor's force or torque", "N", "N·m", False),
    "motor_power": Load("joint", "Motor Power", "The motor's force times speed", "W", "", False),
    "acceleration": Load("body", "Acceleration", "That of the center of mass", "m/s²"),
    "spin": Load("body", "Spin", "The angular velocity", "rad/s"),
    "contact_force": Load("body", "Contact Force", "The sum of all contacts on the body", "N"),
    "rope_length": Load("rope", "Rope Length", "The length of the rope's path", "m", "", False),
    "rope_tension": Load("rope", "Rope Tension", "The pull along the rope", "N", "", False),
}
"""Add to the end: the order gives the numbers of enum items."""
LOAD_GAUGES = {name: f"Springworks {load.label}" for name, load in LOADS.items()}


def loads_of(obj: object) -> list[str]:
    """Those that mean something for an object, or for a bone that is a body."""
    of_body = [name for name, load in LOADS.items() if load.subject == "body"]
    if not isinstance(obj, Object):
        return of_body
    names = of_body * (role_of(obj) == "DYNAMIC")
    if is_joint(obj):
        joint = obj.springworks.joint
        travels = bool(JOINT_KINDS[joint.kind].travel)
        names += ["travel", "travel_rate"] * travels + ["reaction_force", "reaction_torque"]
        names += ["motor_force", "motor_power"] * (travels and joint.use_motor)
    return names + ["rope_length", "rope_tension"] * is_rope(obj)


def turns(obj: object) -> bool:
    return (
        isinstance(obj, Object)
        and is_joint(obj)
        and JOINT_KINDS[obj.springworks.joint.kind].travel == "angle"
    )


def unit_of(name: str, is_turning: bool) -> str:
    return (is_turning and LOADS[name].turning_unit) or LOADS[name].unit


def _readout(name: str, load: Load) -> Definition:
    """It has a setter only because a read-only field lacks Copy as New Driver in its menu."""

    def refuse(loads: PropertyGroup, _value: object) -> None:
        message = 'Springworks: the %s of "%s" is a readout. Change its settings instead.'
        log.warning(message, load.label.lower(), loads.id_data.name)

    access = {"get": lambda loads: hooks.reading(loads.id_data, name), "set": refuse}
    if not load.is_vector:
        return derived(load.label, load.description, **access)
    return bpy.props.FloatVectorProperty(
        name=load.label,
        description=f"{load.description}, in world axes",
        subtype="XYZ",
        precision=3,
        **access,
        **NO_KEYS,
    )


class Loads(PropertyGroup):
    __annotations__ = {name: _readout(name, load) for name, load in LOADS.items()}
