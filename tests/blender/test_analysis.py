import csv
import math
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
from checkout import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from stage import assign, cube, curves, empty, hang, inside, join, key, matrices, path_of, select

ops = bpy.ops.springworks
K_AND_C = [{"name": "Spring", "path": f"link.{name}"} for name in ("stiffness", "damping")]


@pytest.fixture(autouse=True)
def plain_zip(scene, monkeypatch):
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "numpy")


def results():
    return inside("analysis.results").results_of(bpy.context.scene)


def spring(**settings):
    hook, weight, link = hang(**settings)
    link.name = "Spring"
    return hook, weight, link.springworks.link


def sinking(times, stiffness, damping):
    """The height of 1 kg that is let go at its spring's rest length."""
    decay, rate = damping / 2, math.sqrt(stiffness - damping**2 / 4)
    ringing = np.exp(-decay * times) * (np.cos(rate * times) + decay / rate * np.sin(rate * times))
    return -3 - 9.81 / stiffness * (1 - ringing)


def measure(folder, seconds=4, noise=0.002):
    times = np.arange(30 * seconds + 1) / 30
    heights = sinking(times, 40, 0.8) + np.random.default_rng(3).normal(0, noise, len(times))
    np.savetxt(folder / "drop.csv", np.c_[times, heights], delimiter=",", header="t,z", comments="")
    ops.import_motion(filepath=str(folder / "drop.csv"))
    return bpy.context.object


def table(folder, topic):
    ops.save_table(filepath=str(folder / "table.csv"), topic=topic)
    heading, *rows = csv.reader((folder / "table.csv").read_text("utf-8-sig").splitlines())
    return heading, np.array(rows, dtype=float)


def words(folder, topic):
    ops.save_svg(filepath=str(folder / "graph.svg"), topic=topic)
    return [e.text for e in ElementTree.parse(folder / "graph.svg").iter() if e.tag[-4:] == "text"]


def test_an_imported_table_is_a_keyed_empty_in_the_scenes_time_and_units(scene, tmp_path):
    scene.frame_start, scene.render.fps, scene.unit_settings.scale_length = 11, 50, 0.1
    (tmp_path / "road.csv").write_text("Road\nTime (s);Z [cm]\n0;10\n0,03;20\n\n0,2;-5\n")
    ops.import_motion(filepath=str(tmp_path / "road.csv"))
    road = bpy.context.object
    assert (road.name, road.type, len(curves(road))) == ("road", "EMPTY", 1)
    assert_allclose(path_of(road, [11, 12.5, 21]), [(0, 0, 1), (0, 0, 2), (0, 0, -0.5)], atol=1e-6)


def test_an_imported_table_follows_a_keyed_time_scale(scene, tmp_path):
    spring()
    key(scene, "springworks.time_scale", {1: 1, 13: 0.5}, "CONSTANT")
    (tmp_path / "road.csv").write_text("t,x\n0,0\n0.25,1\n1,2\n")
    ops.import_motion(filepath=str(tmp_path / "road.csv"))
    keys = curves(bpy.context.object)[0].keyframe_points
    assert_allclose([point.co.x for point in keys], [1, 7, 37], atol=1e-3)


def test_a_refused_table_leaves_nothing(tmp_path):
    for text, cause in (("t,x\n0,1\n1,x\n", "Line 3"), ("t,x\n1e9,1\n2e9,2\n", "start at 0")):
        (tmp_path / "bad.csv").write_text(text)
        with pytest.raises(RuntimeError, match=cause):
            ops.import_motion(filepath=str(tmp_path / "bad.csv"))
    with pytest.raises(RuntimeError, match="no such file"):
        ops.import_motion(filepath=str(tmp_path))
    assert not bpy.data.objects and not bpy.data.actions


def test_tables_give_a_link_its_force(tmp_path):
    _, weight, link = spring(stiffness=1, damping=7)
    for law, text in (
        ("SPRING", "Extension (cm),Force (N)\n0,0\n10,4\n30,12\n"),
        ("DAMPER", "v;F\n0,5;0,4\n2;1,6\n"),
    ):
        (tmp_path / "law.csv").write_text(text)
        ops.import_law(filepath=str(tmp_path / "law.csv"), law=law)
    assert_allclose(
        path_of(weight, [7, 13])[:, 2], sinking(np.array([0.25, 0.5]), 40, 0.8), atol=1e-5
    )
    ops.clear_law(law="SPRING")
    assert (link.spring_table, link.stiffness) == ("", 1)


