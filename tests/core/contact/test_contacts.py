import itertools

import numpy as np
import pytest
from hollows import grid
from numpy.testing import assert_allclose
from published import rotation
from rigs import NO_GRAVITY
from theory import G

import physics_core as pc

COMPILED_ONLY = pytest.mark.parametrize("each_backend", ["numba"], indirect=True)
CUBE = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
ON_SIDE = (0.5**0.5, 0.5**0.5, 0, 0)
SECOND = np.arange(25) / 24
FLOORS = {
    "plane": pc.Plane,
    "box": lambda: pc.Box((40, 40, 1), offset=(0, 0, -0.5)),
    "mesh": grid,
    "hull": lambda: pc.Hull(CUBE * (40, 40, 1) - (0, 0, 0.5)),
    "cylinder": lambda: pc.Cylinder(30, 1, offset=(0, 0, -0.5)),
}
SOLIDS = {
    "ball": lambda: pc.Sphere(0.5),
    "box": lambda: pc.Box((1, 1, 1)),
    "hull": lambda: pc.Hull(CUBE),
    "capsule": lambda: pc.Capsule(0.5, 1, orientation=ON_SIDE),
    "can": lambda: pc.Cylinder(0.5, 1),
    "wheel": lambda: pc.Cylinder(0.5, 1, orientation=ON_SIDE),
}


def on_floor(shape, floor=None, slope=0.0, friction=0.5, height=0.5, **body):
    """A slope is a tilt of gravity towards +X."""
    scene = pc.Scene((G * np.sin(slope), 0, -G * np.cos(slope)))
    scene.add(pc.Anchor("floor", shape=floor or pc.Plane(), friction=friction))
    body = {"position": (0, 0, height), **body}
    return scene, scene.add(pc.Body("body", shape=shape, friction=friction, **body))


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("solid", SOLIDS)
def test_every_shape_lands_and_rests_on_every_floor(solid, floor):
    scene, body = on_floor(SOLIDS[solid](), FLOORS[floor](), position=(0.3, 0.1, 0.7))
    found = pc.simulate(scene, SECOND[:13]).position(body)
    assert_allclose(found[:, 2], np.maximum(0.7 - G / 2 * SECOND[:13] ** 2, 0.5), atol=1e-4)
    assert_allclose(found[:, :2] - (0.3, 0.1), 0, atol=1e-4)


@pytest.mark.parametrize("height", [0.1, 1.0, 2.37])
@pytest.mark.parametrize("solid", ["ball", "box"])
def test_a_rebound_reaches_the_square_of_the_restitution(solid, height):
    scene, body = on_floor(SOLIDS[solid](), height=0.5 + height, restitution=0.8)
    motion = pc.simulate(scene, [np.sqrt(2 * height / G) * 1.8])
    assert motion.position(body)[0, 2] - 0.5 == pytest.approx(0.64 * height, rel=2e-3)
    assert_allclose(motion.angular_velocity(body), 0, atol=1e-4)


def test_a_blow_travels_down_a_row_of_balls():
    scene = pc.Scene(NO_GRAVITY)
    balls = [
        scene.add(pc.Body(position=(x, 0, 0), shape=pc.Sphere(0.5), restitution=1))
        for x in (-1.3, 1, 2, 3, 4)
    ]
    balls[0].velocity = (3, 0, 0)
    motion = pc.simulate(scene, [1.0])
    assert_allclose([motion.position(b)[0, 0] for b in balls], [0, 1, 2, 3, 5.7], atol=1e-6)


@pytest.mark.parametrize("speed", [0.03, 0.25, 9])
def test_a_glancing_blow_sends_balls_off_at_right_angles(speed):
    scene, surface = pc.Scene(NO_GRAVITY), {"restitution": 1, "friction": 0}
    cue = scene.add(
        pc.Body(
            position=(-0.06 - 0.1 * speed, 0.03, 0),
            velocity=(speed, 0, 0),
            shape=pc.Sphere(0.03),
            **surface,
        )
    )
    ball = scene.add(pc.Body(shape=pc.Sphere(0.03), **surface))
    motion, line = pc.simulate(scene, [0.5]), np.array([np.sqrt(0.75), -0.5, 0])
    assert_allclose(motion.velocity(ball)[0] / speed, line[0] * line, atol=1e-4)
    assert_allclose(motion.velocity(cue)[0] / speed, (1, 0, 0) - line[0] * line, atol=1e-4)


def test_a_box_holds_on_a_slope_below_its_angle_of_friction():
    scene, box = on_floor(SOLIDS["box"](), slope=np.arctan(0.49))
    assert_allclose(pc.simulate(scene, [10]).position(box), [(0, 0, 0.5)], atol=1e-5)


