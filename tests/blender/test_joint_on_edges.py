import bpy
import numpy as np
import pytest
from mathutils import Vector
from numpy.testing import assert_allclose
from stage import cube, problems, select


def shaft(is_chosen):
    """In Edit Mode, with the vertices selected that pass a test."""
    bpy.ops.mesh.primitive_cylinder_add(depth=3, location=(1, 2, 3), rotation=(0.3, 0.5, 0))
    obj = bpy.context.object
    obj.scale = (0.5, 0.5, 2)
    for vertex in obj.data.vertices:
        vertex.select = is_chosen(vertex.co)
    for part in (*obj.data.edges, *obj.data.polygons):
        part.select = all(obj.data.vertices[n].select for n in part.vertices)
    return obj


def run(*objects):
    select(*objects)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.springworks.joint_on_edges()
    bpy.context.view_layer.update()


def assert_on_axis(joint, obj, height):
    assert_allclose(joint.matrix_world.translation, obj.matrix_world @ Vector((0, 0, height)), 1e-5)
    assert_allclose(np.array(joint.matrix_world)[:, 2], np.array(obj.matrix_world)[:, 2] / 2, 1e-5)


@pytest.mark.parametrize(
    ("is_chosen", "height"),
    [(lambda p: p.z > 0, 1.5), (lambda p: p.z < 0 < p.x, -1.5), (lambda p: True, 0)],
    ids=["rim", "arc", "wall"],
)
def test_one_object_is_hinged_to_the_world_on_its_selected_edges(is_chosen, height):
    run(obj := shaft(is_chosen))
    assert_on_axis(bpy.context.object, obj, height)
    assert obj.springworks.body.role == "DYNAMIC" and not problems()


def test_two_objects_are_joined_and_a_selected_joint_is_moved():
    frame = cube("Frame", (5, 0, 0))
    for part in (*frame.data.vertices, *frame.data.edges, *frame.data.polygons):
        part.select = False
    run(obj := shaft(lambda p: p.z > 0), frame)
    joint = bpy.context.object
    assert (joint.springworks.joint.object_a, joint.springworks.joint.object_b) == (frame, obj)
    assert_on_axis(joint, obj, 1.5)
    run(joint, other := shaft(lambda p: p.z < 0))
    assert_on_axis(joint, other, -1.5)


@pytest.mark.parametrize(
    ("is_chosen", "width", "words"),
    [
        (lambda p: False, 0.5, "No edge is selected"),
        (lambda p: p.x > 0.999, 0.5, "do not lie on a circle"),
        (lambda p: p.z > 0, 0.7, "do not lie on a circle"),
    ],
)
def test_edges_that_are_no_circle_are_refused(scene, is_chosen, width, words):
    (obj := shaft(is_chosen)).scale.x = width
    with pytest.raises(RuntimeError, match=words):
        run(obj)
    assert len(scene.objects) == 1 and obj.mode == "EDIT"
