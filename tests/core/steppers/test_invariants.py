"""Properties that hold for any rig, tried on seeded random ones."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from published import rotation
from scipy.spatial.transform import Rotation

import physics_core as pc

TIMES = np.arange(25) / 24
seeds, counts = st.integers(0, 2**32 - 1), st.sampled_from([2, 3, 10])


def tangle(seed, count, damping=0.0, gravity=(0, 0, 0), turn=None, shift=(0, 0, 0)):
    """A ring of lopsided bodies on off-centre nonlinear links."""
    random, turn = np.random.default_rng(seed), turn or Rotation.identity()
    scene = pc.Scene(gravity=turn.apply(gravity))
    bodies = []
    for i in range(count):
        attitude = (turn * Rotation.from_rotvec(random.normal(size=3))).as_quat()
        body = pc.Body(
            f"body {i}",
            mass=random.uniform(0.5, 3),
            inertia=random.uniform(0.2, 0.4, 3),
            position=turn.apply(random.normal(size=3) * 0.3 + (3 * i, i % 2, 0)) + shift,
            orientation=np.roll(attitude, 1),
            velocity=turn.apply(random.normal(size=3)),
            angular_velocity=turn.apply(random.normal(size=3)),
        )
        bodies.append(scene.add(body))
    for a, b in zip(bodies, bodies[1:] + bodies[:1], strict=True):
        terms = ("stiffness", "quadratic_stiffness", "cubic_stiffness")
        law = dict(zip(terms, random.uniform(0, 20, 3), strict=True))
        points = {"point_a": random.normal(size=3) * 0.2, "point_b": random.normal(size=3) * 0.2}
        scene.add(pc.Link(a, b, damping=damping, **law, **points))
    return scene, bodies


@given(seeds, counts)
def test_energy_is_kept_without_damping(seed, count):
    energy = pc.simulate(tangle(seed, count, gravity=(0, 0, -9.81))[0], TIMES).energy()
    assert_allclose(energy, energy[0], rtol=0, atol=1e-5)


@given(seeds, counts)
def test_dampers_lose_energy_and_keep_both_momenta(seed, count):
    scene, bodies = tangle(seed, count, damping=1.5)
    motion = pc.simulate(scene, TIMES)
    linear = angular = 0
    for body in bodies:
        turn, momentum = rotation(motion.orientation(body)), body.mass * motion.velocity(body)
        own = turn.apply(turn.inv().apply(motion.angular_velocity(body)) * body.inertia)
        linear, angular = (
            linear + momentum,
            angular + own + np.cross(motion.position(body), momentum),
        )
    assert_allclose(linear - linear[0], 0, atol=1e-12)
    assert_allclose(angular - angular[0], 0, atol=1e-6)
    assert (np.diff(motion.energy()) < 0).all()


@given(seeds, counts, st.tuples(*[st.floats(-3, 3)] * 3), st.tuples(*[st.floats(-500, 500)] * 3))
def test_moving_and_turning_the_scene_moves_and_turns_the_result(seed, count, angles, shift):
    turn, options = Rotation.from_rotvec(angles), {"damping": 0.5, "gravity": (0, 0, -9.81)}
    here, bodies = tangle(seed, count, **options)
    there, twins = tangle(seed, count, turn=turn, shift=shift, **options)
    expected = turn.apply(pc.simulate(here, TIMES).position(bodies[0])) + shift
    assert_allclose(pc.simulate(there, TIMES).position(twins[0]), expected, rtol=0, atol=1e-8)
