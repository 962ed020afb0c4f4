"""Collision shapes of objects that are mirrored, deformed, hollow or made of parts."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, empty, key, live_and_baked, path_of, problems, session

FRAMES = np.arange(1, 14)


def add(primitive, name, shape, role="DYNAMIC", scale=(1, 1, 1), **options):
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(**options)
    obj = bpy.context.object
    obj.name, obj.scale = name, scale
    assign(obj.springworks.body, role=role, collision_shape=shape)
    return obj


@pytest.mark.once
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


def table(role):
    """Its top is 0.1 thick, and two legs of 0.5, one of them turned and mirrored, are under it."""
    add("plane", "Floor", "PLANE", "ANCHOR")
    top = add("cube", "Top", "BOX", size=1, scale=(2, 1, 0.1), location=(0, 0, 0.7))
    legs = [
        add("cube", "Leg", "BOX", role, size=1, scale=(0.2, 1, 0.5), location=(-0.9, 0, 0.4)),
        add(
            "cube", "Leg", "CONVEX_HULL", role, size=1, scale=(0.5, -1, 0.2), location=(0.9, 0, 0.4)
        ),
    ]
    legs[1].rotation_euler.y = np.pi / 2
    bpy.context.view_layer.update()
    for leg in legs:
        leg.parent, leg.matrix_parent_inverse = top, top.matrix_world.inverted()
    return top, legs


@pytest.mark.parametrize("role", ["NONE", "ANCHOR"])
def test_shaped_children_make_a_compound(role):
    top, legs = table(role)
    assert_allclose(path_of(top, FRAMES)[-1], (0, 0, 0.55), atol=1e-4)
    assert not problems()
    figure = session().plan.figures[top]
    assert_allclose(figure.centre * top.scale, (0, 0, -0.15), atol=1e-6)  # 0.2 m³ up, 0.2 m³ down
    assert np.ptp(session().plan.outlines()[top][..., 2]) * 0.1 == pytest.approx(0.6, abs=1e-5)
    for leg in legs:
        leg.location.z += 0.1
    assert_allclose(path_of(top, FRAMES)[-1], (0, 0, 0.45), atol=1e-4)
    live_and_baked(top, FRAMES)


def test_a_part_that_is_animated_or_cannot_be_one_is_named():
    _, (leg, _) = table("NONE")
    key(leg, "location", {1: (-0.9, 0, 0.4), 9: (-0.9, 0, 0.5)})
    path_of(leg, [2])
    assert '"Leg" moves against "Top"' in str(problems())
    leg.springworks.body.collision_shape = "PLANE"
    path_of(leg, [2])
    assert '"Leg" has a collision shape that only anchors' in str(problems())


@pytest.mark.once
def test_a_ring_hangs_in_a_ring():
    sizes = {"major_radius": 0.4, "minor_radius": 0.1, "major_segments": 24, "minor_segments": 8}
    add("torus", "Eye", "MESH", "ANCHOR", rotation=(np.pi / 2, 0, 0), **sizes)
    ring = add("torus", "Ring", "MESH", rotation=(0, np.pi / 2, 0), location=(0, 0, -0.5), **sizes)
    ring.scale.x = -1
    assert_allclose(path_of(ring, FRAMES[:7])[-1], (0, 0, -0.6), atol=2e-3)
    assert not problems()


def keyed_shape(obj):
    obj.shape_key_add()
    obj.shape_key_add().keyframe_insert("value", frame=1)


def skinned(obj):
    bpy.ops.object.armature_add()
    obj.modifiers.new("Skin", "ARMATURE").object = bpy.context.object


def hooked(obj, rides):
    hook = empty("Hook")
    hook.parent = obj if rides else None
    obj.modifiers.new("Hook", "HOOK").object = hook
    key(obj, "location", {1: (0, 0, 0), 9: (1, 0, 0)})


@pytest.mark.parametrize(
    ("change", "is_noted"),
    [
        (keyed_shape, True),
        (skinned, True),
        (lambda obj: obj.modifiers.new("Wave", "WAVE"), True),
        (lambda obj: hooked(obj, rides=False), True),
        (lambda obj: hooked(obj, rides=True), False),
        (lambda obj: obj.modifiers.new("Bevel", "BEVEL"), False),
    ],
    ids=["shape key", "skin", "wave", "hook", "riding hook", "bevel"],
)
def test_a_collider_that_deforms_is_said_to_be_taken_as_rigid(change, is_noted):
    ground = add("grid", "Ground", "MESH", "ANCHOR")
    ball = add("cube", "Ball", "SPHERE", location=(0, 0, 5))
    change(ground)
    assert path_of(ball, [3])[0, 2] < 5
    assert ('"Ground" is skinned or deforms' in str(problems())) == is_noted
