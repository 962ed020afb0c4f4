"""A large island is stepped tile by tile, with the result of one stage after another."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import physics_core as pc
from physics_core.model import tiles
from physics_core.model.packing import pack
from physics_core.model.tables import TILING

pytestmark = pytest.mark.parametrize("each_backend", ["numba"], indirect=True)

TIMES = np.linspace(0, 0.5, 7)


@pytest.fixture
def small_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "TILE", 12)
    monkeypatch.setattr(tiles, "FEWEST_BODIES", 24)


def add_net(scene, side, shuffled=False, hook=(0, 0, 1), **options):
    """Unequal bricks under drag and loads, which hang by one corner."""
    random = np.random.default_rng(side)
    bodies = {
        (i, j): scene.add(
            pc.Body(position=(i, j, 0), inertia=random.uniform(0.1, 0.2, 3), drag=0.05)
        )
        for i, j in np.ndindex(side, side)
    }
    pairs = [((i, j), b) for i, j in bodies for b in ((i + 1, j), (i, j + 1)) if b in bodies]
    links = [pc.Link(scene.add(pc.Anchor(position=hook)), bodies[0, 0], stiffness=90)]
    for k in random.permutation(len(pairs)) if shuffled else range(len(pairs)):
        a, b = (bodies[cell] for cell in pairs[k])
        arm = random.uniform(-0.1, 0.1, 3)
        links.append(pc.Link(a, b, stiffness=60, damping=0.2, point_a=arm, **options))
    for link in links:
        scene.add(link)
    for body in list(bodies.values())[::7]:
        scene.add(pc.Load(body, force=(1, 0, 2)))
    return list(bodies.values()), links


def tile_counts(scene):
    return sorted(pack(scene, 1e-8, 0.0)[0].tiling[TILING.tiles].tolist())


@pytest.mark.parametrize("tolerance", [1e-3, 1e-10])
@pytest.mark.parametrize("shuffled", [False, True])
def test_tiles_change_no_digit(request, shuffled, tolerance):
    scene = pc.Scene()
    nets = [add_net(scene, side, shuffled) for side in (3, 9, 14)]

    def run():
        motion = pc.simulate(scene, TIMES, tolerance=tolerance)
        turns = [motion.orientation(body) for bodies, _ in nets for body in bodies]
        tensions = [motion.tension(link) for _, links in nets for link in links]
        return np.append(turns, tensions)

    assert tile_counts(scene) == [0, 0, 0]
    whole = run()
    request.getfixturevalue("small_tiles")
    assert tile_counts(scene) == [0, 7, 17]
    assert_array_equal(run(), whole)


def test_a_long_string_of_beads_rings_in_its_mode():
    count, mode, stiffness = tiles.FEWEST_BODIES + 5, 1000, 40.0
    angle = np.pi * mode / (count + 1)
    shape, scene = 0.1 * np.sin(angle * np.arange(count + 2)), pc.Scene(gravity=(0, 0, 0))
    beads = [
        scene.add((pc.Body if 0 < n <= count else pc.Anchor)(position=(n + shift, 0, 0)))
        for n, shift in enumerate(shape)
    ]
    for n in range(count + 1):
        scene.add(pc.Link(beads[n], beads[n + 1], stiffness=stiffness, rest_length=1))
    assert tile_counts(scene) == [count // tiles.TILE + 1]
    motion = pc.simulate(scene, TIMES)
    shifts = [motion.position(bead)[:, 0] - n for n, bead in enumerate(beads)]
    swing = np.cos(2 * np.sqrt(stiffness) * np.sin(angle / 2) * TIMES)
    assert_allclose(shifts, np.outer(shape, swing), atol=1e-5 * 0.1)


@pytest.mark.parametrize(
    "options",
    [
        {"hook": pc.Track([0, 1], [(0, 0, 1), (0, 1, 1)])},
        {"break_force": 50},
        {"series_stiffness": 10, "series_damping": 1},
    ],
)
def test_an_island_with_tracks_breaks_or_creep_has_no_tiles(small_tiles, options):
    scene = pc.Scene()
    add_net(scene, 9, **options)
    assert tile_counts(scene) == [0]