@pytest.mark.once
def test_a_fit_finds_k_and_c_from_guesses_five_times_off(tmp_path):
    _, _, link = spring(stiffness=200, damping=0.16)
    ops.fit(body="Weight", target=measure(tmp_path).name, unknowns=K_AND_C)
    assert link.stiffness == pytest.approx(40, rel=0.005)
    assert link.damping == pytest.approx(0.8, rel=0.03)
    assert not results().answers["FIT"].notes
    assert {"Measured", "Fitted Z", "Position (m)", "Time (s)"} <= set(words(tmp_path, "FIT"))


def test_a_fit_says_what_the_data_cannot_tell(scene, tmp_path):
    _, weight, link = spring(stiffness=30, damping=0.8)
    carrier, target = empty("Carrier", (0, 0, 5)), measure(tmp_path, seconds=1, noise=0)
    target.parent, target.delta_location = carrier, (0, 0, -5)
    other = join(bpy.data.objects["Hook"], weight, "SPRING_3D", stiffness=30)
    for name, path in (("Spring", "link.stiffness"), (other.name, "link.stiffness")):
        ops.choose_number(use="FIT", name=name, path=path)
    ops.choose_number(use="FIT", name="Weight", path="body.friction")
    ops.fit()
    assert link.stiffness + other.springworks.link.stiffness == pytest.approx(40, rel=1e-3)
    together, idle = results().answers["FIT"].notes
    assert "cannot tell" in together and other.name in together
    assert 'Friction of "Weight" has no effect' in idle and weight.springworks.body.friction == 0.5


def test_a_fit_that_is_stopped_or_refused_changes_nothing(scene, tmp_path):
    _, weight, link = spring()
    target, before = measure(tmp_path), matrices(weight, [9])
    paths = ("link.rest_length", "link.frequency")
    numbers = [inside("analysis.numbers").number_to_vary(link.id_data, path) for path in paths]
    work = inside("analysis.fitting").FitJob(scene, weight, target, numbers).work()
    next(work)
    work.close()
    assert (link.stiffness, link.damping, link.auto_rest_length) == (20, 2, True)
    assert_array_equal(matrices(weight, [9]), before)
    key(link.id_data, "springworks.link.damping", {1: 2, 9: 3})
    for arguments, cause in (
        ({"unknowns": K_AND_C}, "is animated"),
        ({"unknowns": [{"name": "Spring", "path": "link.kind"}]}, "has no number"),
        ({"unknowns": K_AND_C[:1], "target": "Hook"}, "0 location keys"),
        ({"unknowns": K_AND_C[:1], "body": "Hook"}, "not a dynamic body"),
        ({}, "0 unknowns"),
    ):
        with pytest.raises(RuntimeError, match=cause):
            ops.fit(**{"body": "Weight", "target": target.name} | arguments)


@pytest.mark.once
def test_a_real_pendulum_gives_its_inertia_and_its_damping():
    path = ROOT.parent / "shared" / "measured" / "pendulum_1.csv"
    if not path.exists():
        pytest.skip(f"{path} is absent")
    ops.import_motion(filepath=str(path))
    pivot, at = empty("Pivot"), (0.147537, 0, 0.007933)
    bob = cube("Bob", at, 0.05, role="DYNAMIC", mass=0.14758, use_inertia=True, inertia=(3e-4,) * 3)
    pivot.springworks.body.role = "ANCHOR"
    select(bob, pivot)
    ops.add_joint(kind="HINGE")
    assign(bpy.context.object, location=(0, 0, 0), rotation_euler=(math.pi / 2, 0, 0))
    brake = join(pivot, bob, "TORSION", axis="Y", stiffness=0, damping=1e-3)
    unknowns = [
        {"name": "Bob", "path": "body.inertia[1]"},
        {"name": brake.name, "path": "link.damping"},
    ]
    ops.fit(body="Bob", target="pendulum_1", unknowns=unknowns)
    assert bob.springworks.body.inertia[1] == pytest.approx(1.138e-4, rel=0.01)
    assert brake.springworks.link.damping == pytest.approx(1.924e-4, rel=0.01)


