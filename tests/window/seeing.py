"""The overlay, its handles and the graphs, judged by the window's pixels."""

import csv
from pathlib import Path

import bpy
import numpy as np
import stage
from hands import (
    FOLDER,
    area,
    button,
    drag,
    matches,
    on_screen,
    pause,
    picture,
    press,
    send,
    shows,
    until,
    window,
)
from numpy.testing import assert_allclose

RED, BLUE, YELLOW, ORANGE = (1, 0.2, 0.12), (0.15, 0.5, 1), (1, 0.85, 0.2), (1, 0.6, 0.2)
GREEN, PINK, PATH, PLAYHEAD = (0.4, 0.95, 0.35), (1, 0.4, 0.9), (1, 0.9, 0.55), (0.33, 0.55, 0.9)
SHAPE = (0.45, 0.85, 0.55)


def start_over():
    """An empty scene, seen from the front."""
    scene = window.scene
    bpy.data.batch_remove(list(scene.objects))
    scene.property_unset("springworks")
    stage.assign(scene, frame_start=1, frame_end=72)
    scene.frame_set(1)
    scene.cursor.location = (0, 0, 50)
    view = area.spaces[0].region_3d
    stage.assign(view, view_perspective="ORTHO", view_rotation=(0.5**0.5, 0.5**0.5, 0, 0))
    stage.assign(view, view_location=(0, 0, -2), view_distance=14)
    return scene


def caught_up():
    yield from pause(2)
    lookahead = stage.inside("views.lookahead").lookahead_of(stage.session())
    yield from until(lambda: not lookahead.is_busy() and not stage.session().is_stale, 30)


def links_are_coloured_by_their_tension():
    scene = start_over()
    _, weight, _ = stage.hang("SPRING_3D")
    stage.join(stage.cube("Floor", (0, 0, -6), role="ANCHOR"), weight, "SPRING_3D", stiffness=20)
    stage.select()
    scene.frame_set(13)  # half a swing
    pixels = yield from picture("tension")
    assert shows(pixels, (0, 0, -1.5), RED) and shows(pixels, (0, 0, -5), BLUE)
    assert shows(pixels, weight.matrix_world.translation, YELLOW)
    scene.springworks.view.show_overlay = False
    pixels = yield from picture("no_overlay")
    assert not shows(pixels, (0, 0, -1.5), RED)


def an_end_is_dragged_by_its_handle_and_undone():
    start_over()
    name = stage.hang()[2].name
    link = lambda: bpy.data.objects[name].springworks.link  # noqa: E731
    bpy.ops.ed.undo_push(message="Before")
    yield from pause()
    yield from drag(on_screen((0, 0, -3)), on_screen((0.5, 0, -2.5)))
    yield from picture("dragging")
    assert link().use_point_b
    yield from press("ESC", None)
    yield from send("LEFTMOUSE", "RELEASE")
    assert not link().use_point_b and link().point_b[:] == (0, 0, 0)
    yield from drag(on_screen((0, 0, -3)), on_screen((0.5, 0, -2.5)))
    yield from send("LEFTMOUSE", "RELEASE")
    yield from pause(2)
    assert_allclose(link().point_b, (0.5, 0, 0.5), atol=0.03)
    yield from press("Z", ctrl=True)
    yield from pause(2)
    assert not link().use_point_b


def the_path_follows_a_dragged_number():
    scene = start_over()
    ball = stage.cube("Ball", (-4, 0, -3), 0.5, role="DYNAMIC", force=(3, 0, 0), velocity=(0, 0, 7))
    yield from pause(2)
    scene.springworks.view.show_path = True

    def after_a_second(mass):
        return (-4 + 3 / mass / 2, 0, -3 + 7 - 9.81 / 2)

    yield from caught_up()
    assert shows((yield from picture("path")), after_a_second(1), PATH)
    field = yield from button("mass")
    yield from drag(field, np.add(field, (70, 0)))
    yield from caught_up()
    pixels, mass = (yield from picture("path_dragged")), ball.springworks.body.mass
    yield from send("LEFTMOUSE", "RELEASE")
    assert mass > 1.2 and scene.frame_current == 1
    assert shows(pixels, after_a_second(mass), PATH) and not shows(pixels, after_a_second(1), PATH)


def arrows_point_along_velocity_and_force():
    scene = start_over()
    scene.frame_end = 13
    stage.cube("Ball", (0, 0, -1), 0.2, role="DYNAMIC", velocity=(6, 0, 0))
    stage.join(stage.empty("Hook", (-3, 0, -1)), stage.cube("Held", (-5, 0, -1), 0.2), "LINEAR")
    stage.assign(bpy.context.object.springworks.link, axis="X", rest_length=1, stiffness=10)
    arrows = dict.fromkeys(("show_velocities", "show_net_forces", "show_link_forces"), True)
    stage.assign(scene.springworks.view, **arrows)
    yield from caught_up()
    pixels = yield from picture("arrows")
    assert shows(pixels, (0.4, 0, -1), GREEN) and shows(pixels, (0, 0, -1.4), PINK)
    assert shows(pixels, (-4.6, 0, -1), ORANGE) and shows(pixels, (-4.6, 0, -1.39), PINK)


