"""The numbers behind the overlay and the graphs. tests/window looks at their pixels."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from numpy.testing import assert_allclose
from stage import assign, cube, empty, hang, inside, join, key, path_of, select, session, tumbler
from theory import G, drop

OMEGA = np.sqrt(20)


def history(scene, until, *objects):
    scene.frame_set(scene.frame_current)
    lookahead = inside("views.lookahead").lookahead_of(session())
    uids = [obj.session_uid for obj in objects]
    lookahead.ask_for_history(session(), until, uids)
    while lookahead.is_busy():
        lookahead.work(session(), scene, deadline=0)
    return lookahead.ask_for_history(session(), until, uids)


def plot(scene, kind, active):
    record = history(scene, 25)
    subject = inside("views.graphs").subjects_of(session(), active).get(kind)
    return inside("views.plots").plot_of(kind, record, (1, 25), subject)


def test_each_graph_follows_theory(scene):
    hook, weight, link = hang("SPRING_3D")
    t = np.arange(97) / 96
    sunk, rate = drop(t, 20), G / OMEGA * np.sin(OMEGA * t)
    potential = (rate**2).max() / 2 - rate**2 / 2
    for kind, active, label, x, curves in (
        ("LENGTH", link, "Length (m)", t, [3 + sunk]),
        ("TENSION", weight, "Tension (N)", t, [20 * sunk]),
        ("POSITION", link, "Position (m)", t, [-3 - sunk]),
        ("SPEED", hook, "Speed (m/s)", t, [abs(rate)]),
        ("PHASE", link, "Rate (m/s)", sunk, [rate]),
        ("PHASE", weight, "Velocity Z (m/s)", -3 - sunk, [-rate]),
        ("FORCE", link, "Tension (N)", sunk, [20 * sunk]),
        ("ENERGY", link, "Energy (J)", t, [rate**2 / 2, potential, rate**2 / 2 + potential]),
    ):
        found = plot(scene, kind, active)
        assert found.y_label == label
        assert_allclose(found.x, x, atol=1e-5)
        assert_allclose([curve.y for curve in found.curves], curves, atol=5e-5, err_msg=kind)


def test_the_net_force_is_the_sum_of_all_forces(scene):
    weight = hang("SPRING_3D")[1]
    weight.springworks.body.mass = 2
    times, rows = history(scene, 13, weight).between(1, 13)
    assert_allclose(rows.force[:, 0, 2], 20 * drop(times, 20, mass=2) - 2 * G, atol=2e-3)


def test_a_record_grows_with_its_inputs_and_only_an_edit_of_the_motion_ends_it(scene):
    hook, weight, link = hang()
    key(hook, "location", {1: 0, 60: 2}, index=0)
    record, cache = history(scene, 5, weight), session().cache
    edits = inside("properties.hooks").hooks.edits
    for field in scene.springworks.view.bl_rna.properties:
        if field.identifier not in ("rna_type", "name"):
            value = getattr(scene.springworks.view, field.identifier)
            setattr(scene.springworks.view, field.identifier, value)
    assert inside("properties.hooks").hooks.edits == edits
    weight.name = "Renamed"
    session().mark_for_check()
    assert history(scene, 45, weight) is record and session().cache is cache
    scene.frame_set(45)
    assert_allclose(record.at(45).position[0], weight.matrix_world.translation, atol=1e-6)
    link.springworks.link.stiffness = 30
    assert history(scene, 2, weight) is not record


def test_a_large_scene_records_only_what_is_asked_for_and_stops_when_full(scene, monkeypatch):
    monkeypatch.setattr(inside("runtime.history"), "_FEW", 1)
    monkeypatch.setattr(inside("runtime.history"), "MOST_BYTES", 2000)
    slow, quick = (cube("Ball", role="DYNAMIC", velocity=(v, 0, 0)) for v in (1, 5))
    assert_allclose(history(scene, 3, quick).at(3).velocity[:, 0], [5])
    assert_allclose(history(scene, 3, slow).at(3).velocity[:, 0], [1, 5])
    record = history(scene, 100, slow)
    assert record.is_full() and not record.reaches(100)


def test_the_path_is_where_the_centre_of_mass_will_be(scene):
    scene.unit_settings.scale_length = 0.5
    assign(cube("Ball", role="DYNAMIC", velocity=(2, 0, 0)).springworks.body, mass=3)
    scene.frame_set(1)
    lookahead = inside("views.lookahead").lookahead_of(session())
    lookahead.ask_for_path(session(), 25)
    while lookahead.is_busy():
        lookahead.work(session(), scene)
    timeline, t = session().plan.timeline, np.arange(25) / 24
    points = inside("views.overlay").path_points(session().cache, timeline, range(1, 26), [0])
    assert_allclose(points[0].T, [2 * t, 0 * t, -G * t**2 / 2], atol=1e-5)


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("few", [0, 16])
def test_drawn_ends_are_as_far_apart_as_the_simulation_says(scene, monkeypatch, hidden, few):
    rigs = inside("views.rig")
    monkeypatch.setattr(rigs, "_FEW", few)
    hook, weight, link = tumbler()
    bpy.ops.object.armature_add(location=(2, 0, 0))
    arm = bpy.context.object
    key(arm, 'pose.bones["Bone"].location', {1: 0, 20: 1}, index=0)
    key(hook, "location", {1: 0, 20: -1}, index=1)
    arm.springworks.body.role, weight.scale = "ANCHOR", (1, 2, 0.5)
    other = join(arm, weight, bone_a="Bone", point_a=(0, 1, 0))
    for obj in (hook, weight, arm, link, other):
        obj.hide_viewport = hidden
    scene.frame_set(12)
    rig = rigs.rig_of(session())
    worlds = rig.worlds(session(), scene, {o.session_uid for o in bpy.context.visible_objects})
    ends = rigs.carried(worlds[rig.link_places], rig.link_points)
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    assert_allclose(lengths, session().shown.readings[:, 0], atol=1e-5)


def test_a_hinge_rests_with_its_needle_on_the_drawn_limit(scene):
    select(cube("Bob", (2, 0, 0)), empty("Pivot"))
    bpy.ops.springworks.add_joint(kind="HINGE")
    assign(bpy.context.object.springworks.joint, use_limits=True, lower_angle=-0.4, upper_angle=0.9)
    scene.frame_set(20)
    rig, marks = inside("views.rig").rig_of(session()), inside("views.joint_marks")
    worlds = rig.worlds(session(), scene, set(rig.place_uids))
    frames = marks.frames_of(rig.joints, worlds)
    drawn = marks.marks_of(rig.joints, frames, worlds[:1, :3, 3], np.ones(1))
    lowest = (np.cos(0.4), 0, -np.sin(0.4))
    assert_allclose(drawn.limits[0, 1], lowest, atol=1e-5)
    assert_allclose(drawn.limits[-1, 0], (np.cos(0.9), 0, np.sin(0.9)), atol=1e-5)
    assert_allclose(Vector(drawn.needles[0, 1]).normalized(), lowest, atol=1e-4)


def test_snapping_takes_the_point_of_the_body_that_is_at_the_cursor(scene):
    _, weight, link = tumbler()
    weight.scale = (2, 1, 0.5)
    scene.frame_set(15)
    scene.cursor.location = weight.matrix_world @ Vector((0.1, -0.5, 0.2))
    bpy.ops.springworks.snap_point(end="B")
    assert_allclose(link.springworks.link.point_b, (0.1, -0.5, 0.2), atol=1e-5)
    bpy.ops.springworks.snap_point(end="A")
    assert link.springworks.link.use_point_a
    assert_allclose(link.springworks.link.point_a, scene.cursor.location, atol=1e-6)
    link.springworks.link.object_a.scale.x = 0
    with pytest.raises(RuntimeError, match="scale of zero"):
        bpy.ops.springworks.snap_point(end="A")
    link.springworks.link.object_a = None
    with pytest.raises(RuntimeError, match="has no end A"):
        bpy.ops.springworks.snap_point(end="A")


@pytest.mark.parametrize(
    "values", [[0, 0], [3, 3], [-1e-7, 2e-7], [1e9, 1e9 + 5], [np.nan], [0, 7]]
)
def test_axis_labels_are_distinct_and_true(values):
    scales = inside("views.ticks")
    low, high = scales.extent([np.array(values, dtype=float)])
    ticks = scales.ticks(low, high, 6)
    assert 2 <= len(ticks) <= 7
    for value, label in ticks:
        assert abs(float(label.replace("−", "-")) - value) < 1e-6 * (high - low)


def test_thinning_a_long_curve_keeps_its_spikes():
    y = np.zeros(100_001)
    y[[777, 5001]] = 3, -2
    points = inside("views.plots").thinned(np.arange(len(y)), y, 300)
    assert len(points) < 1000 and points[-1, 0] == 100_000
    assert points[points[:, 1] != 0].tolist() == [[777, 3], [5001, -2]]


def test_a_fault_that_is_found_by_looking_ahead_is_shown_at_once(scene):
    _, weight, link = hang()
    key(link, "springworks.link.damping", {45: 2, 50: -2})
    scene.frame_set(10)
    assert not session().problems()
    history(scene, 50, weight)
    assert "damping" in session().problems()[0].message
    assert inside("views.rig").session_to_draw(scene) is session()


def test_shortening_the_range_ends_the_work_on_the_longer_one(scene):
    record = history(scene, 5, hang()[1])
    lookahead = inside("views.lookahead").lookahead_of(session())
    lookahead.ask_for_history(session(), 90_000, [])
    lookahead.work(session(), scene, deadline=0)
    assert lookahead.is_busy()
    assert lookahead.ask_for_history(session(), 5, []) is record and not lookahead.is_busy()


def test_the_outline_of_a_box_is_on_its_corners_unless_it_is_hidden(scene):
    box = cube("Box", role="DYNAMIC", collision_shape="BOX", angular_velocity=(1, 2, 3))
    box.scale = (1, 2, 3)
    cube("Ball", (9, 0, 0), role="DYNAMIC", collision_shape="SPHERE")
    scene.frame_set(8)
    (lines,) = inside("views.overlay").shown_outlines(session().plan, {box.session_uid})
    points = lines.reshape(-1, 1, 3)
    corners = [box.matrix_world @ vertex.co for vertex in box.data.vertices]
    apart = np.linalg.norm(points - corners, axis=2)
    assert apart.min(axis=0).max() < 1e-5 and apart.min(axis=1).max() < 1e-5


def test_a_bouncing_ball_is_recorded_as_shown_and_rests_with_no_net_force(scene):
    cube("Floor", (0, 0, -2), size=2, role="ANCHOR", collision_shape="BOX", restitution=0.3)
    ball = cube("Ball", role="DYNAMIC", collision_shape="SPHERE", restitution=0.3, mass=2)
    record, frames = history(scene, 24, ball), range(1, 25)
    assert_allclose([record.at(f).position[0] for f in frames], path_of(ball, frames), atol=1e-6)
    forces = [record.at(frame).force[0, 2] for frame in (3, 24)]
    assert_allclose(forces, [-2 * G, 0], atol=1e-2)
