import warnings

import pytest
from hollows import cup, grid, ring

import physics_core as pc

UPRIGHT = (0.5**0.5, 0.5**0.5, 0, 0)
RING, SHEET = pc.Mesh(*ring(0.3, 0.05)), pc.Mesh(*cup(0.3, 0.4))


def start_warnings(shape, position, other, orientation=(1, 0, 0, 0), role=pc.Anchor):
    scene = pc.Scene()
    scene.add(role("other", shape=other))
    scene.add(pc.Body("mesh", shape=shape, position=position, orientation=orientation))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        pc.simulate(scene, [0.0])
    return [str(warning.message) for warning in caught]


@pytest.mark.parametrize("role", [pc.Anchor, pc.Body])
@pytest.mark.parametrize(("apart", "warns"), [(0.45, False), (0.5, False), (0.56, True)])
def test_linked_rings_are_named_only_if_they_start_deep_in_each_other(role, apart, warns):
    found = start_warnings(RING, (apart, 0, 0), RING, UPRIGHT, role)
    assert ["too deep" in m and '"mesh"' in m and '"other"' in m for m in found] == [True] * warns


@pytest.mark.parametrize(
    "ground",
    [grid(), pc.Box((3, 3, 1), offset=(0, 0, -0.5)), pc.Cylinder(2, 1, offset=(0, 0, -0.5))],
)
@pytest.mark.parametrize(("shape", "resting"), [(RING, 0.05), (SHEET, 0.2)])
def test_mesh_that_rests_is_not_named_but_one_that_is_sunk_is(ground, shape, resting):
    assert not start_warnings(shape, (0.1, 0.2, resting - 0.001), ground)
    assert len(start_warnings(shape, (0.1, 0.2, resting - 0.04), ground)) == 1


def test_rod_through_the_face_of_a_mesh_is_named():
    rod = pc.Box((0.01, 0.01, 1))
    assert len(start_warnings(SHEET, (0.2, 0.04, 0), rod)) == 1
    assert not start_warnings(RING, (0, 0, 0), rod)


def test_copy_that_was_left_in_place_is_named():
    assert len(start_warnings(RING, (0, 0, 0), RING, role=pc.Body)) == 1
