import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from stage import (
    assign,
    cube,
    empty,
    hang,
    join,
    key,
    live_and_baked,
    matrices,
    path_of,
    problems,
    seconds,
    select,
)
from theory import G, drop, solve, solve_line

FRAMES = np.arange(1, 50)
TIMES = seconds(FRAMES)
STOPS = {
    "use_max_length": True,
    "max_length": 3.4,
    "use_min_length": True,
    "min_length": 3.1,
    "stop_stiffness": 500,
}
TWO_WAY = {"use_two_way_damping": True, "compression_damping": 0.5, "rebound_damping": 3}
LAWS = {
    "cord": (
        "CORD",
        {"quadratic_stiffness": 30, "rest_length": 3.5},
        lambda e, v: 30 * max(e - 0.5, 0) ** 2,
    ),
    "linear cord": (
        "CORD",
        {"cord_law": "LINEAR", "rest_length": 3.5},
        lambda e, v: 20 * max(e - 0.5, 0),
    ),
    "no length": (
        "CORD",
        {"quadratic_stiffness": 2, "rest_length": 0},
        lambda e, v: 2 * (e + 3) ** 2,
    ),
    "custom": (
        "CUSTOM",
        {"quadratic_stiffness": 7, "cubic_stiffness": 9},
        lambda e, v: 20 * e + 7 * e * abs(e) + 9 * e**3 + 2 * v,
    ),
    "shock": (
        "KELVIN_VOIGT",
        {**TWO_WAY, "preload": 3},
        lambda e, v: 20 * e - 3 + (3 if v > 0 else 0.5) * v,
    ),
    "stops": ("SPRING_3D", STOPS, lambda e, v: 20 * e + 500 * (max(e - 0.4, 0) + min(e - 0.1, 0))),
}


def sinking(weight):
    return -3 - live_and_baked(weight, FRAMES)[:, 2, 3]


@pytest.mark.parametrize("name", LAWS)
@pytest.mark.once
def test_each_law_matches_scipy_live_and_baked(each_backend, name):
    kind, settings, tension = LAWS[name]
    expected = solve_line(lambda t, e, v: G - tension(e, v), 0, 0, TIMES, max_step=0.01)
    assert_allclose(sinking(hang(kind, **settings)[1]), expected, atol=3e-5)


@pytest.mark.parametrize(
    ("kind", "parallel", "series"), [("MAXWELL", 0, 20), ("STANDARD_SOLID", 20, 50)]
)
@pytest.mark.once
def test_links_with_a_damper_in_series_match_scipy(kind, parallel, series):
    def rates(_, y):
        return [y[1], G - parallel * y[0] - y[2], series * (y[1] - y[2] / 9)]

    weight = hang(kind, series_stiffness=50, damping=9)[1]
    assert_allclose(sinking(weight), solve(rates, [0, 0, 0], TIMES)[:, 0], atol=1e-5)


def test_a_drawn_curve_is_the_law_and_edits_to_it_count():
    _, weight, link = hang("CUSTOM", damping=0, curve_stretch=2, curve_force=40, use_curve=True)
    assert "New Curve" in problems()[0]
    bpy.ops.springworks.new_curve()
    assert_allclose(sinking(weight), drop(TIMES, 20), atol=1e-5)
    points = link.springworks.link.curve.nodes[0].mapping.curves[0].points
    points[2].location.y = 2
    for point in points:
        point.handle_type = "VECTOR"
    link.springworks.link.curve.nodes[0].mapping.use_clip = False
    assert_allclose(sinking(weight), drop(TIMES, 40), atol=1e-4)


@pytest.mark.parametrize(
    "limit",
    [
        {"use_break_force": True, "break_force": 14},
        {"use_break_stretch": True, "break_stretch": 0.7},
    ],
)
def test_a_link_breaks_at_the_same_instant_after_a_jump(limit):
    _, weight, link = hang("SPRING_3D", **limit)
    instant = np.arccos(1 - 14 / G) / np.sqrt(20)
    speed, after = G / np.sqrt(20) * np.sin(np.sqrt(20) * instant), np.maximum(TIMES - instant, 0)
    expected = drop(np.minimum(TIMES, instant), 20) + speed * after + G / 2 * after**2
    assert -3 - path_of(weight, [49])[0, 2] == pytest.approx(expected[-1], abs=1e-5)
    assert link.springworks.link.tension == 0
    assert_allclose(sinking(weight), expected, atol=1e-5)


