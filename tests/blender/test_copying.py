import bpy
from stage import hang, select


def test_copy_to_selected_keeps_each_axis_unless_asked():
    source, target = hang("LINEAR", axis="X", stiffness=7)[2], hang("LINEAR", axis="Z")[2]
    select(target, source)
    link = target.springworks.link
    bpy.ops.springworks.copy_settings()
    assert (link.stiffness, link.axis) == (7, "Z")
    bpy.ops.springworks.copy_settings(use_axis=True)
    assert link.axis == "X"
