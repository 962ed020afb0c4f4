import numpy as np
import pytest
from numpy.testing import assert_allclose

from physics_core.analysis.measurements import TableError, read_law, read_motion


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "t,x,z\n0,0.5,-1\n0.1,0.25,-1.5\n0.35,0,2\n",
        "\ufeffTime (s);X [cm];Z [cm]\r\n0;50;-100\r\n0,1;25,0;-150\r\n;;\r\n0,35;0;200\r\n",
        "mass A\nt\tx\tv_{x}\tz\t\n0,000E0\t5,000E-1\t\t-1,000E0\t\n"
        "1E-1\t0,25\t3\t-1,5\n0,2\t\t\t\n0,35\t0\t1\t2",
        'Time, x and z of run 3\n\n"Note","Z/mm","TIME (MS)","Position x (m)"\n'
        'a,"-1,000",0,0.5\n"b, c","−1,500.0",100,0.25\n,2000,350,0\n',
        "t;T (°C);x;z\ns;;mm;m\n0,35;20;0;2\n0,1;20;250;-1,5\n0;20;500;-1\n0;20;500;-1\n",
        "# logger 2\nt_ms x_m z_m\n0 .5 -1\n100  .25 -1.5\n350 0 +2\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved, text):
    times, positions = read_motion(saved(text))
    assert_allclose(times, [0, 0.1, 0.35])
    assert_allclose(positions, [[0.5, np.nan, -1], [0.25, np.nan, -1.5], [0, np.nan, 2]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t;x\n0;1,250\n1;2,500\n", 'Line 2 has "1,250", which may mean 1250 or 1.25'),
        ("t,x\n0,0,1,5\n0,1,2,5\n", "Line 2 has 4 cells under 2 headings"),
        ("t,x (px)\n0,1\n1,2\n", 'Line 1 gives x in "px"'),
        ("title\nt,x,x\n0,1,1\n1,2,2\n", "Line 2 has two columns for x"),
        ("t,x\n0,1\n\n1,oops\n", 'Line 4 has "oops" for x'),
        ("t,x\n0,1\n1,1e999\n", 'Line 3 has "1e999"'),
        ("t,x\n#REF!,1\n1,2\n2,3\n", 'Line 2 has "#REF!"'),
        ("t,x\n0,1\n,2\n1,3\n", "Line 3 has no time"),
        ("t,x\n0,1\n1,2\n1,3\n", "Line 4 has the same time as line 3"),
        ("t,x\n0,1\n1,2\n2,3\n0.5,1\n", "Line 5 goes from 2 s to 0.5 s"),
        ('t,x,note\n0,1,\n1,2,"a\n2,3,\n', "Line 3 opens a quotation mark"),
        ("t,position\n0,1\n1,2\n", "names no axis"),
        ("0,1\n1,2\n", "Line 1 .* heading"),
        ("", "heading"),
        ("t,x\n", "fewer than two"),
        pytest.param("t,x\n" + "0,1\n" * 100_000, "limit is 100,000", id="long"),
    ],
)
def test_a_doubtful_table_is_refused_by_line_and_cause(saved, text, message):
    with pytest.raises(TableError, match=message):
        read_motion(saved(text))


def test_a_lone_position_goes_on_the_chosen_axis(saved):
    assert_allclose(read_motion(saved("Time,Height (cm)\n0,1\n1,2\n"), 2)[1][:, 2], [0.01, 0.02])


def test_laws_are_sorted_and_in_si_units(saved):
    spring = saved("Load (kN);Extension [mm]\n0,2;10\n0;0\n0,05;5\n")
    assert_allclose(read_law(spring, False, False), [[0, 0], [0.005, 50], [0.01, 200]])
    damper = saved("Speed (rpm),Torque (N·m)\n0,0\n60,2\n")
    assert_allclose(read_law(damper, True, True), [[0, 0], [2 * np.pi, 2]])


@pytest.mark.parametrize("form", ["Video 1: {}", "{} Run #1"])
def test_a_heading_may_name_its_run(saved, form):
    heading = ",".join(map(form.format, ("Time (s)", "X (cm)", "Y (m/s)")))
    times, positions = read_motion(saved(f"{heading}\n0,1,7\n0.1,2,7\n"))
    assert_allclose(np.c_[times, positions[:, :2]], [[0, 0.01, np.nan], [0.1, 0.02, np.nan]])
