import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation
from tails import DOWN, joints_of, play, ringing, run_of, tips

import physics_core as pc
from physics_core import chains


def nudge(time):
    return (0.01 * (time > 0.01), 0, 0)


def sway(time):
    return (0.1 * (1 - np.cos(5 * time)), 0, 0)


@pytest.mark.parametrize(
    ("count", "fps", "frequency", "ratio", "taper"),
    [(1, 24, 2, 0.0, 0), (2, 12, 1, 0.1, 0), (7, 60, 3, 0.4, 0.7), (20, 24, 2, 0.05, 0),
     (3, 30, 9, 0.05, 0)],
)  # fmt: skip
def test_a_chain_rings_as_typed(count, fps, frequency, ratio, taper):
    seconds = round(4 / frequency * fps + 3) / fps
    options = {"frequency": frequency, "damping_ratio": ratio, "taper": taper}
    x = tips(seconds, count, every=0.25, place=nudge, fps=fps, **options)[:, 0]
    times = np.arange(len(x)) / (4 * fps)
    late = times > 2 / fps + 0.7 / frequency
    found = ringing(times[late], x[late], frequency, ratio)
    assert found[0] == pytest.approx(frequency, rel=0.005)
    assert found[1] == pytest.approx(ratio, abs=0.005)


def test_a_rod_follows_its_equation_of_motion():
    def slope(time, y):
        forcing = 1.5 * (2.5 * np.cos(5 * time) * np.cos(y[0]))
        return y[1], -forcing - (2 * np.pi) ** 2 * y[0] - 0.4 * 2 * np.pi * y[1]

    times = np.arange(49) / 24
    angle = solve_ivp(slope, (0, 2), (0, 0), t_eval=times, rtol=1e-9, atol=1e-11).y[0]
    x = tips(2, 1, place=sway, frequency=1.0, damping_ratio=0.2)[:, 0]
    assert_allclose(x - sway(times)[0], np.sin(angle), atol=0.02 * np.abs(angle).max())


def test_a_rod_sags_until_its_spring_carries_it():
    angle = brentq(lambda a: (2 * np.pi) ** 2 * a - 0.5 * 1.5 * 9.81 * np.cos(a), 0, 2)
    options = {"frequency": 1.0, "damping_ratio": 1.0, "gravity": 0.5}
    assert tips(3, 1, **options)[-1, 2] == pytest.approx(-np.sin(angle), rel=1e-4)
    assert_allclose(tips(0.5, 1, world={"settle": True}, **options)[:, 2], -np.sin(angle), 1e-3)


def test_subdividing_a_tail_does_not_change_its_swing():
    coarse, fine = (tips(1, count, place=sway) for count in (5, 20))
    assert_allclose(coarse, fine, atol=0.002)


def test_steady_travel_and_unfelt_travel_bend_nothing():
    times = np.arange(25) / 24
    assert_allclose(tips(1, place=lambda t: (7 * t, 0, 0))[:, 0], 7 * times, atol=1e-6)
    assert_allclose(tips(1, place=sway, travel=0.0)[:, 0], sway(times)[0], atol=1e-9)


def test_nothing_moves_before_the_animation_does():
    x = tips(1, place=lambda t: (max(t - 0.5, 0), 0, 0))[:, 0]
    assert not x[:13].any() and x[15] < 0.1


@pytest.mark.parametrize("turns", [False, True])
def test_a_cut_does_not_whip_the_chain(turns):
    half_turn = Rotation.from_euler("z", 170, degrees=True)
    run = run_of(
        1,
        place=lambda t: (t + 30 * (t > 0.5) * (not turns), 0, 0),
        turn=lambda t: half_turn if turns and t > 0.5 else Rotation.identity(),
    )
    joints = joints_of(run, range(25), 0.2)
    assert_allclose(
        joints[:, -1, 1, 0] - joints[:, 0, 0, 0], [0] * 13 + [-0.17365 * turns] * 12, atol=1e-4
    )


def test_keyed_reset_and_influence_put_it_on_its_animation():
    switch = pc.Track([0, 0.5, 0.75], [0, 1, 0], "step")
    for name, track in (
        ("reset", switch),
        ("influence", pc.Track(switch.times, [1, 0, 1], "step")),
    ):
        z = tips(1, gravity=1.0, **{name: track})[:, 2]
        assert z[11] < -0.05 and not z[12:18].any() and z[20] < -0.01


