"""`bpy.ops.springworks`"""

import bpy

from . import baking, bodies, examples, joints, links, rigs

register, unregister = bpy.utils.register_classes_factory(
    (
        *links.CLASSES,
        *joints.CLASSES,
        *bodies.CLASSES,
        *baking.CLASSES,
        *rigs.CLASSES,
        *examples.CLASSES,
    )
)
