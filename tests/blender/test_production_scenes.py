"""What ordinary files hold besides a rig."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import cube, hang, key, live_and_baked, matrices, path_of, problems, select


@pytest.mark.parametrize("with_link", [False, True])
def test_the_child_of_a_deleted_body_goes_back_to_its_start(with_link):
    _, weight, link = hang()
    child = cube("Child", (1, 0, 0))
    child.parent = weight
    assert path_of(child, [20])[0, 2] < -3.1
    select(weight)
    bpy.ops.object.delete()
    if with_link:
        bpy.data.objects.remove(link)
    assert path_of(child, [1])[0] == pytest.approx((1, 0, -3))


@pytest.mark.parametrize("lock", ["lock_location", "lock_rotation"])
def test_padlocks_are_pointed_out_until_the_body_has_the_same_locks(lock):
    _, weight, _ = hang()
    assert not problems()
    getattr(weight, lock)[2] = True
    assert '"Weight" has padlocks' in problems()[0]
    getattr(weight.springworks.body, lock)[2] = True
    assert not problems()


@pytest.mark.parametrize("interpolation", ["BEZIER", "CONSTANT"])
def test_a_body_that_grows_from_nothing_moves_as_it_would_at_full_size(interpolation):
    _, weight, _ = hang(point_b=(0.5, 0.3, 0.5))
    weight.rotation_euler, weight.scale, frames = (0.3, 0.5, 0.1), (1, 2, 1), np.arange(1, 25)
    expected = matrices(weight, frames)
    key(weight, "scale", {3: (0, 0, 0), 10: (1, 2, 1)}, interpolation)
    found = live_and_baked(weight, frames)
    assert_allclose(found[:, :3, 3], expected[:, :3, 3], atol=1e-5)
    assert_allclose(found[9:], expected[9:], atol=1e-5)
    assert not problems()


def test_a_collider_that_grows_from_nothing_holds_and_says_how():
    floor = cube("Floor", role="ANCHOR", collision_shape="BOX")
    key(floor, "scale", {1: (0, 0, 0), 5: (4, 4, 2)})
    crate = cube("Crate", (0, 0, 1.6), role="DYNAMIC", collision_shape="BOX")
    assert path_of(crate, [15])[0, 2] == pytest.approx(1.5, abs=2e-3)
    assert '"Floor" grows from nothing' in problems()[0]
