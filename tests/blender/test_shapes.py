"""Collision shapes of objects that are mirrored, deformed, hollow or made of parts."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, empty, path_of, problems

FRAMES = np.arange(1, 14)


def add(primitive, name, shape, role="DYNAMIC", scale=(1, 1, 1), **options):
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(**options)
    obj = bpy.context.object
    obj.name, obj.scale = name, scale
    assign(obj.springworks.body, role=role, collision_shape=shape)
    return obj


@pytest.mark.parametrize("holder", ["own", "parent"])
@pytest.mark.parametrize("scale", [(1, 1, -1), (-1, 1, 1), (-1, -1, -1), (1, -1, -1)])
def test_a_mirrored_floor_carries_bodies_on_its_top(scale, holder):
    floor = add("cube", "Floor", "PLANE", "ANCHOR", size=1)
    if holder == "parent":
        floor.parent = empty("Set")
    (floor.parent or floor).scale = scale
    box = add("cube", "Box", "BOX", size=1, location=(0, 0, 1.2))
    assert_allclose(path_of(box, FRAMES)[-1], (0, 0, 1), atol=1e-4)
    assert not problems()
