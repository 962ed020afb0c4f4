import pytest
from machines import TIMES, both_steppers, turned, wheel
from numpy.testing import assert_allclose
from rigs import NO_GRAVITY
from theory import G

import physics_core as pc


@both_steppers(1e-7, 1e-9)
def test_a_torque_sees_the_inertia_of_a_whole_gear_train(options, within):
    scene = pc.Scene(NO_GRAVITY)
    gears = [wheel(scene, inertia, (n, 0, 0)) for n, inertia in enumerate((0.1, 2.0, 30.0))]
    scene.add(pc.Coupling(gears[0][1], gears[1][1], ratio=-1 / 3))
    scene.add(pc.Coupling(gears[2][1], gears[1][1], ratio=-4))
    scene.add(pc.Load(gears[0][0], torque=(0, 0, 20)))
    motion, inertia = pc.simulate(scene, TIMES, **options), 0.1 + 2 / 9 + 30 / 144
    late = TIMES + 1 / 240 * bool(options)  # a fixed step has the speed of its end
    assert_allclose(turned(motion, gears[2][0]), 10 * TIMES * late / inertia / 12, atol=within)


@both_steppers(1e-6, 1e-6)
def test_gears_keep_their_ratio_over_many_quick_turns(options, within):
    scene = pc.Scene(NO_GRAVITY)
    (_, a), (gear, b) = wheel(scene, spin=900), wheel(scene, position=(1, 0, 0), spin=-9)
    scene.add(pc.Coupling(a, b, ratio=-0.01))
    times = TIMES / 20
    assert_allclose(turned(pc.simulate(scene, times, **options), gear), -9 * times, atol=within)


def test_a_rack_falls_as_its_pinion_lets_it():
    scene = pc.Scene()
    pinion, hinge = wheel(scene, 0.02)
    rack = scene.add(pc.Body("rack", mass=3, position=(1, 0, 0)))
    scene.add(pc.Coupling(hinge, scene.add(pc.Joint("slider", pc.WORLD, rack)), ratio=0.05))
    motion, drop = pc.simulate(scene, TIMES), -0.5 * G * 3 / (3 + 0.02 / 0.05**2) * TIMES**2
    assert_allclose(motion.position(rack)[:, 2], drop, atol=1e-7)
    assert_allclose(turned(motion, pinion), drop / 0.05, atol=1e-6)


@both_steppers(1e-6, 1e-2)
@pytest.mark.parametrize("kind", ["hinge", "dial"])
def test_a_planetary_set_turns_as_willis_says(kind, options, within):
    """The ring stands still: sun 20 teeth, planets 20, ring 60."""
    scene = pc.Scene(NO_GRAVITY)
    carrier, in_ring = wheel(scene, 0.5)
    sun, _ = wheel(scene, 0.1)
    on_carrier = scene.add(pc.Joint(kind, carrier, sun))
    for x in (-0.4, 0.4):
        pin = wheel(scene, 0.03, (x, 0, 0), on=carrier)[1]
        scene.add(pc.Coupling(on_carrier, pin, ratio=-1))
        scene.add(pc.Coupling(in_ring, pin, ratio=-3))
    scene.add(pc.Load(sun, torque=(0, 0, 2)))
    inertia = 0.1 + (0.5 + 2 * 0.4**2) / 16 + 2 * 0.03 / 4
    motion = pc.simulate(scene, TIMES, **options)
    assert_allclose(turned(motion, sun), TIMES**2 / inertia, atol=2 * within)
    assert_allclose(turned(motion, carrier), turned(motion, sun) / 4, atol=1e-6)


@both_steppers(1e-6, 1e-6)
def test_a_dial_counts_turns_and_holds_nothing(options, within):
    scene = pc.Scene()
    body, loose = (scene.add(pc.Body(angular_velocity=(0, 0, 40))) for _ in range(2))
    dial = scene.add(pc.Joint("dial", pc.WORLD, body))
    motion = pc.simulate(scene, TIMES, **options)
    assert_allclose(motion.travel(dial), 40 * TIMES, atol=20 * within)
    assert_allclose(motion.position(body), motion.position(loose), atol=within)


def test_a_differential_shares_its_torque_between_unequal_wheels():
    scene = pc.Scene(NO_GRAVITY)
    cage, _ = wheel(scene, 0.5)
    (left, a), (right, b) = (wheel(scene, i, (0, 0, z), on=cage) for i, z in ((1, 1), (3, -1)))
    scene.add(pc.Coupling(a, b, ratio=-1))
    scene.add(pc.Load(cage, torque=(0, 0, 7)))
    motion = pc.simulate(scene, TIMES)
    for body, acceleration in ((cage, 2), (left, 3), (right, 1)):
        assert_allclose(turned(motion, body), 0.5 * acceleration * TIMES**2, atol=1e-7)


def ring_of_gears(closing_ratio):
    scene = pc.Scene(NO_GRAVITY)
    gears = [wheel(scene, position=(n, 0, 0), spin=spin) for n, spin in enumerate((9, -3, 3))]
    for n, ratio in enumerate((-1 / 3, -1, closing_ratio)):
        scene.add(pc.Coupling(gears[n][1], gears[(n + 1) % 3][1], ratio=ratio, name=f"mesh {n}"))
    return scene, gears[0][0]


def test_a_ring_of_gears_turns_if_its_ratios_agree_to_single_precision():
    scene, first = ring_of_gears(3 * (1 + 1e-7))
    assert_allclose(turned(pc.simulate(scene, TIMES), first), 9 * TIMES, atol=1e-6)


def test_a_coupling_that_locks_its_train_is_named():
    with pytest.raises(pc.SceneError, match=r'"mesh 2" locks its train.*ratio of 3, not -3'):
        pc.simulate(ring_of_gears(-3)[0], TIMES)
    scene = pc.Scene()
    body, bearing = wheel(scene)
    other = scene.add(pc.Joint("hinge", pc.WORLD, body, point=(0, 0, 1)))
    belt = scene.add(pc.Coupling(bearing, other, ratio=2, name="belt"))
    with pytest.raises(pc.SceneError, match='"belt" locks its train'):
        pc.simulate(scene, [0])
    belt.ratio = 1
    assert_allclose(pc.simulate(scene, [0.1]).position(body), 0, atol=1e-9)


def test_bad_couplings_are_refused():
    scene = pc.Scene()
    (body, a), b = wheel(scene), wheel(pc.Scene(), name="stray")[1]
    for joints, ratio, message in (
        ((a, b), 0, '"gear": a ratio of 0.*remove'),
        ((a, a), 1, "two different joints"),
        ((a, body), 1, "joint_b must be a Joint"),
        ((a, pc.Joint("ball", pc.WORLD, body)), 1, "no single travel"),
    ):
        with pytest.raises(pc.SceneError, match=message):
            pc.Coupling(*joints, ratio=ratio, name="gear")
    scene.add(b.b)
    scene.add(pc.Coupling(a, b))
    with pytest.raises(pc.SceneError, match='"stray" was not added'):
        pc.simulate(scene, [0])