@pytest.mark.parametrize("floor", ["plane", "box", "mesh"])
def test_a_box_slides_with_the_geometric_mean_of_the_frictions(floor):
    turn = (np.cos(0.2), 0, 0, np.sin(0.2))
    scene, box = on_floor(SOLIDS["box"](), FLOORS[floor](), 0.6, friction=0.8, orientation=turn)
    box.friction = 0.2
    expected = G * (np.sin(0.6) - 0.4 * np.cos(0.6)) / 2
    assert_allclose(pc.simulate(scene, [1]).position(box), [(expected, 0, 0.5)], atol=1e-3)


@pytest.mark.parametrize("floor", ["plane", "mesh"])
@pytest.mark.parametrize(("solid", "share"), [("ball", 5 / 7), ("wheel", 2 / 3)])
def test_round_bodies_roll_as_their_inertia_says(solid, share, floor):
    scene, body = on_floor(SOLIDS[solid](), FLOORS[floor](), 0.4)
    expected = share * G * np.sin(0.4) / 2 * 1.5**2
    assert_allclose(pc.simulate(scene, [1.5]).position(body), [(expected, 0, 0.5)], atol=1e-3)


@pytest.mark.parametrize("solid", SOLIDS)
def test_nothing_catches_on_the_inner_edges_of_a_flat_mesh(solid):
    scene, body = on_floor(
        SOLIDS[solid](), grid(8, 8), friction=0, position=(-3.5, -2, 0.5), velocity=(7, 4, 0)
    )
    assert_allclose(pc.simulate(scene, SECOND).velocity(body) - (7, 4, 0), 0, atol=1e-4)


def test_a_box_slides_from_tile_to_tile():
    scene, box = on_floor(
        SOLIDS["box"](), pc.Box((2, 2, 1), offset=(0, 0, -0.5)), friction=0, velocity=(4, 0, 0)
    )
    for x in (2, 4):
        scene.add(pc.Anchor(position=(x, 0, -0.5), shape=pc.Box((2, 2, 1))))
    assert_allclose(pc.simulate(scene, [1]).position(box), [(4, 0, 0.5)], atol=1e-3)


@pytest.mark.parametrize(("offset", "turn"), [(0, 0), (0.03, 0), (0, 0.15)])
def test_ten_stacked_boxes_stand_for_a_minute(offset, turn):
    scene, places = on_floor(pc.Box())[0], [(offset * (-1) ** i, 0, i + 0.5) for i in range(1, 10)]
    boxes = [
        scene.add(pc.Body(position=p, orientation=(1, 0, 0, turn * p[2]), shape=pc.Box()))
        for p in places
    ]
    motion = pc.simulate(scene, [1, 60])
    assert_allclose([motion.position(box) for box in boxes], np.stack([places] * 2, 1), atol=2e-4)


@pytest.mark.parametrize("start", [0.06, 0.13, 0.71])
@pytest.mark.parametrize(
    "wall", [pc.Box((4, 4, 0.002)), grid(4, 4), pc.Cylinder(2, 0.002)], ids=["box", "mesh", "disc"]
)
def test_a_fast_ball_does_not_pass_through_a_thin_wall(wall, start):
    scene, ball = on_floor(
        pc.Sphere(0.05), wall, height=start, velocity=(3, 0, -50), restitution=0.5
    )
    motion = pc.simulate(scene, np.arange(100) / 2000)
    assert motion.position(ball)[:, 2].min() > 0.05 - 1e-5
    assert motion.velocity(ball)[-1, 2] == pytest.approx(25, rel=0.03)


def test_a_ball_that_is_struck_hard_does_not_pass_through_the_wall_behind_it():
    scene, ball = on_floor(pc.Sphere(0.05), pc.Box((4, 4, 0.002)), height=0.1)
    scene.add(pc.Body(mass=5, position=(0, 0, 0.22), velocity=(0, 0, -80), shape=pc.Sphere(0.05)))
    assert pc.simulate(scene, SECOND[:4]).position(ball)[:, 2].min() > 0.045


@pytest.mark.parametrize("solid", ["ball", "box", "can"])
@pytest.mark.parametrize("apart", [0.0, 0.4])
def test_bodies_that_start_overlapping_part_gently(solid, apart, each_backend):
    if each_backend == "numpy" and (solid, apart) != ("box", 0.4):
        pytest.skip("slow, and a single pair takes the same loop on both backends")
    scene = pc.Scene(NO_GRAVITY)
    a, b = (
        scene.add(pc.Body(position=(x, 0, 0), shape=SOLIDS[solid](), restitution=0.9))
        for x in (0, apart)
    )
    motion = pc.simulate(scene, np.arange(61) / 24)
    distance = np.linalg.norm(motion.position(b) - motion.position(a), axis=1)
    assert distance[-1] == pytest.approx(1, abs=0.01)
    assert np.diff(distance).max() * 24 < 1 and motion.energy().max() < 1e-9


