import numpy as np
import pytest
from rigs import hang, lone

import physics_core as pc

NAN = float("nan")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("mass", value) for value in (0, -1, NAN, np.inf, "heavy", None, [1, 2])],
        *[("position", value) for value in ((0, 0), (0, NAN, 0), "abc", 3)],
        *[("inertia", value) for value in ((1, 0, 1), [[1, 2, 0], [2, 1, 0], [0, 0, 1]], (1, 1))],
        ("position", pc.Track([0, 1], [(0, 0, 0), (1, 0, 0)])),
        ("orientation", (0, 0, 0, 0)),
        ("velocity", (np.inf, 0, 0)),
        ("drag", -1),
        ("release_time", -1),
    ],
)
def test_a_bad_body_is_named_with_its_field(field, value):
    with pytest.raises(pc.SceneError, match=f'"weight".*{field}'):
        pc.Body("weight", **{field: value})


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("stiffness", NAN),
        ("stiffness", -1),
        ("stiffness", pc.Track([0, 1], [(0, 0, 0), (1, 0, 0)])),
        ("damping", pc.Track([0, 1], [1, -1])),
        ("rest_length", -1),
        ("axis", (0, 0, 0)),
        ("curve", [(0, 0)]),
        ("curve", [(1, 0), (0, 1)]),
        ("break_force", 0),
        ("series_stiffness", 3),
    ],
)
def test_a_bad_link_is_named_with_its_field(field, value):
    with pytest.raises(pc.SceneError, match=f'"weight".*{field}'):
        hang(**{field: value})


@pytest.mark.parametrize(
    ("times", "values"), [([], []), ([0, 0], [1, 2]), ([0, 1], [1]), ([0, 1], [1, NAN])]
)
def test_a_bad_track_is_refused(times, values):
    with pytest.raises(pc.SceneError, match="Track"):
        pc.Track(times, values)


@pytest.mark.parametrize(
    "options",
    [
        {"times": [1, 0.5]},
        {"times": [-1, 0]},
        {"times": [0, NAN]},
        {"times": [1], "tolerance": 0},
        {"times": [1], "tolerance": 1},
        {"times": [1], "steps_per_second": 0},
    ],
)
def test_a_bad_run_is_refused(options):
    with pytest.raises(pc.SceneError, match=list(options)[-1]):
        pc.simulate(hang()[0], **options)


def test_ends_must_differ_and_be_in_the_scene():
    scene, body = lone()
    with pytest.raises(pc.SceneError, match="same"):
        pc.Link(body, body)
    scene.add(pc.Link(body, pc.Body("stranger")))
    with pytest.raises(pc.SceneError, match=r"stranger.*not added"):
        pc.simulate(scene, [1])


def test_a_field_changed_later_is_checked_too():
    scene, body = lone()
    body.mass = -2
    with pytest.raises(pc.SceneError, match="mass"):
        pc.simulate(scene, [1])


def test_empty_scenes_and_times_give_empty_results():
    assert pc.simulate(pc.Scene(), [0, 1]).energy().tolist() == [0, 0]
    scene, body = lone()
    assert pc.simulate(scene, []).position(body).shape == (0, 3)


def test_a_scene_too_stiff_stops_with_the_body_and_the_time():
    with pytest.raises(pc.SimulationError, match=r'"weight" stopped at t = .*too quick'):
        pc.simulate(hang(stiffness=1e14, speed=1)[0], [1], tolerance=1e-8)


@pytest.mark.parametrize("options", [{}, {"steps_per_second": 100}])
def test_a_runaway_stops_instead_of_giving_nan(options):
    scene = hang(stiffness=1, cubic_stiffness=-5, axis=(0, 0, 1))[0]
    with pytest.raises(pc.SimulationError, match='"weight" stopped'):
        pc.simulate(scene, [10], **options)


@pytest.mark.parametrize("tolerance", [0.9, 1e-3, 1e-18])
def test_any_tolerance_finishes(tolerance):
    scene, weight, _ = hang(stiffness=20, damping=5)
    height = pc.simulate(scene, [0.3], tolerance=tolerance).position(weight)[0, 2]
    assert -1.5 < height < -1.1


def test_an_unknown_backend_is_refused(monkeypatch):
    monkeypatch.setenv("SPRINGWORKS_BACKEND", "fortran")
    with pytest.raises(ValueError, match="numpy or numba"):
        pc.backend()
