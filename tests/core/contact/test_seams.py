"""Flush colliders act as one."""

import itertools

import numpy as np
import pytest
from hollows import grid
from numpy.testing import assert_allclose

import physics_core as pc

CUBE = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
QUADS = np.array(
    [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
)
SIDES = np.vstack([QUADS[:, :3], QUADS[:, [0, 2, 3]]])
SLAB = (0.513, 2, 0.5)
TILES = {
    "boxes": lambda: pc.Box(SLAB),
    "hulls": lambda: pc.Hull(CUBE * SLAB),
    "meshes": lambda: pc.Mesh(CUBE * SLAB, SIDES),
}
SLIDERS = {
    "ball": pc.Sphere(0.1),
    "crate": pc.Box((0.3, 0.3, 0.2), orientation=(1, 0, 0, 0.2)),
    "can": pc.Cylinder(0.2, 0.2),
    "log": pc.Capsule(0.1, 0.3, orientation=(0.5**0.5, 0.5, 0.5, 0)),
}


def tiled(tile, shape, **body):
    scene, noise = pc.Scene(), np.random.default_rng(0).uniform(-1e-7, 1e-7, 6)
    for n in range(6):
        scene.add(pc.Anchor(position=(SLAB[0] * n, 0, noise[n] - 0.25), shape=tile(), friction=0))
    return scene, scene.add(pc.Body(shape=shape, friction=0, restitution=0.6, **body))


@pytest.mark.parametrize("speed", [1.5, 9.0])
@pytest.mark.parametrize("slider", SLIDERS)
@pytest.mark.parametrize("tile", TILES)
def test_a_bouncy_body_slides_over_tiles_as_over_one_floor(tile, slider, speed):
    scene, body = tiled(
        TILES[tile], SLIDERS[slider], position=(0.1, 0, 0.1), velocity=(speed, 0, 0)
    )
    motion = pc.simulate(scene, np.linspace(0, 0.2, 20))
    assert_allclose(motion.position(body)[:, 2], 0.1, atol=2e-5)
    assert_allclose(motion.velocity(body)[:, 0], speed, rtol=1e-5)


@pytest.mark.parametrize("start", np.linspace(0.0, 0.06, 4))
@pytest.mark.parametrize("slider", ["ball", "crate"])
def test_a_body_that_lands_at_a_seam_keeps_its_speed_along_the_floor(slider, start):
    place = (start + (0.13 if slider == "ball" else -0.05), 0, 0.15)
    scene, body = tiled(TILES["boxes"], SLIDERS[slider], position=place, velocity=(8, 0, -5))
    assert_allclose(pc.simulate(scene, [0.05]).velocity(body)[0, :2], (8, 0), atol=1e-4)


def test_a_step_between_tiles_still_stops_a_crate():
    scene, crate = tiled(
        TILES["boxes"], pc.Box((0.2, 0.2, 0.2)), position=(0, 0, 0.1), velocity=(1, 0, 0)
    )
    scene.add(pc.Anchor(position=(0.7, 0, -0.248), shape=pc.Box((1, 1, 0.5)), friction=0))
    assert pc.simulate(scene, [0.15]).velocity(crate)[0, 0] < 0.9


@pytest.mark.parametrize(("slider", "cells"), [("crate", 60), ("can", 12), ("log", 30)])
def test_all_of_a_body_is_carried_by_a_mesh_that_is_nearly_flat(slider, cells):
    scene = pc.Scene()
    scene.add(pc.Anchor(shape=grid(cells, 1.5, lambda x, y: 1e-4 * np.sin(9 * x) * np.cos(7 * y))))
    place, shape = (0.03, 0.02, 0.1001), SLIDERS[slider]
    body = scene.add(pc.Body(position=place, velocity=(0.2, 0, 0), shape=shape))
    motion = pc.simulate(scene, np.linspace(0, 0.08, 9))
    assert_allclose(motion.position(body)[:, 2], 0.1, atol=2e-4)
    assert_allclose(motion.orientation(body)[:, 3], 0, atol=0.01)


def test_a_plank_rests_on_two_tiles_that_are_not_quite_parallel():
    scene = pc.Scene()
    for x in (-0.4, 0.4):
        tilt = (1, 0, 1e-4 * x, 0)
        scene.add(pc.Anchor(position=(x, 0, -0.1), orientation=tilt, shape=pc.Box((0.2, 0.2, 0.2))))
    plank = scene.add(pc.Body(position=(0, 0, 0.05), shape=pc.Box((1, 0.1, 0.1))))
    assert_allclose(pc.simulate(scene, [0.05, 0.1]).position(plank)[:, 2], 0.05, atol=3e-5)
