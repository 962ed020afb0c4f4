from pathlib import Path

import bpy
import hooks
import pytest
from numpy.testing import assert_allclose
from stage import cube, hang, inside, path_of, problems, reopen, seconds, select, session
from theory import drop

FIXTURES = Path(__file__).parent / "fixtures"


def test_a_file_of_format_1_opens_whole():
    """Saved by Blender 4.2 at frame 17: a live weight on a keyed hook, and a baked one."""
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "format_1.blend"))
    objects, frames = bpy.data.objects, hooks.FRAMES[:30]
    assert objects["Weight"].springworks.version == bpy.context.scene.springworks.version == 2
    assert objects["Weight"].springworks.body.field_weight == 0
    for _ in ("as saved", "freed"):
        assert_allclose(
            path_of(objects["Weight"], frames), hooks.hanging_from(hooks.sharp(), frames), atol=1e-4
        )
        assert_allclose(
            path_of(objects["Baked"], frames)[:, 2],
            -2 - drop(seconds(frames), 7, mass=2),
            atol=1e-5,
        )
        bpy.ops.springworks.free_bake()
    assert objects["Baked"].animation_data is None
    assert not problems()


def test_older_data_goes_through_each_migration(monkeypatch, tmp_path):
    hang()
    versions = inside("properties.versions")

    def double_stiffness(owner):
        if owner.id_type == "OBJECT":
            owner.springworks.link.stiffness *= 2

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    monkeypatch.setattr(versions, "FORMAT", 3)
    monkeypatch.setitem(versions.MIGRATIONS, 2, double_stiffness)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    link = reopen(tmp_path)["Kelvin–Voigt"].springworks
    assert (link.version, link.link.stiffness) == (3, 40)


@pytest.mark.parametrize("newer", ["Weight", "Scene"])
def test_newer_data_is_left_untouched_with_a_message(scene, tmp_path, newer):
    hang()
    scene.frame_set(1)
    {"Scene": scene, **bpy.data.objects}[newer].springworks.version = 99
    objects = reopen(tmp_path)
    assert path_of(objects["Weight"], [20]).tolist() == [[0, 0, -3]]
    assert f'"{newer}" was saved by a newer Springworks (format 99)' in problems()[0]
    select(objects["Hook"], objects["Weight"])
    for operator in (bpy.ops.springworks.bake, bpy.ops.springworks.add_link):
        with pytest.raises(RuntimeError, match="newer"):
            operator()
    assert {"Scene": bpy.context.scene, **objects}[newer].springworks.version == 99


def test_a_scene_with_nothing_of_ours_is_neither_read_nor_changed(scene, tmp_path, monkeypatch):
    cube("Plain")
    objects, scene = reopen(tmp_path), bpy.context.scene
    scene.frame_set(2)
    reads = []
    monkeypatch.setattr(inside("runtime.watch"), "members_of", reads.append)
    monkeypatch.setattr(session(), "_read", reads.append)
    path_of(objects["Plain"], range(3, 9))
    assert not reads
    assert not any(owner.is_property_set("springworks") for owner in (scene, *objects))
    assert not scene.render.use_lock_interface
