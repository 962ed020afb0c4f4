"""Tiny inertias, great ratios of mass, and rows that nearly repeat one another."""

import numpy as np
import pytest
from machines import TIMES, both_steppers
from numpy.testing import assert_allclose
from rigs import lone
from theory import G, solve_line

import physics_core as pc

Y = (0, 1, 0)


@both_steppers(1e-6, 2e-2)
@pytest.mark.parametrize("kind", ["hinge", "ball"])
def test_a_point_mass_swings_as_a_simple_pendulum(kind, options, within):
    scene, bob = lone((0, 0, -G), position=(1.2, 0, 0.9), inertia=(1e-12,) * 3)
    scene.add(pc.Joint(kind, pc.WORLD, bob, point=(0, 0, 0), axis=Y))
    angle = solve_line(lambda t, a, _: -G / 1.5 * np.cos(a), np.arcsin(0.6), 0, TIMES)
    found = pc.simulate(scene, TIMES, **options).position(bob)
    assert_allclose(found[:, ::2], 1.5 * np.stack([np.cos(angle), np.sin(angle)], 1), atol=within)


@pytest.mark.parametrize("hinges", [1, 2])
def test_a_feather_of_a_rod_carries_a_great_mass(hinges):
    scene, rod = lone((0, 0, -G), mass=1e-5, position=(0.5, 0, 0), inertia=(1e-7,) * 3)
    bob = scene.add(pc.Body(mass=1e4, position=(1, 0, 0), inertia=(1e3,) * 3))
    for y in range(hinges):
        scene.add(pc.Joint("hinge", pc.WORLD, rod, point=(0, y, 0), axis=Y))
    scene.add(pc.Joint("fixed", rod, bob))
    angle = solve_line(lambda t, a, _: G / 1.1 * np.cos(a), 0, 0, TIMES)
    assert_allclose(pc.simulate(scene, TIMES).position(bob)[:, 2], -np.sin(angle), atol=1e-6)


@pytest.mark.parametrize("skew", [4e-8, 1e-6])
@pytest.mark.parametrize("options", [{}, {"steps_per_second": 4000}])
def test_an_engine_whose_axes_are_nearly_parallel_has_the_loads_of_a_true_one(skew, options):
    """With a rod of no weight, its force is the piston's mass × acceleration / cos(its angle)."""
    scene, spin, r, length = pc.Scene((0, 0, 0)), 50 * np.pi, 0.04, 0.14
    crank = scene.add(pc.Body(mass=2, inertia=(2e-3,) * 3, angular_velocity=(0, spin, 0)))
    rod = scene.add(pc.Body(mass=1e-4, inertia=(1e-9, 2e-7, 2e-7), position=(r + length / 2, 0, 0)))
    piston = scene.add(pc.Body(mass=0.5, position=(r + length, 0, 0)))
    scene.add(pc.Joint("hinge", pc.WORLD, crank, axis=Y, motor_speed=spin, motor_force=1e6))
    pin = scene.add(pc.Joint("hinge", crank, rod, point=(r, 0, 0), axis=(skew, 1, 0)))
    scene.add(pc.Joint("hinge", rod, piston, axis=(0, 1, skew)))
    scene.add(pc.Joint("slider", pc.WORLD, piston, axis=(1, 0, 0)))
    forces = pc.simulate(scene, [0.01, 0.02], **options).reaction_force(pin)
    lean = np.sqrt(1 - (r / length) ** 2)
    expected = 0.5 * spin**2 * r * np.array([r / length / lean**2, 1 - r / length])
    assert_allclose(np.linalg.norm(forces, axis=1), expected, rtol=1e-2 if options else 1e-3)
