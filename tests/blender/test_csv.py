import csv
import re

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import assign, cube, empty, hang, inside, key, path_of, select
from theory import G, drop


@pytest.fixture
def export(scene, tmp_path):
    scene.frame_end = 25

    def run(**options):
        path = tmp_path / "data.csv"
        assert bpy.ops.springworks.export_csv(filepath=str(path), **options) == {"FINISHED"}
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        return dict(zip(header, np.array(rows, dtype=float).T, strict=True))

    return run


@pytest.mark.parametrize("unit", [1.0, 0.25])
def test_every_column_follows_theory_in_si_units(scene, export, unit):
    scene.unit_settings.scale_length, scene.gravity.z = unit, -G / unit
    hang("SPRING_3D")[2].name = "S"
    table, t = export(step=0.1), np.arange(241) / 240
    sunk, speed = drop(t, 20), G / np.sqrt(20) * np.sin(np.sqrt(20) * t)
    expected = {
        "Frame": 1 + 24 * t,
        "Time (s)": t,
        "Length of S (m)": 3 * unit + sunk,
        "Stretch of S (m)": sunk,
        "Tension of S (N)": 20 * sunk,
        "X of Weight (m)": 0,
        "Y of Weight (m)": 0,
        "Z of Weight (m)": -3 * unit - sunk,
        "Velocity X of Weight (m/s)": 0,
        "Velocity Y of Weight (m/s)": 0,
        "Velocity Z of Weight (m/s)": -speed,
        "Speed of Weight (m/s)": abs(speed),
        "Kinetic energy (J)": speed**2 / 2,
        "Potential energy (J)": 10 * sunk**2 - G * (3 * unit + sunk),
        "Total energy (J)": -G * 3 * unit,
    }
    for name, unit_name in (("Acceleration", "m/s²"), ("Spin", "rad/s"), ("Contact Force", "N")):
        expected |= {f"{name} {axis} of Weight ({unit_name})": 0 for axis in "XYZ"}
    assert_allclose(table["Acceleration Z of Weight (m/s²)"], 20 * sunk - G, atol=1e-4)
    expected["Acceleration Z of Weight (m/s²)"] = table["Tension of S (N)"] - G
    assert list(table) == list(expected)
    for name, values in expected.items():
        assert_allclose(table[name], values, atol=2e-5, err_msg=name)


def test_rows_are_the_frames_shown_under_an_animated_hook_and_remapped_time(scene, export):
    hook, weight, _ = hang()
    key(hook, "location", {1: 0, 40: 2}, index=0)
    assign(scene.render, frame_map_old=200, frame_map_new=100)
    scene.springworks.preroll = 4
    table = export()
    assert scene.frame_current == 1
    shown = path_of(weight, table["Frame"])
    assert_allclose([table[f"{axis} of Weight (m)"] for axis in "XYZ"], shown.T, atol=1e-5)


def test_stretch_is_from_the_rest_length_when_that_is_settled_away_from_or_keyed(scene, export):
    link = hang("SPRING_3D")[2]
    link.name, scene.springworks.settle = "S", True
    assert_allclose(export()["Stretch of S (m)"], G / 20, atol=1e-6)
    key(link, "springworks.link.rest_length", {1: 3, 20: 2})
    table = export()
    assert_allclose(table["Stretch of S (m)"], table["Tension of S (N)"] / 20, atol=1e-9)


def test_a_torsion_link_has_units_of_turning_and_selection_narrows_the_table(export):
    link = hang("TORSION", rest_angle=0.5)[2]
    link.name = "T"
    select(link)
    table = export(only_selected=True)
    assert list(table)[2:-3] == ["Angle of T (rad)", "Twist of T (rad)", "Torque of T (N·m)"]
    assert (table["Twist of T (rad)"][0], table["Torque of T (N·m)"][0]) == (-0.5, -10)


def test_no_name_becomes_a_formula(export):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", 'a",=1', "a;=1", "a\n=1", "Büro 重"]
    for name in names:
        cube(name, role="DYNAMIC")
    header = list(export())
    assert len(header) == 5 + 16 * len(names)
    for name in (*names[:4], names[5], names[-1]):
        assert f"Speed of {name} (m/s)" in header
    for cell in header:
        assert not any(re.match(r"\s*[=+\-@]", part) for part in re.split(r"[;\t\n]", cell)), cell


def test_a_refused_or_stopped_export_leaves_the_old_file(scene, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("old")

    def refused(words, to=path):
        with pytest.raises(RuntimeError, match=words):
            bpy.ops.springworks.export_csv(filepath=str(to))
        assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"

    empty("Plain")
    refused("no link or dynamic body")
    assert not scene.is_property_set("springworks")
    link = hang()[2]
    refused("could not be written", tmp_path / "missing" / "data.csv")
    refused("not the name of a file", tmp_path)
    refused("could not be written", tmp_path / ("x" * 300))
    refused("could not be written", path / "data.csv")
    path.chmod(0o444)
    refused("read-only")
    path.chmod(0o644)
    scene.frame_end = 50_000
    work = inside("views.csv_file").Export(scene, str(path), 1.0, False, False).work()
    next(work)
    work.close()
    link.springworks.link.object_a = None
    refused("has no end A")
    bpy.data.objects.remove(link)
    scene.springworks.settle = True
    refused('"Weight" stopped')


def test_a_symbolic_link_is_written_through_and_a_loop_is_refused(export, tmp_path):
    hang()
    target, link = tmp_path / "target.csv", tmp_path / "data.csv"
    link.symlink_to(target)
    target.symlink_to(link)
    with pytest.raises(RuntimeError, match="could not be written"):
        export()
    target.unlink()
    target.touch(0o600)
    export()
    assert link.is_symlink() and "Frame" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o600


def test_semicolons_come_with_decimal_commas(export, tmp_path):
    hang()[2].name = "a.b,=1"
    table, path = export(), tmp_path / "other.csv"
    bpy.ops.springworks.export_csv(filepath=str(path), separator="SEMICOLON")
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, delimiter=";")
    assert header == [name.replace(",=", ",'=") for name in table] and "." not in str(rows)
    assert_allclose(np.char.replace(rows, ",", ".").astype(float).T, list(table.values()))
