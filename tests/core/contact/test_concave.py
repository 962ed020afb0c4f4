"""Bodies that collide as their meshes, or as several shapes."""

import numpy as np
import pytest
from hollows import cup, ring
from numpy.testing import assert_allclose
from rigs import NO_GRAVITY
from scipy.spatial.transform import Rotation

import physics_core as pc

SHEET = [(-3, -3, 0), (3, -3, 0), (3, 3, 0), (-3, 3, 0)], [(0, 1, 2), (0, 2, 3)]
FLOORS = {
    "plane": pc.Plane(),
    "box": pc.Box((4, 4, 1), offset=(0, 0, -0.5)),
    "cylinder": pc.Cylinder(2, 1, offset=(0, 0, -0.5)),
    "mesh": pc.Mesh(*SHEET),
}
ABOUT_X, ABOUT_Y = (1, 1, 0, 0), (1, 0, 1, 0)


def test_six_interlocked_rings_hang_at_their_true_length():
    scene, shape, pitch = pc.Scene(), pc.Mesh(*ring(0.1, 0.025)), 2 * (0.1 - 0.025)
    scene.add(pc.Anchor(shape=shape, orientation=ABOUT_Y))
    for n in range(1, 6):
        place = {"position": (0, 0, -0.97 * n * pitch), "orientation": (ABOUT_Y, ABOUT_X)[n % 2]}
        last = scene.add(pc.Body(shape=shape, velocity=(0.03 * n, 0.01 * n, 0), **place))
    motion = pc.simulate(scene, [0.15, 0.25])
    assert_allclose(np.linalg.norm(motion.position(last), axis=1), 5 * pitch, rtol=0.005)


def test_a_ring_does_not_slip_through_another_where_it_slides_over_a_corner():
    scene, shape, pitch = pc.Scene(), pc.Mesh(*ring(0.1, 0.025, 12, 6)), 2 * (0.1 - 0.025)
    scene.add(pc.Anchor(shape=shape, orientation=ABOUT_X))
    rings = [
        pc.Body(
            position=(0.97 * n * pitch, 0, 0),
            orientation=(1, n % 2 == 0, 0, 0),
            velocity=(0.03 * n, 0.01 * n, 0),
            shape=shape,
        )
        for n in range(1, 6)
    ]
    for body in rings:
        scene.add(body)
    assert np.linalg.norm(pc.simulate(scene, [0.25]).position(rings[0])) < pitch


def test_a_mesh_that_is_turned_anyhow_carries_a_ball():
    for turn in Rotation.from_rotvec(np.random.default_rng(0).normal(size=(8, 3))):
        up = turn.apply((0, 0, 1))
        scene = pc.Scene(-9.81 * up)
        scene.add(pc.Anchor(shape=FLOORS["mesh"], orientation=np.roll(turn.as_quat(), 1)))
        ball = scene.add(pc.Body(position=0.5 * up, shape=pc.Sphere(0.5)))
        assert_allclose(pc.simulate(scene, [0.02]).position(ball)[0], 0.5 * up, atol=1e-4)


@pytest.mark.parametrize(("floor", "wall"), [*zip(FLOORS, [0, 0.02] * 2, strict=True)])
def test_a_cup_lands_and_carries_a_ball_and_a_die(floor, wall):
    scene = pc.Scene()
    scene.add(pc.Anchor(shape=FLOORS[floor]))
    things = {
        (0, 0, 0.17): pc.Mesh(*cup(0.2, 0.3, wall)),
        (0.05, 0, 0.15): pc.Sphere(0.05),
        (-0.07, 0, 0.2): pc.Box((0.06, 0.06, 0.06)),
    }
    bodies = [scene.add(pc.Body(position=p, shape=shape)) for p, shape in things.items()]
    motion = pc.simulate(scene, [0.3])
    heights = [motion.position(body)[0, 2] for body in bodies]
    assert_allclose(heights, [0.15, wall + 0.05, wall + 0.03], atol=1e-4)


