import bpy
import numpy as np
import pytest
from checkout import ROOT
from numpy.testing import assert_allclose
from scenes import SAMPLES
from stage import matrices, problems


def poses():
    bodies = [obj for obj in bpy.data.objects if obj.springworks.body.role == "DYNAMIC"]
    return np.array([matrices(obj, [1, 20]) for obj in bodies])


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_moves_as_its_script_does(scene, name):
    SAMPLES[name](scene)
    built = poses()
    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "sample_blends" / f"{name}.blend"))
    assert bpy.data.version[:2] == (4, 2)
    assert_allclose(poses(), built, atol=1e-4)
    assert np.abs(built[:, 1] - built[:, 0]).max() > 0.1
    assert not problems()