def test_contact_does_not_spoil_a_spring(each_backend):
    scene, a = on_floor(pc.Box(), friction=0)
    b = scene.add(pc.Body(position=(3, 0, 0.5), shape=pc.Box(), friction=0))
    link = scene.add(pc.Link(a, b, stiffness=7, rest_length=2.5))
    times = np.arange(0, 60 if each_backend == "numba" else 3, 0.11)
    motion = pc.simulate(scene, times)
    assert_allclose(motion.energy() - G, 7 * 0.5**2 / 2, rtol=2 * 14 / 240**2)  # 2·(h·ω)²
    assert_allclose(motion.length(link), 2.5 + 0.5 * np.cos(14**0.5 * times), atol=2e-3)


def test_a_moving_floor_lifts_and_carries_a_box():
    scene = pc.Scene()
    path = pc.Track([0, 2], [(0, 0, 0), (1, 0, 0.6)], "linear")
    scene.add(pc.Anchor(position=path, shape=pc.Box((6, 6, 1))))
    box = scene.add(pc.Body(position=(0, 0, 1), shape=pc.Box()))
    motion = pc.simulate(scene, [1.0])
    assert_allclose(motion.velocity(box), [(0.5, 0, 0.3)], atol=1e-5)
    assert motion.position(box)[0, 2] == pytest.approx(1.3, abs=1e-4)


def test_a_ball_in_a_bowl_of_triangles_stays_on_it():
    bowl = grid(16, 4, lambda x, y: 0.25 * (x**2 + y**2))
    scene, ball = on_floor(pc.Sphere(0.2), bowl, position=(1.2, 0.3, 0.8))
    motion = pc.simulate(scene, np.arange(49) / 24)
    x, y, z = motion.position(ball).T
    assert (z - 0.25 * (x**2 + y**2) > 0.199).all() and x.min() < -0.7
    assert np.diff(motion.energy()).max() < 1e-3 * motion.energy()[0]


def test_groups_and_ties_choose_what_collides():
    def passes(tie=None, groups=(0,)):
        scene = pc.Scene(NO_GRAVITY)
        a = scene.add(pc.Body(velocity=(4, 0, 0), shape=pc.Sphere(), collision_groups=groups))
        b = scene.add(pc.Body(position=(2, 0, 0), shape=pc.Sphere(), collision_groups=(0, 5)))
        scene.add(pc.Anchor(position=(0, 0, -9), shape=pc.Plane(), collision_groups=range(32)))
        if tie:
            scene.add(tie(a, b))
        return pc.simulate(scene, [0.5]).velocity(a)[0, 0] == pytest.approx(4)

    assert not passes() and not passes(groups=(5, 6)) and passes(groups=(6,))
    assert not passes(pc.Link) and passes(lambda a, b: pc.Link(a, b, collide=False))
    assert passes(lambda a, b: pc.Joint("slider", a, b, axis=(1, 0, 0)))
    assert not passes(lambda a, b: pc.Joint("slider", a, b, axis=(1, 0, 0), collide=True))


def test_a_shape_with_nothing_to_touch_keeps_full_accuracy():
    scene = pc.Scene()
    body = scene.add(pc.Body(position=(0, 0, -1), shape=pc.Box()))
    scene.add(pc.Link(pc.WORLD, body, stiffness=20))
    expected = -1 - G / 20 * (1 - np.cos(20**0.5 * SECOND))
    assert_allclose(pc.simulate(scene, SECOND).position(body)[:, 2], expected, atol=1e-7)