def test_a_ball_stays_in_a_cup_that_tumbles_end_over_end():
    """The cup turns about a point near its mouth, so the ball is flung to its base."""
    scene = pc.Scene(NO_GRAVITY)
    shape = pc.Mesh(*cup(0.1, 0.3), offset=(0, 0, -0.15))
    holder = scene.add(pc.Body(mass=50, angular_velocity=(8, 0, 0), shape=shape))
    ball = scene.add(pc.Body(mass=0.1, position=(0, 0, -0.2), shape=pc.Sphere(0.03)))
    motion = pc.simulate(scene, np.linspace(0, 0.8, 17))
    turn = Rotation.from_quat(np.roll(motion.orientation(holder), -1, axis=1))
    x, y, z = turn.inv().apply(motion.position(ball) - motion.position(holder)).T
    assert np.hypot(x, y).max() < 0.071 and -0.271 < z.min() <= z.max() < -0.15


@pytest.mark.parametrize("bar", ["capsule", "cylinder", "box"])
def test_a_hook_of_parts_holds_a_ring(bar):
    across = {
        "capsule": pc.Capsule(0.02, 0.2, orientation=ABOUT_Y),
        "cylinder": pc.Cylinder(0.02, 0.2, orientation=ABOUT_Y),
        "box": pc.Box((0.2, 0.002, 0.04)),
    }[bar]
    ends = [pc.Capsule(0.02, 0.1, offset=(x, 0, 0.05)) for x in (-0.1, 0.1)]
    scene = pc.Scene()
    scene.add(pc.Anchor(shape=pc.Compound([across, *ends], offset=(0, 0, 1))))
    shape = pc.Mesh(*ring(0.1, 0.02, 48))
    hoop = scene.add(pc.Body(position=(0, 0, 0.99), orientation=ABOUT_Y, shape=shape))
    place = pc.simulate(scene, [0.25]).position(hoop)[0]
    facet = 0.08 * 2 * np.pi / 48  # it may come to rest on either side of a corner
    assert place[2] == pytest.approx(0.94, abs=3e-4) and np.hypot(*place[:2]) < facet / 2


def test_a_table_of_parts_stands_on_its_legs_over_a_ball():
    legs = [pc.Box((0.1, 0.1, 1), offset=(x, y, -0.5)) for x in (-1, 1) for y in (-1, 1)]
    scene = pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane()))
    table = scene.add(
        pc.Body(position=(0, 0, 1.1), shape=pc.Compound([pc.Box((2.1, 2.1, 0.1)), *legs]))
    )
    ball = scene.add(pc.Body(position=(0, 0, 0.4), shape=pc.Sphere(0.4)))
    motion = pc.simulate(scene, [0.3])
    assert_allclose(
        [motion.position(table)[0], motion.position(ball)[0]], [(0, 0, 1), (0, 0, 0.4)], atol=1e-4
    )


@pytest.mark.parametrize(
    ("shape", "moment"),
    [
        (pc.Mesh(*ring(1, 0.25, 200, 40)), 1 + 0.75 * 0.25**2),
        (pc.Compound([pc.Sphere(0.5, offset=(x, 0, 0)) for x in (-1, 1)]), 1 + 0.4 * 0.5**2),
        (pc.Mesh(*SHEET), 6**2 / 6),
    ],
    ids=["torus", "dumbbell", "sheet"],
)
def test_the_inertia_is_that_of_the_shape(shape, moment):
    scene = pc.Scene(NO_GRAVITY)
    body = scene.add(pc.Body(shape=shape, angular_momentum=(0, 0, 1)))
    spin = pc.simulate(scene, [0]).angular_velocity(body)[0, 2]
    assert 1 / spin == pytest.approx(moment, rel=1e-3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pc.Compound([]), "shapes"),
        (lambda: pc.Compound([pc.Plane()]), "no Plane"),
        (lambda: pc.Compound([pc.Sphere()] * 1001), "limit is 1,000"),
        (lambda: pc.Mesh([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(0, 1, 2)]), "area"),
    ],
)
def test_bad_hollow_shapes_are_refused(make, message):
    with pytest.raises(pc.SceneError, match=message):
        make()