def test_a_torsion_link_winds_up_by_whole_turns_behind_a_keyed_anchor(scene):
    scene.use_gravity = False
    crank, wheel = empty("Crank"), cube("Wheel", (0, 0, 1), mass=6)
    key(crank, "rotation_euler", {1: 0, 97: 120}, "LINEAR", index=2)
    link = join(crank, wheel, "TORSION", stiffness=4, damping=0).springworks.link
    lag = 15 * np.sin(2 * TIMES)
    assert_allclose(live_and_baked(wheel, FRAMES)[:, 1, 0], np.sin(30 * TIMES - lag), atol=1e-4)
    scene.frame_set(20)
    assert link.angle == pytest.approx(-lag[19], abs=1e-4)
    assert link.frequency == pytest.approx(1 / np.pi)


def test_frequency_and_damping_ratio_set_and_follow_k_and_c():
    hook, weight, obj = hang()
    link, weight.springworks.body.mass = obj.springworks.link, 3
    assign(link, frequency=2, damping_ratio=0.25)
    assert (link.stiffness, link.damping) == pytest.approx((3 * (4 * np.pi) ** 2, 6 * np.pi))
    link.frequency = 1
    assert link.damping_ratio == pytest.approx(0.25)
    assign(hook.springworks.body, role="DYNAMIC", mass=3)
    assert link.frequency == pytest.approx(np.sqrt(2))


def test_the_critically_damped_preset_does_not_overshoot():
    _, weight, _ = hang("SPRING_3D")
    bpy.ops.springworks.apply_preset(preset="CRITICAL")
    rate = 4 * np.pi
    expected = G / rate**2 * (1 - (1 + rate * TIMES) * np.exp(-rate * TIMES))
    assert_allclose(sinking(weight), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "stretch"),
    [("LINEAR", G / 20), ("CUBIC", (G / 8) ** (1 / 3)), ("CORD", np.sqrt(G / 5))],
)
def test_carry_load_keeps_the_weight_where_it_is(kind, stretch):
    _, weight, link = hang(kind, cubic_stiffness=8, quadratic_stiffness=5)
    bpy.ops.springworks.carry_load()
    assert link.springworks.link.rest_length == pytest.approx(3 - stretch)
    assert_allclose(sinking(weight), 0, atol=1e-5)


def test_carry_load_shares_the_load_of_a_whole_rig():
    upper, lower = cube("Upper", (0, 0, -3)), cube("Lower", (0, 0, -5), mass=2)
    links = [
        join(cube(f"Hook {x}", (x, 0, 0), role="ANCHOR"), upper, stiffness=50) for x in (-4, 4)
    ]
    links.append(join(upper, lower, stiffness=50))
    select(*links)
    bpy.ops.springworks.carry_load()
    assert_allclose(matrices(lower, [30])[0, :3, 3], (0, 0, -5), atol=1e-5)
    assert links[0].springworks.link.tension == pytest.approx(3 * G / 2 * 5 / 3, rel=1e-5)
    links[2].springworks.link.stiffness = 1
    with pytest.raises(RuntimeError, match="stiffer spring"):
        bpy.ops.springworks.carry_load()


def test_fixed_steps_follow_the_recurrence(each_backend, scene):
    _, weight, _ = hang()
    assign(scene.springworks, accuracy="FIXED", steps_per_second=48)
    stretch, speed, expected = 0.0, 0.0, []
    for _ in range(98):
        expected.append(stretch)
        speed += (G - 20 * stretch - 2 * speed) / 48
        stretch += speed / 48
    assert_allclose(sinking(weight), expected[::2], atol=1e-6)
    scene.springworks.steps_per_second = 2
    assert_allclose(sinking(weight)[-1], G / 20, rtol=0.02)
    assert "smoothed" in problems()[0]
