import math

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import (
    assign,
    cube,
    empty,
    hang,
    join,
    key,
    live_and_baked,
    matrices,
    path_of,
    problems,
    reopen,
    seconds,
    select,
    session,
)
from theory import G

FRAMES = np.arange(1, 14)
ARENA = [(-2, -2), (2, -2), (3, -1), (3, 1), (2, 2), (-2, 2), (-3, 1), (-3, -1)]


def add(primitive, name, **options):
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(**options)
    bpy.context.object.name = name
    return bpy.context.object


def floor(shape="AUTO"):
    obj = add("plane", "Floor", size=20)
    bpy.ops.springworks.make_collider(shape=shape)
    return obj


def fall(height, rest):
    return np.maximum(height - G / 2 * seconds(FRAMES) ** 2, rest)


def arena(kind="edges", scale=1):
    corners = [(x * scale, y * scale, 0) for x, y in ARENA]
    if kind == "curve":
        data = bpy.data.curves.new("Arena", "CURVE")
        spline = data.splines.new("POLY")
        spline.points.add(7)
        spline.use_cyclic_u = True
        for point, corner in zip(spline.points, corners, strict=True):
            point.co = (*corner, 1)
    else:
        data, ring = bpy.data.meshes.new("Arena"), [(i, (i + 1) % 8) for i in range(8)]
        data.from_pydata(corners, *((ring, []) if kind == "edges" else ([], [range(8)])))
    obj = bpy.data.objects.new("Arena", data)
    bpy.context.collection.objects.link(obj)
    if kind == "solid":
        obj.modifiers.new("Thick", "SOLIDIFY").thickness = 0.2
    select(obj)
    return obj


def pucks():
    return [obj for obj in bpy.context.scene.objects if obj.name.startswith("Puck")]


@pytest.mark.parametrize("ground", ["AUTO", "PLANE", "BOX"])
@pytest.mark.parametrize(
    ("primitive", "shape"),
    [("cube", "BOX"), ("uv_sphere", "SPHERE"), ("cylinder", "CYLINDER"), ("cone", "CONVEX_HULL")],
)
def test_one_click_makes_a_floor_that_bodies_land_on(primitive, shape, ground):
    body = add(primitive, "Body", location=(1, 2, 1))
    body.scale, body.springworks.body.role = (0.5, -0.5, 0.5), "DYNAMIC"
    floor(ground)
    assert body.springworks.body.collision_shape == shape
    assert_allclose(
        path_of(body, FRAMES)[:, 2], fall(1, 0.5), atol=1.1e-3 if ground == "BOX" else 1e-4
    )
    assert not problems()


def test_a_tumbling_box_has_one_pose_per_frame_however_it_is_reached(each_backend, tmp_path):
    box = cube("Box", (0, 0, 1), role="DYNAMIC", angular_velocity=(4, 3, 1), restitution=0.4)
    floor()
    frames = [20, 7.5, 19.25, 3, 12]
    jumped = matrices(box, frames)
    played = live_and_baked(box, np.arange(1, 21))
    assert (played[[19, 2, 11]] == jumped[[0, 3, 4]]).all() and played[:, 2, 3].min() > 0.499
    assert (matrices(reopen(tmp_path)["Box"], sorted(frames)) == jumped[np.argsort(frames)]).all()


def test_edits_to_a_collider_refresh_the_motion(scene):
    scene.unit_settings.scale_length = 0.1
    box, ground = cube("Box", (0, 0, 1), role="DYNAMIC"), floor()
    assert path_of(box, [13])[0, 2] == pytest.approx(0.5, abs=1e-4)
    ground.location.z = -0.2
    assert path_of(box, [13])[0, 2] == pytest.approx(0.3, abs=1e-4)
    for vertex in ground.data.vertices:
        vertex.co.z = 0.4
    ground.data.update()
    assert path_of(box, [13])[0, 2] == pytest.approx(0.7, abs=1e-4)
    ground.springworks.body.collision_groups = [i == 3 for i in range(20)]
    assert path_of(box, [13])[0, 2] == pytest.approx(1 - G / 8, abs=1e-4)


def test_a_keyed_collider_lifts_a_box():
    box, ground = cube("Box", (0, 0, 0.5), role="DYNAMIC"), floor()
    key(ground, "location", {1: (0, 0, 0), 49: (0, 0, 1)}, "LINEAR")
    assert_allclose(path_of(box, [13, 40])[:, 2], 0.5 + seconds([13, 40]) / 2, atol=1e-4)


