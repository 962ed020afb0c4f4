import bpy
import numpy as np
import pytest
from checkout import ROOT
from stage import matrices, problems


def poses():
    bodies = [obj for obj in bpy.data.objects if obj.springworks.body.role == "DYNAMIC"]
    return np.array([matrices(obj, [1, 20]) for obj in bodies])


@pytest.mark.parametrize("path", sorted(ROOT.glob("sample_blends/*.blend")), ids=lambda p: p.stem)
def test_each_sample_moves(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    assert bpy.data.version[:2] == (4, 2)
    assert np.abs(np.diff(poses(), axis=1)).max() > 0.1
    assert not problems()
