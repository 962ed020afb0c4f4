"""The list of pairs: its two forms of search against each other, and against the shapes' places."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import physics_core as pc
from physics_core import backends
from physics_core.contact.broad_phase import PairFinder
from physics_core.contact.motion import place_shapes
from physics_core.model.contact_packing import pack_shapes
from physics_core.model.contact_tables import NEAR, SHAPE
from physics_core.model.islands import partition
from physics_core.model.packing import pack

pytestmark = pytest.mark.parametrize("each_backend", ["numba"], indirect=True)
ROOF = pc.Mesh([(-9, 0, 1), (9, 0, 1), (0, 9, -2), (0, -9, -1)], [(0, 1, 2), (1, 0, 3)])
SOLIDS = (pc.Box((0.9, 0.2, 0.5)), pc.Sphere(0.3), pc.Capsule(0.1, 0.8), pc.Cylinder(0.4, 0.1))


def listed(scene, search):
    model, layout = pack(scene, 1e-8, 0.0, [partition(scene).together])
    nodes, shapes = [*layout.bodies, *layout.anchors], pack_shapes(layout)
    poses = np.array([(*node.position, *node.orientation) for node in nodes]).T
    place_shapes(shapes, poses, np.zeros((6, len(nodes))), 0.01, 0.001, True)
    return PairFinder(model, layout, shapes, 0.01, search).listed(shapes)


@pytest.mark.parametrize("width", [0.5, 5.0], ids=["all overlap", "scattered"])
def test_the_loop_form_lists_the_pairs_that_the_array_form_does(width):
    random, scene = np.random.default_rng(0), pc.Scene()
    scene.add(pc.Anchor(shape=pc.Plane(), orientation=(1, 0.2, 0, 0)))
    scene.add(pc.Anchor(shape=ROOF))
    for n in range(200):
        pose = {"position": random.uniform(-width, width, 3), "orientation": random.normal(size=4)}
        shape = pc.Compound(SOLIDS[:2]) if n % 7 == 0 else SOLIDS[n % 4]
        scene.add((pc.Body if n % 5 else pc.Anchor)(shape=shape, **pose))
    expected, found = (listed(scene, s).near for s in (None, backends.load("numba").search_pairs))
    assert expected.shape[1] > 200 and expected[NEAR.part].max() > 0
    assert_array_equal(found, expected)


@pytest.mark.parametrize("backend", ["numpy", "numba"])
def test_balls_are_listed_once_and_in_order_wherever_their_skins_meet(backend):
    random, scene = np.random.default_rng(0), pc.Scene()
    for radius in random.uniform(0.05, 0.4, 300):
        scene.add(pc.Body(position=random.uniform(-3, 3, 3), shape=pc.Sphere(radius)))
    shapes = listed(scene, backends.load(backend).search_pairs)
    centre = shapes.shape[SHAPE.centre : SHAPE.centre + 3].T
    radius = shapes.shape[SHAPE.radius]
    reach = radius + shapes.shape[SHAPE.skin]
    meet = np.linalg.norm(centre[:, None] - centre, axis=2) <= reach[:, None] + reach
    assert_array_equal(shapes.near[:2].T, np.argwhere(meet & (radius[:, None] < radius)))
    assert (shapes.near[NEAR.part] == -1).all()
