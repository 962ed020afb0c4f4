import bpy
import numpy as np
import published
import pytest
from numpy.testing import assert_allclose
from scipy.special import ellipj
from stage import (
    assign,
    cube,
    empty,
    hang,
    join,
    key,
    matrices,
    path_of,
    problems,
    seconds,
    select,
    session,
)
from theory import G, drop, two_points

FRAMES = np.arange(1, 242)
TIMES = seconds(FRAMES)
KINDS = [
    item.identifier
    for item in bpy.ops.springworks.add_link.get_rna_type().properties["kind"].enum_items
]


@pytest.mark.parametrize(("kind", "k", "c"), [("LINEAR", 20, 0), ("KELVIN_VOIGT", 7, 2)])
def test_a_weight_follows_the_closed_form(each_backend, kind, k, c):
    _, weight, link = hang(kind, stiffness=k, damping=2, cubic_stiffness=99)
    expected = drop(TIMES, k, c)
    assert_allclose(path_of(weight, FRAMES)[:, 2], -3 - expected, rtol=0, atol=1e-4 * G / k)
    assert session().cache.backend == each_backend
    assert link.springworks.link.length == pytest.approx(3 + expected[-1], abs=1e-5)
    assert link.springworks.link.tension == pytest.approx(k * expected[-1], abs=1e-2)


def test_a_body_with_no_link_falls_freely(each_backend):
    assert_allclose(
        path_of(cube("Stone", role="DYNAMIC"), FRAMES)[:, 2], -G / 2 * TIMES**2, rtol=3e-7
    )


@pytest.mark.parametrize(("kind", "k", "c"), [("SPRING_3D", 100, 0), ("DAMPER", 0, 5)])
@pytest.mark.once
def test_two_free_bodies_match_scipy(each_backend, scene, kind, k, c):
    scene.use_gravity = False
    places, speeds = [(0, 0, 0), (2, 0, 0)], [(0, 1, 0), (1, -0.5, 0.5)]
    a = cube("A", places[0], role="DYNAMIC", velocity=speeds[0])
    b = cube("B", places[1], role="DYNAMIC", velocity=speeds[1], mass=2)
    join(a, b, kind, stiffness=100, damping=5)
    expected = two_points(TIMES, (1, 2), places, speeds, lambda x, v: k * (x - 2) + c * v)
    assert_allclose(path_of(b, FRAMES), expected[:, 1], rtol=0, atol=5e-6)


@pytest.mark.once
def test_a_cubic_spring_has_its_period(each_backend, scene):
    scene.use_gravity = False
    _, weight, _ = hang("CUBIC", cubic_stiffness=20, rest_length=2.5)
    expected = -2.5 - 0.5 * ellipj(np.sqrt(20) * 0.5 * TIMES, 0.5)[1]
    assert_allclose(path_of(weight, FRAMES)[:, 2], expected, rtol=0, atol=1e-4 * 0.5)


@pytest.mark.parametrize("name", ["adams_spring_pendulum", "adams_offset_spring_3d"])
@pytest.mark.once
def test_published_springs(each_backend, scene, name):
    case = published.load(name)
    body, law = case["bodies"][0], case["links"][0]
    scene.gravity = case["gravity"]
    bar = cube("Bar", body["pos"], use_inertia=True, inertia=body["inertia"])
    link = join(empty("Hook", law["point_a"]), bar, "CUSTOM", rest_length=law["rest"])
    assign(
        link.springworks.link, stiffness=law["k"], quadratic_stiffness=law["k2"], damping=law["c"]
    )
    link.springworks.link.point_b = np.subtract(law["point_b"], body["pos"])
    found = path_of(bar, 1 + 24 * np.array(case["reference"]["times"]))
    assert_allclose(found, case["reference"]["series"][0]["values"], rtol=0, atol=1e-4)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "TORSION"])
@pytest.mark.parametrize(("mass", "length"), [(1, 3), (1200, 0.4), (0.002, 40)])
@pytest.mark.once
def test_a_new_link_moves_visibly_and_does_not_collapse(kind, mass, length):
    weight = cube("Weight", (0, 0, -length), mass=mass)
    link = join(empty("Hook"), weight, kind)
    assert (link.springworks.link.object_a.name, link.springworks.link.kind) == ("Hook", kind)
    deepest = -path_of(weight, range(1, 49))[:, 2].min() - length
    assert min(0.05 * length, 0.5) < deepest < 0.7 * length


def roles(*objects):
    return [obj.springworks.body.role for obj in objects]


def test_roles_on_adding_a_link():
    hook, first, second, mover, driven, loose = (
        cube(name, (i, 0, 0)) for i, name in enumerate("abcdef")
    )
    join(hook, first)
    assert roles(hook, first) == ["ANCHOR", "DYNAMIC"]
    join(second, first)
    assert roles(second, first) == ["DYNAMIC", "DYNAMIC"]
    key(mover, "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    join(loose, mover)
    assert roles(loose, mover) == ["DYNAMIC", "ANCHOR"]
    driven.driver_add("location", 0).driver.expression = "frame"
    join(first, driven)
    assert roles(first, driven) == ["DYNAMIC", "ANCHOR"]
    select(first, hook)
    bpy.ops.springworks.add_link(role_a="DYNAMIC", role_b="ANCHOR")
    assert roles(hook, first) == ["DYNAMIC", "ANCHOR"]


@pytest.mark.parametrize("count", [0, 1, 3])
def test_adding_needs_exactly_two_objects(scene, count):
    select(*[cube(f"Box {i}", (i, 0, 0)) for i in range(3)][:count])
    with pytest.raises(RuntimeError, match=f"two objects, but {count}"):
        bpy.ops.springworks.add_link(kind="LINEAR")
    assert len(scene.objects) == 3


def test_a_copied_link_acts_like_the_first(scene):
    _, weight, link = hang("SPRING_3D", stiffness=10)
    scene.frame_set(9)
    scene.collection.objects.link(link.copy())
    assert_allclose(path_of(weight, FRAMES[:30])[:, 2], -3 - drop(TIMES[:30], 20), atol=1e-5)


def test_switching_off_shows_the_start_pose(scene):
    _, weight, _ = hang()
    scene.frame_set(12)
    scene.springworks.enabled = False
    assert path_of(weight, [12, 30]).tolist() == [[0, 0, -3]] * 2


def line_ends(link):
    shown = link.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])
    return points.reshape(2, -1, 3).mean(axis=1) if len(points) > 2 else None


def test_the_line_runs_between_the_attachment_points():
    hook, weight, link = hang(point_b=(0.5, 0.5, 0.5), display="LINE")
    hook.location.x = 1
    corner = matrices(weight, [20])[0] @ (0.5, 0.5, 0.5, 1)
    assert_allclose(line_ends(link), [(1, 0, 0), corner[:3]], atol=1e-5)
    link.springworks.link.display = "NONE"
    assert not problems()
    assert line_ends(link) is None
