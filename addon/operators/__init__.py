"""`bpy.ops.springworks`"""

import bpy

from . import baking, bodies, links

register, unregister = bpy.utils.register_classes_factory(
    (*links.CLASSES, *bodies.CLASSES, *baking.CLASSES)
)