def test_a_link_can_let_its_body_through_the_collider_that_holds_it():
    box, ground = cube("Box", (0, 0, 1), role="DYNAMIC"), floor()
    link = join(ground, box, "DAMPER", damping=0).springworks.link
    assert_allclose(path_of(box, FRAMES)[:, 2], fall(1, 0.5), atol=1e-4)
    link.collide = False
    assert_allclose(path_of(box, FRAMES)[:, 2], fall(1, -9), atol=1e-4)


def test_an_empty_rolls_as_the_ball_that_it_collides_as():
    ball, ground = empty("Ball", (0.5 * math.sin(0.3), 0, 0.5 * math.cos(0.3))), floor("PLANE")
    assign(ball.springworks.body, role="DYNAMIC", collision_shape="SPHERE")
    ground.rotation_euler.y = 0.3
    travel = np.linalg.norm(np.diff(path_of(ball, [1, 25]), axis=0))
    assert travel == pytest.approx(5 / 7 * G * math.sin(0.3) / 2, rel=1e-3)


@pytest.mark.parametrize(
    "shape", ["BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONVEX_HULL", "MESH", "WALLS", "PLANE"]
)
def test_each_shape_has_an_outline_in_its_objects_space(shape):
    cube("Box", (0, 0, 9), role="DYNAMIC", collision_shape="BOX")
    obj = cube("Ground", (1, 2, 3), role="ANCHOR", collision_shape=shape)
    obj.scale = (2, 2, 2)
    assert not problems()
    assert np.abs(session().plan.outlines()[obj]).max() == pytest.approx(
        0.75 if shape == "PLANE" else 0.5
    )


def test_shapes_that_cannot_work_are_named():
    cube("Box", (0, 0, 1), role="DYNAMIC", collision_shape="PLANE")
    assign(empty("Post").springworks.body, role="ANCHOR", collision_shape="WALLS")
    assign(empty("Peg").springworks.body, role="ANCHOR", collision_shape="CONVEX_HULL")
    found = " ".join(problems())
    for words in (
        '"Box" has a collision shape that only',
        '"Post" has no closed',
        '"Peg" has no faces',
    ):
        assert words in found


def test_a_floor_that_nothing_can_touch_is_named():
    floor()
    cube("Box", (0, 0, 1), role="DYNAMIC")
    assert problems() == ['Nothing can touch "Floor". Give "Box" a collision shape.']


def test_the_panel_says_that_a_very_stiff_link_is_smoothed(scene):
    _, weight, link = hang("SPRING_3D", stiffness=1e12)
    assert_allclose(live_and_baked(weight, FRAMES)[:, 2, 3], -3, atol=1e-6)
    scene.frame_set(13)
    assert link.springworks.link.tension == pytest.approx(G, rel=1e-4)
    assert len(problems()) == 1 and "ringing is smoothed" in problems()[0]


@pytest.mark.parametrize("kind", ["edges", "face", "curve", "solid"])
def test_a_swarm_starts_on_distinct_cells_and_stays_in_its_arena(kind):
    arena(kind)
    bpy.ops.springworks.add_swarm(count=12, seed=3)
    start = np.array([obj.location for obj in pucks()])
    cells = (start[:, :2] - (0, 0.2)) / 0.4
    assert_allclose(cells, cells.round(), atol=1e-5)
    assert len(np.unique(cells.round(), axis=0)) == 12
    bpy.context.scene.frame_set(13)
    now = np.array([obj.matrix_world.translation for obj in pucks()])
    assert not problems() and np.abs(now[:, :2]).sum(axis=1).max() < 4
    assert_allclose(now[:, 2], start[:, 2], atol=1e-7)
    assert np.median(np.linalg.norm(now - start, axis=1)) == pytest.approx(
        math.exp(-0.5) - 0.5, rel=0.02
    )


def test_a_swarm_follows_its_seed_and_is_refused_where_it_has_no_room():
    walls, places = arena(), []
    for seed in (1, 1, 2):
        bpy.ops.springworks.add_swarm(count=5, seed=seed)
        places.append([obj.location[:] for obj in pucks()])
        bpy.data.batch_remove(pucks())
    assert places[0] == places[1] != places[2]
    with pytest.raises(RuntimeError, match="has room for 138 pucks"):
        bpy.ops.springworks.add_swarm(count=139)
    walls.rotation_euler.x = 1
    with pytest.raises(RuntimeError, match="not level"):
        bpy.ops.springworks.add_swarm()