@COMPILED_ONLY
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("floor", ["plane", "mesh"])
def test_a_heap_of_all_shapes_settles_above_the_floor_without_gaining_energy(seed, floor):
    random, scene = np.random.default_rng(seed), pc.Scene()
    scene.add(pc.Anchor(shape=FLOORS[floor]()))
    scene.add(pc.Anchor(shape=pc.Walls([(-2, -2), (2, -2), (2, 2), (-2, 2)])))
    kinds = [*SOLIDS.values(), lambda: pc.Hull(random.normal(size=(30, 3)) * 0.25)]
    bodies = [
        scene.add(
            pc.Body(
                position=(*random.uniform(-0.9, 0.9, 2), 1.2 + 2.1 * i),
                orientation=random.normal(size=4),
                shape=kinds[i % len(kinds)](),
                angular_damping=0.5,
            )
        )
        for i in range(21)
    ]
    motion = pc.simulate(scene, np.arange(0, 10, 0.25))
    energy, places = motion.energy(), np.array([motion.position(body) for body in bodies])
    assert np.diff(energy).max() < 1e-3 * energy[0] and abs(energy[-1] - energy[-5]) < 1
    assert places[..., 2].min() > 0.1 and np.abs(places[..., :2]).max() < 1.9
    for body in bodies[1::7]:
        corners = rotation(motion.orientation(body)[-1]).apply(CUBE) + motion.position(body)[-1]
        assert corners[:, 2].min() > -1e-3


def test_a_light_box_carries_one_ten_thousand_times_as_heavy():
    scene = on_floor(pc.Box())[0]
    top = scene.add(pc.Body(mass=1e4, position=(0.1, 0, 1.6), shape=pc.Box()))
    assert_allclose(pc.simulate(scene, [5]).position(top), [(0.1, 0, 1.5)], atol=1e-4)


@COMPILED_ONLY
@pytest.mark.parametrize("load", [1, 1000])
def test_a_jointed_chain_whips_onto_the_floor_and_holds_together(load):
    scene, ends = pc.Scene(), [pc.WORLD]
    scene.add(pc.Anchor(shape=pc.Plane()))
    scene.add(pc.Anchor(position=(1, 0, 0), shape=pc.Sphere()))
    for i in range(30):
        rod = pc.Capsule(0.03, 0.14, orientation=(1, 0, 1, 0))
        ends.append(
            scene.add(
                pc.Body(mass=load if i == 29 else 1, position=(0.2 * i + 0.1, 0.01, 1.5), shape=rod)
            )
        )
        scene.add(pc.Joint("ball", *ends[-2:], point=(0.2 * i, 0.01, 1.5)))
    motion = pc.simulate(scene, np.arange(49) / 24)
    places, energy = np.array([motion.position(rod) for rod in ends[1:]]), motion.energy()
    assert np.linalg.norm(np.diff(places, axis=0), axis=2).max() < 0.2001
    assert places[..., 2].min() > 0.029 and np.diff(energy).max() < 1e-3 * energy[0]


def test_the_motion_does_not_depend_on_the_times_asked_for():
    scene, box = on_floor(pc.Box(), height=1, angular_velocity=(3, 5, 1), restitution=0.3)
    often, once = (pc.simulate(scene, t).position(box)[-1] for t in (np.linspace(0, 1, 37), [1]))
    assert (often == once).all()


def test_a_box_settles_onto_the_floor_against_its_spring():
    scene, box = on_floor(pc.Box(), height=1, friction=0)
    scene.add(pc.Link(pc.WORLD, box, point_a=(2, 0, 0.5), stiffness=20, rest_length=1))
    scene.settle = True
    assert_allclose(pc.simulate(scene, [0, 0.5]).position(box), [(1, 0, 0.5)] * 2, atol=1e-4)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pc.Sphere(0), "radius"),
        (lambda: pc.Box((1, -1, 1)), "size"),
        (lambda: pc.Hull([(0, 0, 0)] * 3), "points"),
        (lambda: pc.Mesh(CUBE, [(0, 1, 8)]), "triangles"),
        (lambda: pc.Walls([(0, 0), (1, 0)]), "outlines"),
        (lambda: pc.Body("b", shape=pc.Plane()), '"b": shape'),
        (lambda: pc.Body("b", shape="box"), '"b": shape'),
        (lambda: pc.Body("b", restitution=1.5), '"b": restitution'),
        (lambda: pc.Anchor("a", friction=-1), '"a": friction'),
        (lambda: pc.Body("b", shape=pc.Box(), collision_groups=(32,)), "collision_groups"),
        (lambda: pc.Thrust(pc.Body("b"), steering=pc.Steering()), "round shape"),
    ],
)
def test_bad_shapes_are_refused(make, message):
    with pytest.raises(pc.SceneError, match=message):
        make()


@COMPILED_ONLY
def test_many_stacks_stand_as_well_as_one():
    scene = pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane()))
    places = np.array([(3 * x, 3 * y, z + 0.5) for x, y, z in np.ndindex(6, 5, 10)])
    boxes = [scene.add(pc.Body(position=place, shape=pc.Box())) for place in places]
    motion = pc.simulate(scene, [10])
    assert_allclose([motion.position(box)[0] for box in boxes], places, atol=2e-4)
