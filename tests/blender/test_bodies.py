"""Mass properties, and the forces that act on one body."""

import bmesh
import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, cube, empty, key, live_and_baked, matrices, path_of, seconds, select
from theory import solve, solve_line

FRAMES = np.arange(1, 50)
TIMES = seconds(FRAMES)


@pytest.fixture(autouse=True)
def weightless(scene):
    scene.use_gravity, scene.frame_end = False, 49


def moments(obj):
    """About the world's axes, from how a known angular momentum turns the object."""
    found = []
    assign(obj.springworks.body, role="DYNAMIC", mass=12, spin_mode="MOMENTUM")
    for axis in range(3):
        obj.springworks.body.angular_momentum = np.eye(3)[axis]
        start, later = matrices(obj, [1, 13])[:, :3, :3]
        turn = later @ np.linalg.inv(start)
        i, j = (axis + 1) % 3, (axis + 2) % 3
        found.append(0.5 / np.arctan2(turn[j, i], turn[i, i]))
    return found


def box(a, b, c):
    return [b * b + c * c, a * a + c * c, a * a + b * b]


def test_inertia_follows_the_mesh_and_its_scale():
    obj = cube("Box")
    obj.scale = (1, -2, 3)
    assert_allclose(moments(obj), box(1, 2, 3), rtol=1e-5)
    obj.modifiers.new("Row", "ARRAY")
    assert_allclose(moments(obj), box(2, 2, 3), rtol=1e-5)


def test_a_cone_turns_about_its_centre_of_mass():
    bpy.ops.mesh.primitive_cone_add(vertices=256, radius1=1, depth=2)
    cone = bpy.context.object
    assert_allclose(moments(cone), 12 * np.array([3 / 20 + 12 / 80] * 2 + [0.3]), rtol=3e-4)
    cone.springworks.body.angular_momentum = (3, 0, 0)
    assert_allclose(matrices(cone, [20])[0] @ (0, 0, -0.5, 1), (0, 0, -0.5, 1), atol=1e-6)
    cone.springworks.body.center_of_mass, cone.springworks.body.use_center_of_mass = (0, 0, 1), True
    assert_allclose(matrices(cone, [20])[0] @ (0, 0, 1, 1), (0, 0, 1, 1), atol=1e-6)


def test_flat_open_and_meshless_objects_count_as_boxes():
    bpy.ops.mesh.primitive_plane_add(size=2)
    assert_allclose(moments(bpy.context.object), box(2, 2, 0.04), rtol=1e-5)
    bpy.ops.mesh.primitive_cylinder_add(radius=1, depth=3, end_fill_type="NOTHING")
    assert_allclose(moments(bpy.context.object), box(2, 2, 3), rtol=1e-5)
    assert_allclose(moments(empty("Nothing")), box(1, 1, 1), rtol=1e-5)


def test_a_mesh_split_along_its_edges_or_inside_out_is_still_solid():
    bpy.ops.mesh.primitive_cylinder_add(vertices=256, radius=1, depth=2)
    obj, mesh = bpy.context.object, bmesh.new()
    mesh.from_mesh(obj.data)
    bmesh.ops.split_edges(mesh, edges=mesh.edges[:])
    bmesh.ops.reverse_faces(mesh, faces=mesh.faces[:])
    mesh.to_mesh(obj.data)
    assert_allclose(moments(obj), (7, 7, 6), rtol=3e-4)


def test_a_box_is_shaped_to_typed_moments():
    obj = cube("Brick", role="DYNAMIC", mass=12, inertia=box(1, 2, 3))
    obj.scale = (2, 2, 2)
    bpy.ops.springworks.shape_box()
    assert_allclose(obj.dimensions, (1, 2, 3), rtol=1e-6)
    obj.springworks.body.inertia = (1, 1, 5)
    with pytest.raises(RuntimeError, match='No solid has the moments of "Brick"'):
        bpy.ops.springworks.shape_box()


@pytest.mark.once
def test_a_brick_tumbles_as_eulers_equations_say(each_backend):
    inertia, spin = np.array([1.0, 2, 3]), (0.01, 6, 0.01)
    brick = cube("Brick", role="DYNAMIC", use_inertia=True, inertia=inertia, angular_velocity=spin)
    own_spin = solve(lambda _, w: np.cross(inertia * w, w) / inertia, spin, TIMES)
    turns = live_and_baked(brick, FRAMES)[:, :3, :3]
    assert_allclose((inertia * spin) @ turns, own_spin * inertia, atol=1e-4)


def test_a_throw_through_air_lands_where_it_should(each_backend, scene):
    assign(scene, use_gravity=True, gravity=(0, 0, -10))
    scene.springworks.air_density = 2
    ball = cube("Ball", (0, 0, 5), role="DYNAMIC", velocity=(10, 0, 5), drag=2.5)
    assert_allclose(path_of(ball, [1 + 24 * 3.867709]), [(0.594501, 0, 0)], atol=1e-5)


def test_keyed_forces_wind_and_damping_add_up(scene):
    body = cube("Sled", role="DYNAMIC", mass=2, drag=0.5, thrust=3, thrust_direction=(7, 0, 0))
    key(body, "springworks.body.force", {1: 0, 49: 4}, "LINEAR", index=0)
    key(body, "springworks.body.linear_damping", {1: 0, 49: 2}, "LINEAR")
    key(scene, "springworks.wind", {1: 0, 49: -6}, "LINEAR", index=0)
    expected = solve_line(
        lambda t, x, v: (3 + 2 * t - 0.5 * (v + 3 * t) * abs(v + 3 * t)) / 2 - t * v, 0, 0, TIMES
    )
    assert_allclose(live_and_baked(body, FRAMES)[:, 0, 3], expected, atol=1e-5)


def test_torque_works_against_spin_damping():
    wheel = cube("Wheel", role="DYNAMIC", mass=6, torque=(0, 0, 2), angular_damping=1)
    angle = 2 * (TIMES - 1 + np.exp(-TIMES))
    assert_allclose(live_and_baked(wheel, FRAMES)[:, 1, 0], np.sin(angle), atol=1e-5)


@pytest.mark.parametrize("mirror", [1, -1])
def test_thrust_in_body_axes_follows_the_objects_own_axis(mirror):
    rocket = cube(
        "Rocket", role="DYNAMIC", thrust=2, thrust_axes="BODY", angular_velocity=(0, 0, 2)
    )
    rocket.scale.x = mirror
    expected = np.stack([(1 - np.cos(2 * TIMES)) / 2, TIMES - np.sin(2 * TIMES) / 2], axis=1)
    assert_allclose(live_and_baked(rocket, FRAMES)[:, :2, 3], mirror * expected, atol=1e-5)


@pytest.mark.parametrize("sun_is", ["ANCHOR", "DYNAMIC"])
@pytest.mark.once
def test_a_planet_circles_its_sun(each_backend, scene, sun_is):
    scene.springworks.attraction = 2
    cube("Sun", role=sun_is, mass=16, attracts_as_anchor=True)
    cube("Ghost", (0, 3, 0), role="DYNAMIC", mass=100, attracts=False)
    planet = cube("Planet", (2, 0, 0), role="DYNAMIC", mass=1e-7, velocity=(0, 4, 0))
    assert_allclose(live_and_baked(planet, FRAMES)[:, 1, 3], 2 * np.sin(2 * TIMES), atol=1e-5)


def test_set_role_acts_on_the_selection():
    boxes = [cube("One"), cube("Two")]
    select(*boxes)
    bpy.ops.springworks.set_role(role="ANCHOR")
    assert [obj.springworks.body.role for obj in boxes] == ["ANCHOR"] * 2