def test_no_bone_turns_past_its_limit():
    joints = play(1, 3, frequency=0.3, gravity=1.0, damping_ratio=1.0, angle_limit=0.2)
    rods = joints[:, :, 1] - joints[:, :, 0]
    slopes = -np.arctan2(rods[..., 2], rods[..., 1])
    assert np.abs(np.diff(slopes, prepend=0)).max() < 0.2 + 1e-6
    assert_allclose(slopes[-1], [0.2, 0.4, 0.6], atol=1e-3)


def test_stretch_gives_along_the_bone_as_a_mass_on_a_spring():
    z = tips(2, 1, turn=lambda t: DOWN, gravity=1.0, stretch=1.0, frequency=3.0, damping_ratio=0.1)
    assert_allclose(ringing(np.arange(46) / 24, z[3:, 2], 3, 0.1), (3, 0.1), rtol=0.01)
    assert z[-1, 2] == pytest.approx(-1 - 9.81 / (6 * np.pi) ** 2, abs=1e-3)


def test_wind_and_fields_push_like_gravity():
    calm = {"damping_ratio": 1.0, "frequency": 3.0}
    sag = tips(1, gravity=1.0, world={"gravity": (5, 0, 0)}, **calm)
    assert sag[-1, 0] > 0.01
    assert_allclose(tips(1, world={"wind": (5, 0, 0)}, drag=0.2, **calm), sag, atol=1e-9)
    fan = pc.Field("wind", axis=(1, 0, 0), strength=10.0)
    assert_allclose(tips(1, things=[fan], mass=2.0, **calm), sag, atol=1e-9)


def test_a_limp_chain_that_is_flung_about_stays_whole_and_comes_to_hang():
    def fling(time):
        return (np.sin(9 * min(time, 1)), np.sin(7 * min(time, 1)), 0)

    joints = play(4, 12, place=fling, frequency=0.2, damping_ratio=1.0, gravity=1.0)
    assert np.abs(np.diff(joints[-12:], axis=0)).max() < 0.2 and joints[-1, -1, 1, 2] < -0.8


def test_a_lightly_damped_loop_is_the_steady_response():
    def shake(time):
        return (0.002 * np.sin(2 * np.pi * time), 0, 3 * time)

    run = run_of(1, 1, place=shake, loops=True, frequency=1.2, damping_ratio=0.01)
    joints = joints_of(run, range(30), 1.0)
    gain = 1.5 / (1.2**2 - 1 + 2j * 0.01 * 1.2)
    steady = 0.002 * (gain * np.exp(2j * np.pi * np.arange(30) / 24)).imag
    assert_allclose(joints[:, 0, 1, 0] - joints[:, 0, 0, 0], steady, atol=0.02 * steady.max())
    assert not run.unrepeated and not run.unlooped


@pytest.mark.parametrize(("ratio", "gravity", "unrepeated"), [(0.1, 1.0, []), (0.0, 0.0, [0])])
def test_a_wide_swing_repeats_unless_nothing_damps_its_resonance(ratio, gravity, unrepeated):
    def shake(time):
        return (0.2 * gravity + 0.002) * np.array([np.sin(2 * np.pi * time), 0, 0])

    options = {"frequency": 1.0, "damping_ratio": ratio, "gravity": gravity}
    run = run_of(1, 3 if gravity else 1, place=shake, loops=True, **options)
    last, first = joints_of(run, [24 - 1e-6, 24], 0.3)
    assert run.unrepeated == unrepeated
    assert unrepeated or np.abs(last - first).max() < 1e-5


def test_a_loop_says_when_its_animation_does_not_close():
    run = run_of(1, 1, turn=lambda t: Rotation.from_euler("z", 2 * t), loops=True)
    run.reach(0)
    assert run.unlooped == [0]


@pytest.mark.parametrize("stiffness", [20.0, 1e7])
def test_a_tie_shares_a_load_between_two_rods(stiffness):
    ends = pc.Anchor("a"), pc.Anchor("b")
    link = pc.Link(
        *ends, point_a=(0, 1, 0), point_b=(0, 1, 0), stiffness=stiffness, rest_length=0.48
    )
    run = run_of(
        2, 1, roots=((0, 0, 0), (0.5, 0, 0)), ties=[chains.Tie(link, 0, 1)], damping_ratio=1.0
    )
    spring = (4 * np.pi) ** 2 / 3
    pulled = 0.02 * stiffness / (spring + 2 * stiffness)
    assert_allclose(joints_of(run, [48], 1.0)[0, :, 1, 0], [pulled, 0.5 - pulled], atol=1e-5)


