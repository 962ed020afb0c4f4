"""A motor turns a bar of 1 kg about its end at a steady 2 rad/s, against gravity."""

import csv

import bpy
import numpy as np
import pytest
from meshes import without_the_extension
from numpy.testing import assert_allclose
from stage import assign, cube, empty, inside, reopen, seconds, select, session

G, SPEED = 9.81, 2.0


@pytest.fixture
def crank(scene):
    """The hinge's axis is −Y, so the bar rises. Its centre is 1 m out."""
    scene.frame_end = 13
    pivot, bar = empty("Pivot"), cube("Bar", (1, 0, 0), size=0.2)
    select(bar, pivot)
    bpy.ops.springworks.add_joint(kind="HINGE")
    hinge = bpy.context.object
    assign(hinge.springworks.joint, use_motor=True, motor_speed=SPEED)
    assign(bar.springworks.body, velocity=(0, 0, SPEED), angular_velocity=(0, -SPEED, 0))
    return hinge, bar


def theory(frame):
    angle = SPEED * seconds(frame)
    inwards = -(SPEED**2) * np.array([np.cos(angle), 0, np.sin(angle)])
    return {
        "travel": angle,
        "travel_rate": SPEED,
        "motor_force": G * np.cos(angle),
        "motor_power": G * np.cos(angle) * SPEED,
        "reaction_force": inwards + np.array([0, 0, G]),
        "acceleration": inwards,
        "spin": (0, -SPEED, 0),
    }


def go(frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)


def test_readouts_and_graphs_follow_theory(scene, crank):
    hinge, bar = crank
    go(7)
    lookahead = inside("views.lookahead").lookahead_of(session())
    while not (history := lookahead.ask_for_history(session(), 13, [])) or lookahead.is_busy():
        lookahead.work(session(), scene)
    subjects = inside("views.graphs").subjects_of(session(), bar)
    for name, expected in theory(7).items():
        loads = (bar if name in ("acceleration", "spin") else hinge).springworks.loads
        assert_allclose(getattr(loads, name), expected, atol=1e-3, err_msg=name)
        plot = inside("views.plots").plot_of(name.upper(), history, (1, 13), subjects[name.upper()])
        for curve in plot.curves:
            wanted = expected["XYZ".index(curve.label)] if curve.label else expected
            assert curve.y[24] == pytest.approx(wanted, abs=1e-3), name


def test_the_table_has_a_joints_loads_after_its_former_columns(crank, tmp_path):
    path = tmp_path / "data.csv"
    bpy.ops.springworks.export_csv(filepath=str(path))
    with path.open(encoding="utf-8-sig", newline="") as file:
        row = list(csv.DictReader(file))[6]
    assert list(row).index("Total energy (J)") == 11
    for heading, expected in (
        ("Travel of Hinge (rad)", theory(7)["travel"]),
        ("Motor Force of Hinge (N·m)", theory(7)["motor_force"]),
        ("Motor Power of Hinge (W)", theory(7)["motor_power"]),
        ("Reaction Force Z of Hinge (N)", theory(7)["reaction_force"][2]),
        ("Spin Y of Bar (rad/s)", -SPEED),
    ):
        assert float(row[heading]) == pytest.approx(expected, abs=1e-3)


def test_drivers_and_texts_follow_loads_live_and_baked_without_the_extension(crank, tmp_path):
    hinge, bar = crank
    bpy.ops.springworks.show_readout(readout="REACTION_FORCE")
    gauge = empty("Gauge")
    paths = ("loads.motor_power", "joint.reaction_force.z", "loads.acceleration[0]")
    for index, (obj, path) in enumerate(zip((hinge, hinge, bar), paths, strict=True)):
        driver = gauge.driver_add("location", index).driver
        driver.type = "AVERAGE"
        assign(driver.variables.new().targets[0], id=obj, data_path=f"springworks.{path}")
    bpy.context.view_layer.update()

    def check(objects, frames):
        for frame in frames:
            go(frame)
            now = theory(frame)
            expected = (now["motor_power"], now["reaction_force"][2], now["acceleration"][0])
            assert_allclose(objects["Gauge"].matrix_world.translation, expected, atol=2e-3)
            text = objects["Hinge Reaction Force"]
            value = text.path_resolve(text.animation_data.drivers[0].data_path)
            assert value == pytest.approx(np.linalg.norm(now["reaction_force"]), abs=2e-3)

    check(bpy.data.objects, (12, 4.5))
    bpy.ops.springworks.bake()
    with without_the_extension(tmp_path) as objects:
        check(objects, (12, 4))


def test_a_script_reads_loads_in_a_baked_file(crank, tmp_path):
    bpy.ops.springworks.bake()
    hinge = reopen(tmp_path)["Hinge"]
    go(9)
    assert hinge.springworks.loads.motor_force == pytest.approx(theory(9)["motor_force"], abs=1e-3)


def test_a_bone_has_its_loads_in_the_table(scene, tmp_path):
    scene.frame_end = 3
    bpy.ops.object.armature_add()
    bpy.context.object.pose.bones[0].springworks.body.role = "DYNAMIC"
    bpy.ops.springworks.export_csv(filepath=str(path := tmp_path / "data.csv"))
    *_, row = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert float(row["Acceleration Z of Armature: Bone (m/s²)"]) == pytest.approx(-G)


def test_a_resting_box_has_its_weight_as_contact_force(scene):
    cube("Floor", (0, 0, -1), role="ANCHOR", collision_shape="PLANE")
    box = cube("Box", role="DYNAMIC", collision_shape="BOX", mass=3)
    for frame in (8, 60):
        go(frame)
        assert_allclose(box.springworks.loads.contact_force, (0, 0, 3 * G), atol=0.05)
    with pytest.raises(RuntimeError, match="has no readout TRAVEL"):
        bpy.ops.springworks.show_readout(readout="TRAVEL")


def test_a_rope_has_the_tension_of_atwoods_machine(scene, tmp_path):
    scene.frame_end, rope = 6, empty("Cable")
    heavy, light = (cube(f"{m}", (m, 0, -2), role="DYNAMIC", mass=m) for m in (3, 1))
    rope.springworks.rope.is_rope = True
    for obj in (heavy, empty("Right", (3, 0, 0)), empty("Left", (1, 0, 0)), light):
        rope.springworks.rope.points.add().object = obj
    select(rope)
    bpy.ops.springworks.show_readout(readout="ROPE_TENSION")
    tension, path = 2 * 3 * 1 / (3 + 1) * G, tmp_path / "data.csv"
    go(4)
    assert rope.springworks.loads.rope_length == pytest.approx(6, rel=1e-5)
    bpy.ops.springworks.export_csv(filepath=str(path))
    *_, row = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    assert float(row["Rope Tension of Cable (N)"]) == pytest.approx(tension, rel=1e-4)
    scene.springworks.view.graphs = {"ROPE_TENSION"}
    bpy.ops.springworks.save_svg(filepath=str(path), topic="GRAPHS")
    assert "Rope Tension (N)" in path.read_text("utf-8")
    bpy.ops.springworks.bake()
    with without_the_extension(tmp_path) as objects:
        go(4)
        text = objects["Cable Rope Tension"]
        value = text.path_resolve(text.animation_data.drivers[0].data_path)
        assert value == pytest.approx(tension, rel=1e-4)
