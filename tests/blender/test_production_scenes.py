"""What ordinary files hold besides a rig."""

import bpy
import pytest
from stage import cube, hang, path_of, problems, select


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