def joints_show_their_limits():
    scene = start_over()
    settings = {
        "HINGE": {"use_limits": True, "lower_angle": -0.5, "upper_angle": 1.5},
        "SLIDER": {"use_limits": True, "lower_shift": -0.5, "upper_shift": 1.0},
        "GENERIC": {"turn_z": "LIMITED", "shift_x": "LIMITED", "turn_x": "FREE"},
        "BALL": {},
        "FIXED": {},
    }
    for x, (kind, values) in zip(range(-5, 5, 2), settings.items(), strict=True):
        stage.select(stage.cube("Bob", (x, 0, -2), 0.4), stage.empty("Pivot", (x, 0, 0)))
        bpy.ops.springworks.add_joint(kind=kind)
        stage.assign(bpy.context.object.springworks.joint, **values)
    stage.select()
    scene.frame_set(5)
    pixels = yield from picture("joints")
    assert not stage.session().problems()
    assert shows(pixels, (-3.1, 0, 0.5), ORANGE) and shows(pixels, (-3.1, 0, -1), ORANGE)
    radius = 38 / (on_screen((1, 0, 0)) - on_screen((0, 0, 0)))[0]
    for turn, allowed in ((1.2, True), (-1.2, False)):  # about +Y, from straight down
        point = (-5 - radius * np.sin(turn), 0, -radius * np.cos(turn))
        assert shows(pixels, point, ORANGE) == allowed


def collision_shapes_are_outlined_where_they_are():
    scene = start_over()
    stage.cube("Box", (-3, 0, 0), role="DYNAMIC", collision_shape="BOX").scale.x = 2
    stage.cube("Ball", (0, 0, 0), role="DYNAMIC", collision_shape="SPHERE")
    stage.cube("Floor", (0, 0, -5), role="ANCHOR", collision_shape="BOX").scale.x = 9
    stage.select()
    scene.frame_set(13)
    edges = [(-4, 0, -9.81 / 8), (2, 0, -4.5)]
    for shown in (True, False):
        scene.springworks.view.show_shapes = shown
        pixels = yield from picture(f"shapes_{shown}")
        assert [shows(pixels, edge, SHAPE) for edge in edges] == [shown, shown]


def every_graph_draws_and_the_playhead_moves():
    scene = start_over()
    _, weight, link = stage.hang(damping=0.6)
    view = scene.springworks.view
    stage.assign(view, show_graphs=True, show_overlay=False)
    yield from caught_up()
    columns = []
    for frame in (10, 30, 70):
        scene.frame_set(frame)
        pixels = yield from picture("graph")
        columns.append(matches(pixels[:500, area.y : area.y + 300], PLAYHEAD).sum(axis=1).argmax())
    assert columns[0] < columns[1] and abs(np.diff(columns) @ (2, -1)) <= 3, columns
    kinds = [item.identifier for item in view.bl_rna.properties["graphs"].enum_items]
    for name, some in (("loads", kinds[7:]), ("graphs", kinds[:7])):
        view.graphs = set(some)
        assert matches((yield from picture(name))[:1000, area.y :], PLAYHEAD).sum() > 100
    stage.select(weight)
    bpy.data.objects.remove(link)
    scene.springworks.settle = True  # which a falling body cannot
    yield from caught_up()
    yield from picture("graphs_stopped")
    bpy.data.objects.remove(weight)
    yield from pause()


def is_exporting():
    return any("export_csv" in op.bl_idname for op in window.modal_operators)


def export_through_the_browser(path):
    windows = bpy.context.window_manager.windows
    bpy.ops.springworks.export_csv("INVOKE_DEFAULT", filepath=str(path))
    yield from until(lambda: len(windows) == 2, 5)
    yield from pause(2)
    for kind, value in (("MOUSEMOVE", "NOTHING"), ("RET", "PRESS")):
        windows[1].event_simulate(kind, value, x=400, y=300)
        yield


def an_export_can_be_cancelled_or_finish():
    scene, path = start_over(), Path(FOLDER) / "data.csv"
    stage.hang()
    scene.frame_end = 90_000
    yield from export_through_the_browser(path)
    yield from until(is_exporting, 5)
    yield from press("ESC")
    yield from until(lambda: not is_exporting(), 5)
    assert not list(Path(FOLDER).glob("*.csv"))
    scene.frame_end = 30
    yield from export_through_the_browser(path)
    yield from until(path.exists, 10)
    assert len(list(csv.reader(path.read_text("utf-8-sig").splitlines()))) == 31
