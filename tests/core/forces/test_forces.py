import numpy as np
import pytest
from numpy.testing import assert_allclose
from rigs import NO_GRAVITY, lone
from theory import TEN_SECONDS, solve

import physics_core as pc

TIMES = TEN_SECONDS[:97]


def test_body_damping_decays_speed_and_spin_whatever_the_mass():
    scene, body = lone(
        mass=3,
        velocity=(2, 0, 0),
        angular_velocity=(0, 0, 4),
        linear_damping=0.5,
        angular_damping=2,
    )
    motion = pc.simulate(scene, TIMES)
    assert_allclose(motion.velocity(body)[:, 0], 2 * np.exp(-0.5 * TIMES), atol=1e-7)
    assert_allclose(motion.angular_velocity(body)[:, 2], 4 * np.exp(-2 * TIMES), atol=1e-7)


def test_a_throw_through_thick_air_lands_where_it_should():
    scene, body = lone(gravity=(0, 0, -10), position=(0, 0, 5), velocity=(10, 0, 5), drag=2.5)
    scene.air_density = 2
    assert_allclose(pc.simulate(scene, [3.867709]).position(body), [(0.594501, 0, 0)], atol=1e-6)


def test_wind_carries_a_body_along():
    scene, body = lone(mass=2, drag=1)
    scene.wind = (0, 3, 0)
    speed = pc.simulate(scene, TIMES).velocity(body)[:, 1]
    assert_allclose(speed, 3 - 3 / (1 + 1.5 * TIMES), atol=1e-7)


def test_loads_and_thrust_add_up():
    scene, body = lone(mass=2, inertia=(1, 1, 4))
    scene.add(pc.Load(body, force=(1, 0, 0), torque=(0, 0, 2)))
    scene.add(pc.Thrust(body, size=10, direction=(3, 4, 0)))
    motion = pc.simulate(scene, TIMES)
    assert_allclose(motion.velocity(body), np.outer(TIMES, (3.5, 4, 0)), atol=1e-10)
    assert_allclose(motion.angular_velocity(body)[:, 2], TIMES / 2, atol=1e-10)


def test_a_sampled_sine_load_drives_the_closed_form():
    knots = np.linspace(0, 4, 401)
    scene, body = lone()
    scene.add(pc.Load(body, force=pc.Track(knots, np.outer(np.sin(3 * knots), (1, 0, 0)))))
    found = pc.simulate(scene, TIMES).position(body)[:, 0]
    assert_allclose(found, TIMES / 3 - np.sin(3 * TIMES) / 9, atol=1e-7)


def test_thrust_in_body_axes_turns_with_the_body():
    scene, body = lone(angular_velocity=(0, 0, 2))
    scene.add(pc.Thrust(body, size=2, body_axes=True))
    expected = np.stack([np.sin(2 * TIMES), 1 - np.cos(2 * TIMES), 0 * TIMES], axis=1)
    assert_allclose(pc.simulate(scene, TIMES).velocity(body), expected, atol=1e-6)


def stars(masses, positions, velocities=None, **world):
    scene = pc.Scene(gravity=NO_GRAVITY, **{"attraction": 1, **world})
    velocities = np.zeros_like(positions) if velocities is None else velocities
    rows = enumerate(zip(masses, positions, velocities, strict=True))
    return scene, [
        scene.add(pc.Body(f"star {i}", mass=m, position=x, velocity=v)) for i, (m, x, v) in rows
    ]


@pytest.mark.parametrize(("size", "g", "mass"), [(1, 1, 1), (1.5e11, 6.674e-11, 2e30)])
def test_an_eccentric_orbit_closes_after_keplers_period(size, g, mass):
    speed = np.sqrt(g * mass / size * 0.01 / 1.99)
    scene, (_, comet) = stars(
        [mass, mass * 1e-15],
        [(0, 0, 0), (1.99 * size, 0, 0)],
        [(0, 0, 0), (0, speed, 0)],
        attraction=g,
    )
    end = pc.simulate(scene, [2 * np.pi * np.sqrt(size**3 / (g * mass))]).position(comet)
    assert_allclose(end / size, [(1.99, 0, 0)], atol=1e-5)


def test_a_softened_cluster_matches_scipy():
    random = np.random.default_rng(3)
    masses, positions = random.uniform(0.1, 0.3, 12), random.normal(size=(12, 3))

    def rates(_, y):
        x, v = y.reshape(2, 12, 3)
        gaps = x[None] - x[:, None]
        weights = masses / ((gaps**2).sum(axis=2) + 0.2**2) ** 1.5
        return np.append(v, (weights[..., None] * gaps).sum(axis=1))

    expected = solve(rates, np.append(positions, 0 * positions), TIMES[:49])
    scene, bodies = stars(masses, positions, softening=0.2)
    motion = pc.simulate(scene, TIMES[:49])
    assert_allclose(motion.position(bodies[0]), expected[:, :3], atol=1e-6)
    assert np.ptp(motion.energy()) < 1e-7


def test_a_body_may_opt_out_of_attraction():
    scene, bodies = stars([1, 1, 50], [(-5, 0, 0), (5, 0, 0), (0, 1, 0)])
    bodies[2].attracts = False
    motion = pc.simulate(scene, [1])
    assert motion.position(bodies[2]).tolist() == [[0, 1, 0]]
    assert_allclose(motion.velocity(bodies[0]), [(0.01, 0, 0)], atol=1e-4)


def test_a_head_on_meeting_passes_through_when_softened_and_is_named_when_not():
    scene, bodies = stars([1, 1], [(-0.5, 0, 0), (0.5, 0, 0)], softening=1e-3)
    motion = pc.simulate(scene, TIMES[:49])
    assert np.ptp(motion.energy()) < 1e-4
    assert motion.position(bodies[0])[:, 0].max() == pytest.approx(0.5, abs=1e-3)
    scene.softening = 0
    with pytest.raises(pc.SimulationError, match=r"star.*t = 0\.78539.*softening"):
        pc.simulate(scene, TIMES)


def test_bodies_at_one_spot_feel_no_pull():
    scene, bodies = stars([1, 1], [(1, 2, 3), (1, 2, 3)])
    assert pc.simulate(scene, [1]).position(bodies[0]).tolist() == [[1, 2, 3]]


@pytest.mark.parametrize(("tolerance", "within"), [(None, 1e-3), (1e-10, 1e-6)])
def test_arenstorfs_orbit_closes_after_its_close_pass_of_the_moon(tolerance, within):
    moon, period = 0.012277471, 17.0652165601579625
    places = [(-moon, 0, 0), (1 - moon, 0, 0), (0.994, 0, 0)]
    speeds = [(0, -moon, 0), (0, 1 - moon, 0), (0, 0.994 - 2.00158510637908252, 0)]
    scene, bodies = stars([1 - moon, moon, 1e-20], places, speeds)
    end = pc.simulate(scene, [period], tolerance=tolerance).position(bodies[2])
    assert_allclose(end, [(0.994 * np.cos(period), 0.994 * np.sin(period), 0)], atol=within)
