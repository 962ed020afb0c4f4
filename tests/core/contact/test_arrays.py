"""The array forms and the lanes of the narrow phase find what the loops find."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import physics_core as pc
from physics_core.contact.box_lanes import lane_points, touch_lanes
from physics_core.contact.boxes import UNSURE
from physics_core.contact.broad_phase import PairFinder
from physics_core.contact.manifolds import find_points
from physics_core.contact.motion import place_shapes
from physics_core.contact.pair_arrays import touch_pairs
from physics_core.model.contact_packing import pack_shapes
from physics_core.model.contact_tables import BOX, BOX_LANES, CYLINDER, FOUND, HULL, PLANE
from physics_core.model.islands import partition
from physics_core.model.packing import pack

pytestmark = pytest.mark.parametrize("each_backend", ["numpy"], indirect=True)
SOLIDS = {
    "ball": lambda size: pc.Sphere(size[0] / 2),
    "capsule": lambda size: pc.Capsule(size[0] / 3, size[1]),
    "box": pc.Box,
    "can": lambda size: pc.Cylinder(size[0] / 2, size[1]),
    "hull": lambda size: pc.Hull(np.vstack([np.diag(size), -np.diag(size)]) * 0.6),
}
ROOF = pc.Mesh([(-9, 0, 0), (9, 0, 0), (0, 9, -2), (0, -9, -1)], [(0, 1, 2), (1, 0, 3)])


def scattered(kinds, twist, speed, seed):
    """Shapes on a lattice above a floor and a roof, many of them nearly touching."""
    random, scene = np.random.default_rng(seed), pc.Scene()
    cells = np.add(list(np.ndindex(5, 4, 3)), (-2, -1.5, 0.45))
    for k in range(len(cells)):
        scene.add(pc.Body(shape=SOLIDS[kinds[k % len(kinds)]](random.uniform(0.75, 0.95, 3))))
    scene.add(pc.Anchor(shape=pc.Plane()))
    scene.add(pc.Anchor(shape=ROOF))
    model, layout = pack(scene, 1e-8, 0.0, [partition(scene).together])
    node, shapes = np.zeros((7, 62)), pack_shapes(layout)
    turns = Rotation.from_rotvec(twist * random.normal(size=(60, 3))).as_quat()
    node[3], node[:3, :60], node[3:, :60] = 1, cells.T, np.roll(turns, 1, axis=1).T
    speeds = np.pad(speed * random.normal(size=(3, 60)), ((0, 3), (0, 2)))
    place_shapes(shapes, node, speeds, 1.0, 0.1, True)
    shapes = PairFinder(model, layout, shapes, 1.0).listed(shapes)
    place_shapes(shapes, node, speeds, 1.0, 0.1, True)
    return shapes


@pytest.mark.parametrize("speed", [0.0, 0.05])
@pytest.mark.parametrize("twist", [0.0, 0.02, 0.2])
@pytest.mark.parametrize("kinds", [["box"], ["ball", "capsule", "box"]], ids=["boxes", "mixed"])
def test_both_forms_find_the_same_points(kinds, twist, speed):
    shapes, agreed = scattered(kinds, twist, speed, seed=1), 0
    for points in touch_pairs(shapes)[0]:
        for p in np.unique(points.pair):
            found, own = shapes.found[:, : find_points(shapes, None, p, 0)], points.pair == p
            gaps, are_boxes = points.gap[own], (shapes.index[0, shapes.near[:2, p]] == BOX).all()
            if not found.size or found[FOUND.gap].min() < 0:
                continue
            k, j = gaps.argmin(), found[FOUND.gap].argmin()
            if are_boxes and k == len(gaps) - 1 and 0 < gaps[k] < found[FOUND.gap, j] - 1e-9:
                continue  # edges or corners that stay clear, for which arrays give a lower bound
            assert gaps[k] == pytest.approx(found[FOUND.gap, j], abs=1e-4)
            normal = points.normal[:, own][:, k]
            assert_allclose(normal, found[FOUND.normal : FOUND.gap, j], atol=0.02)
            if are_boxes and len(gaps) > 2:
                on_a = found[FOUND.on_a : FOUND.on_b, :, None]
                apart = np.linalg.norm(on_a - points.on_a[:, None, own], axis=0)
                assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) < 0.02
            agreed += 1
    assert agreed > 30


@pytest.mark.parametrize("speed", [0.0, 0.05])
@pytest.mark.parametrize("twist", [0.0, 0.5])
def test_no_pair_that_has_points_is_sifted_out(twist, speed):
    shapes = scattered(["can", "hull", "box", "hull", "ball", "can", "capsule"], twist, speed, 1)
    alone = touch_pairs(shapes)[1]
    kinds = shapes.index[0, shapes.near[:2]]
    sifted = np.isin(kinds, (CYLINDER, HULL)).any(axis=0) & (kinds < PLANE).all(axis=0)
    left_out = set(np.flatnonzero(sifted)) - set(alone)
    assert len(left_out) > 30 and sifted[alone].sum() > 30
    assert not any(find_points(shapes, None, p, 0) for p in left_out)


@pytest.mark.parametrize("speed", [0.0, 0.05])
@pytest.mark.parametrize("twist", [0.0, 0.02, 0.2])
@pytest.mark.parametrize("kinds", [["box"], ["box", "box", "ball"]], ids=["boxes", "mixed"])
def test_boxes_have_the_same_points_in_lanes_as_alone(kinds, twist, speed):
    shapes, agreed = scattered(kinds, twist, speed, seed=1), 0
    pairs = np.arange(shapes.near.shape[1])
    for p in pairs.tolist():
        with np.errstate(all="ignore"):
            if p % BOX_LANES == 0:
                touch_lanes(shapes, pairs[p : p + BOX_LANES])
            count = lane_points(shapes, p % BOX_LANES, p, 0)
        if count != UNSURE:
            found, agreed = shapes.found[:, :count].copy(), agreed + (count > 0)
            assert_allclose(found, shapes.found[:, : find_points(shapes, None, p, 0)], atol=1e-12)
    assert agreed > 15
