"""Blender's own solver says which way each of its settings acts."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from stage import assign, cube, key, matrices, path_of, problems, seconds, select

convert = bpy.ops.springworks.convert_rigid_bodies
FRAMES = range(1, 37)
Z_TO_Y, X_TO_Y, X_DOWN = (-math.pi / 2, 0, 0), (0, 0, math.pi / 2), (0, math.pi / 2, 0)
SIDE, BELOW = (2, 0, 0), (0, 0, -2)


def rigid(name, at, **settings):
    obj = cube(name, at, size=0.5)
    bpy.ops.rigidbody.object_add()
    plain = {"collision_shape": "BOX", "linear_damping": 0, "angular_damping": 0}
    assign(obj.rigid_body, **{**plain, **settings})
    assign(bpy.context.scene.rigidbody_world, substeps_per_frame=100, solver_iterations=50)
    return obj


def pair(at):
    return rigid("Post", (0, 0, 0), type="PASSIVE"), rigid("Weight", at)


def constrain(kind, a, b, at=(0, 0, 0), turn=(0, 0, 0), **settings):
    bpy.ops.object.empty_add(location=at, rotation=turn)
    bpy.ops.rigidbody.constraint_add(type=kind)
    assign(bpy.context.object.rigid_body_constraint, object1=a, object2=b, **settings)


def limits(*axes, lower=-0.2, upper=0.5):
    values = {"use_limit_{}": True, "limit_{}_lower": lower, "limit_{}_upper": upper}
    return {name.format(axis): value for axis in axes for name, value in values.items()}


def springs(*axes, k=20, c=1):
    values = {"use_spring_{}": True, "spring_stiffness_{}": k, "spring_damping_{}": c}
    return {name.format(axis): value for axis in axes for name, value in values.items()}


def notes():
    return "".join(text.as_string() for text in bpy.data.texts)


def moves_as_before(obj, atol=0.03, frames=FRAMES):
    before = matrices(obj, frames)
    convert()
    assert_allclose(matrices(obj, frames), before, atol=atol)
    assert not problems()


PINNED = limits("lin_x", "lin_y", "lin_z", lower=0, upper=0)
CASES = {
    "point": ("POINT", (1, 1, 0), (0, 0, 0), {}),
    "fixed": ("FIXED", SIDE, (0, 0, 0), {}),
    "hinge": ("HINGE", SIDE, Z_TO_Y, limits("ang_z")),
    "slider": ("SLIDER", BELOW, X_DOWN, limits("lin_x")),
    "piston": ("PISTON", SIDE, X_TO_Y, limits("ang_x")),
    "generic": ("GENERIC", BELOW, X_DOWN, limits("lin_x")),
    "generic turn": ("GENERIC_SPRING", SIDE, Z_TO_Y, PINNED | limits("ang_z")),
    "spring": ("GENERIC_SPRING", BELOW, (0, 0, 0), springs("z")),
    "tilted springs": ("GENERIC_SPRING", SIDE, (0.4, 0.5, 0), springs("x", "y", "z", k=60)),
}


@pytest.mark.parametrize("case", CASES)
def test_a_constraint_acts_as_it_did(case):
    kind, at, turn, settings = CASES[case]
    post, weight = pair(at)
    constrain(kind, post, weight, turn=turn, **settings)
    moves_as_before(weight)


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(("kind", "motion"), [("HINGE", "ang"), ("SLIDER", "lin")])
def test_a_motor_drives_its_joint_the_same_way_and_as_hard(scene, kind, motion, swapped):
    scene.use_gravity = False
    post, weight = pair(SIDE)
    constrain(kind, post, weight, turn=Z_TO_Y if kind == "HINGE" else X_TO_Y)
    values = {"use_motor_{}": True, "motor_{}_target_velocity": 0.7, "motor_{}_max_impulse": 3}
    values = {name.format(motion): value for name, value in values.items()}
    constrain("MOTOR", *(post, weight)[:: -1 if swapped else 1], turn=X_TO_Y, **values)
    moves_as_before(weight)
    assert (weight.matrix_world.translation - weight.location).length > 0.5


def test_a_converted_spring_is_exact():
    post, weight = pair(BELOW)
    weight.rigid_body.mass = 2
    constrain("GENERIC_SPRING", post, weight, at=BELOW, **springs("x", "y", "z", k=50, c=0))
    convert()
    expected = -2 - 2 * 9.81 / 50 * (1 - np.cos(5 * seconds(FRAMES)))
    assert_allclose(path_of(weight, FRAMES)[:, 2], expected, atol=1e-5)


def test_an_angular_spring_becomes_a_torsion_link():
    post, weight = pair(SIDE)
    hinge = PINNED | limits("ang_x", "ang_y", lower=0, upper=0)
    constrain("GENERIC_SPRING", post, weight, turn=Z_TO_Y, **hinge | springs("ang_z", k=60, c=30))
    convert()
    angle = brentq(lambda angle: 60 * angle - 2 * 9.81 * math.cos(angle), 0, 1)
    assert path_of(weight, [80])[0, 2] == pytest.approx(-2 * math.sin(angle), abs=1e-4)


def test_a_converted_body_takes_a_new_joint_in_mid_run(scene):
    post, weight = pair(SIDE)
    constrain("POINT", post, weight)
    convert()
    scene.frame_set(9)
    select(extra := cube("Extra", (3, 0, 0)), weight)
    bpy.ops.springworks.add_joint(kind="BALL")
    gaps = path_of(extra, FRAMES) - path_of(weight, FRAMES)
    assert_allclose(np.linalg.norm(gaps, axis=1), 1, atol=1e-5)
    assert not problems()


def test_damping_start_speed_and_the_origin_as_centre_carry_over(scene):
    post, weight = pair(SIDE)
    weight.data.transform(Matrix.Translation((0.3, 0, 0)))
    assign(weight.rigid_body, linear_damping=0.6, angular_damping=0.3)
    scene.rigidbody_world.time_scale, scene.rigidbody_world.point_cache.frame_start = 0.8, 5
    constrain("HINGE", post, weight, turn=Z_TO_Y)
    moves_as_before(weight)


def test_a_thrown_body_is_released_at_the_same_frame():
    ball = rigid("Ball", (0, 0, 0))
    key(ball, "location", {1: 0, 25: 2}, "LINEAR", index=0)
    key(ball, "rigid_body.kinematic", {1: True, 10: False}, "CONSTANT")
    moves_as_before(ball)


def test_a_chain_converted_in_mid_run_starts_where_it_did(scene):
    post, weight = pair(SIDE)
    last = rigid("Last", (3, 0, 0))
    constrain("POINT", post, weight)
    constrain("HINGE", weight, last, turn=Z_TO_Y)
    bpy.context.object.parent = weight
    bpy.context.object.location = (0.5, 0, 0)
    moves_as_before(last, frames=range(1, 18))


def test_switching_back_gives_the_old_motion(scene):
    post, weight = pair(BELOW)
    constrain("GENERIC_SPRING", post, weight, **springs("z"))
    before = path_of(weight, FRAMES)
    convert()
    with pytest.raises(RuntimeError, match="is off"):
        convert()
    weight.springworks.body.role, scene.rigidbody_world.enabled = "NONE", True
    assert_allclose(path_of(weight, FRAMES), before, atol=1e-6)
    count = len(scene.objects)
    convert()
    assert len(scene.objects) == count and "already" in notes()


@pytest.mark.parametrize(
    ("old", "new"), [("SPHERE", "SPHERE"), ("MESH", "CONVEX_HULL"), ("CONE", "CONVEX_HULL")]
)
def test_shapes_and_surfaces_carry_over(old, new):
    rigid("Floor", BELOW, type="PASSIVE", collision_shape="MESH").scale = (20, 20, 1)
    lands = rigid("Lands", (0, 0, 0), collision_shape=old, friction=0.25, restitution=0.125)
    falls = rigid("Falls", SIDE, collision_collections=[i == 3 for i in range(20)])
    convert()
    body = lands.springworks.body
    assert (body.collision_shape, body.friction, body.restitution) == (new, 0.25, 0.125)
    assert path_of(lands, [25])[0, 2] == pytest.approx(-1.5, abs=1e-3)
    assert falls.matrix_world.translation.z == pytest.approx(-9.81 / 2, abs=0.03)
    assert ("convex hull" in notes()) == (old != new) and "geometric mean" in notes()


def test_whatever_is_not_converted_is_named():
    post, weight = pair(BELOW)
    assign(weight.rigid_body, use_deactivation=True, use_start_deactivated=True)
    constrain("POINT", post, None)
    constrain("HINGE", post, weight, enabled=False)
    constrain("MOTOR", post, weight, use_motor_ang=True)
    constrain("SLIDER", post, weight, use_breaking=True, **limits("lin_x", lower=1, upper=2))
    constrain("GENERIC_SPRING", post, weight, spring_type="SPRING1", **springs("z"))
    bpy.ops.object.effector_add(type="WIND")
    bpy.context.scene.rigidbody_world.effector_weights.wind = 0.5
    convert()
    for words in (
        '"Weight" started asleep',
        '"Empty" does not join two',
        '"Empty.001" is disabled',
        '"Empty.002" is a motor with no hinge',
        '"Empty.003" broke at an impulse',
        '"Empty.003" started outside',
        '"Empty.004" is a Blender 2.7 spring',
        'force field "Wind" had a field weight of 0.5',
    ):
        assert words in notes()
    assert not problems()


def test_a_scene_without_rigid_bodies_is_left_untouched(scene):
    cube("Box")
    with pytest.raises(RuntimeError, match="no rigid bodies"):
        convert()
    assert not scene.is_property_set("springworks")


def test_padlocks_hold_as_they_did(scene):
    scene.gravity, box = (1, 2, -3), rigid("Box", (0, 0, 0))
    box.lock_location[1] = box.lock_rotation[0] = True
    moves_as_before(box)
    assert box.springworks.body.lock_rotation[:] == (True, False, False)


def test_shapes_limits_and_the_cache_that_now_differ_are_named(scene):
    post, weight = pair(BELOW)
    convert()
    assert "margin" not in notes() and "cache" not in notes() and "origin" not in notes()
    scene.rigidbody_world.enabled, scene.rigidbody_world.point_cache.frame_end = True, 100
    rigid("Floor", (0, 0, -9), type="PASSIVE", collision_shape="MESH")
    rigid("Aside", (5, 0, 0)).data.transform(Matrix.Translation((0.3, 0, 0)))
    hull = rigid("Hull", (9, 0, 0), collision_shape="CONVEX_HULL", mesh_source="DEFORM")
    hull.modifiers.new("Row", "ARRAY")
    constrain("HINGE", post, weight, **limits("ang_z", lower=-0.1, upper=4))
    convert()
    for words in (
        '"Floor" had a collision margin of 0.04',
        '"Aside" had its Box shape centered on its origin',
        '"Hull" had the mesh source Deform',
        "past 180°",
        "cache's end, frame 100",
    ):
        assert words in notes()


def test_the_cap_on_a_stiff_spring_is_the_one_that_blender_had(scene):
    post, weight = pair(BELOW)
    weight.rigid_body.mass, scene.rigidbody_world.substeps_per_frame = 2, 2
    constrain("GENERIC_SPRING", post, weight, **springs("z", k=1e6, c=40))
    sag = -2 - path_of(weight, range(1, 60))[-1, 2]
    convert()
    capped = float(notes().partition("capped at about ")[2].split(". ")[0])
    assert capped == pytest.approx(2 * 9.81 / sag, rel=0.01) and "has a damping" not in notes()


def test_a_keyed_speed_becomes_a_keyed_time_scale(scene):
    scene.gravity.z, box = -1, rigid("Box", (0, 0, 0))
    key(scene, "rigidbody_world.time_scale", {1: 1.0, 20: 0.2})
    moves_as_before(box, atol=0.015)


def test_a_weighted_wind_pushes_as_it_did(scene):
    scene.use_gravity, box = False, rigid("Box", (0, 0, 1))
    bpy.ops.object.effector_add(type="WIND")
    assign(bpy.context.object.field, strength=48, flow=0)
    scene.rigidbody_world.effector_weights.all = 0.5
    moves_as_before(box)
    assert box.matrix_world.translation.z > 2 and not notes()
