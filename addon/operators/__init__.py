"""`bpy.ops.springworks`"""

import bpy

from ..bridge.features import FEATURES
from . import baking, bodies, contacts, examples, gravity, joints, links, readouts, rigs, swarm

_register, _unregister = bpy.utils.register_classes_factory(
    (
        *links.CLASSES,
        *joints.CLASSES,
        *bodies.CLASSES,
        *contacts.CLASSES,
        *swarm.CLASSES,
        *readouts.CLASSES,
        *baking.CLASSES,
        *rigs.CLASSES,
        *examples.CLASSES,
        *gravity.CLASSES,
    )
)


def register() -> None:
    _register()
    FEATURES.append(gravity.GravityCheck)


def unregister() -> None:
    FEATURES.remove(gravity.GravityCheck)
    _unregister()
