import numpy as np
import pytest
from numpy.testing import assert_allclose
from rigs import hang, lone
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

import physics_core as pc
from physics_core.forces.fields import FieldSet
from physics_core.scene.fields import KINDS, Field

TIMES = np.linspace(0, 1, 13)
EXACT = {"t_eval": TIMES, "rtol": 1e-11, "atol": 1e-12, "method": "DOP853"}
FLOOR = {"position": (0, 0, -50), "shape": pc.Plane()}


def lagging(frequency, ratio):
    """Behind a target that leaves at 1 a second."""
    pace = 2 * np.pi * frequency
    ringing = pace * np.sqrt(1 - ratio**2)
    return TIMES - np.exp(-ratio * pace * TIMES) * np.sin(ringing * TIMES) / ringing


@pytest.mark.parametrize("count", [1, 9])
@pytest.mark.parametrize("shape", [None, pc.Sphere(0.1)])
def test_a_follower_lags_alike_in_place_and_in_turn_whatever_its_inertia(count, shape):
    scene, axis = pc.Scene(), np.array([2, -1, 2]) / 3
    scene.add(pc.Anchor(**FLOOR))
    turn = pc.Track([0, 2], [(1, 0, 0, 0), (np.cos(1), *np.sin(1) * axis)], "linear")
    for n in range(count):
        path = pc.Track([0, 2], [(0, n, 0), (2, n, 0)], "linear")
        follow = {"follow_frequency": 1.5, "follow_damping_ratio": 0.2, "shape": shape}
        body = scene.add(
            pc.Body(mass=7, inertia=(1, 2, 3), position=path, orientation=turn, **follow)
        )
    motion, way = pc.simulate(scene, TIMES), lagging(1.5, 0.2)
    assert_allclose(motion.position(body) - (0, n, 0), np.outer(way, (1, 0, 0)), atol=1e-4)
    turns = Rotation.from_quat(np.roll(motion.orientation(body), -1, axis=1)).as_rotvec()
    assert_allclose(turns, np.outer(way, axis), atol=3e-4)


def test_a_follower_falls_once_its_strength_is_keyed_off():
    strength = pc.Track([0, 0.5], [1, 0], "step")
    scene, body = lone(gravity=(0, 0, -8), follow_frequency=3, follow_strength=strength)
    heights = pc.simulate(scene, TIMES).position(body)[:, 2]
    assert_allclose(heights, -4 * (TIMES - 0.5).clip(0) ** 2, atol=1e-6)


@pytest.mark.parametrize("shape", [None, pc.Sphere(0.1)])
def test_wind_brings_a_body_to_its_own_speed_by_the_bodys_weight(shape):
    scene, body = lone(mass=2, field_weight=0.5, shape=shape)
    sheltered = scene.add(pc.Body(position=(0, 5, 0), field_weight=0))
    scene.add(pc.Anchor(**FLOOR))
    scene.add(Field("wind", axis=(3, 0, 0), strength=6, linear_drag=2))
    motion = pc.simulate(scene, TIMES)
    assert_allclose(motion.velocity(body)[:, 0], 3 * (1 - np.exp(-TIMES / 2)), atol=1e-4)
    assert not motion.velocity(sheltered).any()


def test_a_body_comes_to_rest_on_the_edge_of_an_updraught():
    scene, body = lone(gravity=(0, 0, -10), position=(0, 0, 0.9), linear_damping=8)
    scene.add(Field("wind", source="plane", strength=20, max_distance=1))
    assert_allclose(pc.simulate(scene, [4]).position(body), [(0, 0, 1)], atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_field_pushes_many_points_as_it_pushes_a_body(kind):
    keyed = pc.Track([0, 1], [1, 3], "linear")
    law = {"strength": keyed, "quadratic_drag": 0.3, "inflow": 0.5, "power": 1, "grain": 4}
    field = Field(kind, position=(0, 1, 0), axis=(1, 1, 1), falloff="cone", radial_power=0.2, **law)
    scene, body = lone(position=(1, 0, 2), velocity=(0, 1, 0))
    scene.add(field)
    fields = FieldSet([field])

    def slope(time, state):
        return np.append(state[3:], fields.force(time, state[None, :3], state[None, 3:]))

    path = solve_ivp(slope, (0, 1), (1, 0, 2, 0, 1, 0), t_eval=TIMES, rtol=1e-7, atol=1e-8).y[:3].T
    assert_allclose(pc.simulate(scene, TIMES).position(body), path, atol=1e-5)


def test_a_field_of_no_known_kind_is_refused():
    with pytest.raises(pc.SceneError, match=r'Field "gale": kind must be one of'):
        Field("storm", name="gale")


@pytest.mark.parametrize(("options", "bound"), [({}, 1e-5), ({"steps_per_second": 1000}, 5e-3)])
def test_a_damper_follows_its_curve(options, bound):
    speeds, tensions = (-10, 0, 0.3, 10), (-10, 0, 1.5, 6)
    scene, weight, _ = hang(stiffness=40, damper_curve=list(zip(speeds, tensions, strict=True)))

    def slope(_, state):
        return state[1], 9.81 - 40 * state[0] - np.interp(state[1], speeds, tensions)

    stretch = solve_ivp(slope, (0, 1), (0, 0), **EXACT).y[0]
    heights = pc.simulate(scene, TIMES, **options).position(weight)[:, 2]
    assert_allclose(heights, -1 - stretch, atol=bound)


def test_a_steep_damper_curve_creeps_beside_a_floor():
    scene, weight, _ = hang(damper_curve=[(0, 0), (1, 1e5)])
    weight.shape = pc.Sphere(0.1)
    scene.add(pc.Anchor(**FLOOR))
    assert_allclose(pc.simulate(scene, [0.05]).velocity(weight)[0, 2], -9.81e-5, rtol=1e-2)