def test_modes_are_listed_and_played_without_a_change(scene, tmp_path):
    _, weight, _ = spring()
    before = matrices(weight, [5])
    ops.find_modes()
    assert results().answers["MODES"].summary[2:4] == [("Free", ""), ("0.2668 Hz", "ζ 0")]
    assert_allclose(table(tmp_path, "MODES")[1][-1], [20**0.5 / math.tau, 20**-0.5], rtol=1e-6)
    ops.play_mode(index=5)
    low, high = (results().shapes.segments(5, swing) for swing in (-1, 1))
    assert_allclose((low + high)[-1] / 2, [(0, 0, 0), (0, 0, -3 - 9.81 / 20)], atol=1e-6)
    assert (high - low)[:-1, :, 2].min() > 0.5 and not (high - low)[-1, 0].any()
    assert_array_equal(np.array(weight.matrix_world), before[0])


def test_a_bone_on_a_ball_joint_has_modes_that_play():
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    rig.pose.bones[0].springworks.body.role = "DYNAMIC"
    joint = empty("Ball", (0, 0, 1)).springworks.joint
    assign(joint, kind="BALL", object_a=empty("Post"), object_b=rig, bone_b="Bone")
    ops.find_modes()
    head, tail = results().shapes.segments(2, 1.0)[0]
    assert np.hypot(*head[:2]) > 0.05 and np.hypot(*tail[:2]) < 0.01


def test_the_response_to_a_shaking_hook_has_its_peak_labelled(scene, tmp_path):
    hook, weight, _ = spring(damping=0.2)
    weight.name = "<b>&"
    assign(scene.springworks.analysis, drive="SHAKE", driven=hook, watched=weight)
    ops.find_response()
    heading, rows = table(tmp_path, "RESPONSE")
    s = 1j * math.tau * rows[:, 0]
    expected = (20 + 0.2 * s) / (20 + 0.2 * s + s * s)
    assert heading[:3] == ["Frequency (Hz)", "Gain (m/m)", "Phase (°)"]
    assert_allclose(rows[:, 1:3], np.c_[abs(expected), np.angle(expected, deg=True)], rtol=1e-5)
    assert {"0.711 Hz", "<b>& Z from Hook Z", "Phase (°)"} <= set(words(tmp_path, "RESPONSE"))
    scene.springworks.analysis.watch_axis = "X"
    with pytest.raises(RuntimeError, match="does not shift in X"):
        ops.find_response()


def test_a_sweep_gives_a_family_and_leaves_the_scene_as_it_was(scene, tmp_path):
    _, weight, link = spring(damping=0)
    scene.frame_end, before = 20, matrices(weight, [9])
    ops.choose_number(use="SWEEP", name="Spring", path="link.stiffness")
    assign(scene.springworks.analysis, first=20, last=60, runs=3)
    ops.sweep()
    heading, rows = table(tmp_path, "SWEEP")
    assert heading[:3] == ["Stiffness (N/m)", "Least Length (m)", "Greatest Length (m)"]
    assert_allclose(rows[:, :3], [(k, 3, 3 + 2 * 9.81 / k) for k in (20, 40, 60)], rtol=1e-4)
    assert link.stiffness == 20
    assert_array_equal(matrices(weight, [9]), before)


def test_a_reference_stays_behind_later_runs(scene, tmp_path):
    _, _, link = spring()
    scene.frame_end = 12
    ops.keep_reference()
    link.stiffness = 80
    assert {"Reference", "Length (m)", "Time (s)"} <= set(words(tmp_path, "GRAPHS"))
    paths = [
        e
        for e in ElementTree.parse(tmp_path / "graph.svg").iter()
        if e.get("stroke-width") == "1.5"
    ]
    assert len({path.get("d") for path in paths}) == 2
    ops.clear_reference()
    assert "Reference" not in words(tmp_path, "GRAPHS")
