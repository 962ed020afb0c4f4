"""`bpy.ops.springworks`"""

import bpy

from . import baking, bodies, contacts, examples, joints, links, readouts, rigs, swarm

register, unregister = bpy.utils.register_classes_factory(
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
    )
)