def test_a_load_bends_a_rod_and_slows_it_as_a_point_mass_does(each_backend):
    mass, along, spring = 0.5, 0.8, (8 * np.pi) ** 2 / 3
    options = {"frequency": 4, "damping_ratio": 0.1, "backend": each_backend}
    heights = tips(8, 1, loads=[chains.Load(0, along, mass, since=0.5)], **options)[:, 2]
    assert not heights[:12].any()
    assert heights[-1] == pytest.approx(-mass * 9.81 * along / spring, rel=2e-3)
    slowing = np.sqrt(1 + 3 * mass * along**2)
    found = ringing(np.arange(14, 193) / 24, heights[14:], 4 / slowing, 0.1 / slowing)
    assert found[0] == pytest.approx(4 / slowing, rel=0.03)
    assert found[1] == pytest.approx(0.1 / slowing, abs=0.01)


def test_a_heavy_load_pulls_a_light_chain_straight_down():
    tip = tips(4, 10, loads=[chains.Load(9, 1.0, 100.0)], world={"settle": True}, frequency=0.5)
    assert_allclose(tip[:, 2], -1.0, atol=0.02)


@pytest.mark.parametrize(
    ("link", "body", "is_guyed", "loads"),
    [
        ({}, {}, False, [(0, 1.0, 2.5, 0.0), (1, 0.5, 1.25, 0.0)]),
        ({}, {"release_time": 2.0}, False, [(0, 1.0, 2.5, 2.0), (1, 0.5, 1.25, 2.0)]),
        ({}, {}, True, []),
        ({"break_force": 1.0}, {}, False, []),
        ({}, {"follow_frequency": 1.0}, False, []),
    ],
)
def test_hooks_share_a_rig_that_hangs_from_them_alone(link, body, is_guyed, loads):
    scene = pc.Scene()
    left, right, post = (scene.add(pc.Anchor(position=(x, 0, 1))) for x in (-1, 1, 3))
    seat, bag = scene.add(pc.Body(mass=3, **body)), scene.add(pc.Body(mass=2, position=(0, 0, -1)))
    for end in (left, right, bag, post)[: 3 + is_guyed]:
        scene.add(pc.Link(end, seat, stiffness=10, **link))
    hooks = {left: chains.Load(0, 1.0, 1.0), right: chains.Load(1, 0.5, 0.5)}
    assert list(chains.loads_in(scene, hooks)) == loads


def test_bad_settings_name_the_chain():
    with pytest.raises(pc.SceneError, match=r'Chain "Tail": frequency must be from 0 to 100'):
        chains.Chain("Tail", frequency=1e6)


def test_the_solve_is_the_same_on_each_backend(each_backend):
    """Against one dense solve, on a forked tree."""
    from physics_core.chains.articulated import DenseSolve, solve_levels, solver_for

    parents, random = [-1, -1, 0, 0, 1, 3, 3], np.random.default_rng(0)
    skeleton = chains.Skeleton([chains.Bone("", parent, 0) for parent in parents])
    axes, spatial, joint = (random.normal(size=(7, *shape)) for shape in ((6, 3), (6, 8), (3, 5)))
    for table, size in ((spatial, 6), (joint, 3)):
        table[:, :, :size] = table[:, :, :size] @ table[:, :, :size].swapaxes(1, 2)
    moved = np.einsum("ij,jab->iajb", skeleton.from_root(np.eye(7)), axes).reshape(7, 6, 21)
    own = np.eye(21).reshape(7, 3, 21)
    matrix = sum(
        np.einsum("nai,nab,nbj->ij", m, t[:, :, :-2], m)
        for m, t in ((moved, spatial), (own, joint))
    )
    loads = sum(
        np.einsum("nai,nak->ik", m, t[:, :, -2:]) for m, t in ((moved, spatial), (own, joint))
    )
    for solve in (solver_for(each_backend, skeleton), solve_levels, DenseSolve(skeleton)):
        steps, motions = solve(skeleton, axes, spatial.copy(), joint)
        assert_allclose(steps.reshape(21, 2), np.linalg.solve(matrix, loads), atol=1e-9)
        assert_allclose(motions, moved @ steps.reshape(21, 2), atol=1e-9)


def test_a_swing_is_the_same_in_loops_as_in_arrays(each_backend):
    from physics_core.chains.articulated import LOOPS

    def turn(time):
        return Rotation.from_rotvec(np.sin(5 * time) * np.array([0.5, 1.0, 0.8]))

    options = {"turn": turn, "gravity": 1.0, "stretch": 0.3, "roots": ((0, 0, 0), (1, 0, 0))}
    loops = run_of(0.5, 4, backend=each_backend, **options)
    if each_backend != "numba":
        loops._solve = LOOPS
    arrays = joints_of(run_of(0.5, 4, **options), range(12), 0.25)
    assert_allclose(joints_of(loops, range(12), 0.25), arrays, atol=1e-6)
