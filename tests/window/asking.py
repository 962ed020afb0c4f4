"""Modes, a Bode plot, a fit and a sweep, as a user asks for them."""

from pathlib import Path

import bpy
import numpy as np
import stage
from hands import FOLDER, button, matches, pause, picture, press, send, until, view, window
from seeing import start_over

ops = bpy.ops.springworks
AMBER, BLUE = (1.0, 0.72, 0.25), (0.36, 0.66, 1.0)


def answers():
    return stage.inside("analysis.results").results_of(window.scene).answers


def in_corner(pixels, colour):
    return matches(pixels[view.x : view.x + 800, view.y : view.y + 520], colour).sum()


def done():
    yield from until(lambda: not window.modal_operators)


def a_mode_plays_and_a_response_is_plotted():
    start_over()
    ops.add_example(example="TUNED_MASS_DAMPER")
    yield from pause()
    ops.find_modes()
    ops.play_mode(index=2)
    first = yield from picture("mode")
    yield from pause()
    assert (first != (yield from picture("mode"))).any()
    ops.find_response("INVOKE_DEFAULT")
    yield from done()
    pixels = yield from picture("response")
    assert len(answers()["RESPONSE"].figures[0].marks) == 2
    assert in_corner(pixels, AMBER) > 150 and in_corner(pixels, BLUE) > 150
    ops.save_svg(filepath=f"{FOLDER}/response.svg", topic="RESPONSE")


def a_fit_is_chosen_by_a_right_click_stopped_run_and_undone():
    start_over()
    _, _, spring = stage.hang(stiffness=100, damping=0.8)
    name, times = spring.name, np.arange(61) / 30
    swing = np.exp(-0.4 * times) * (np.cos(6.312 * times) + 0.0634 * np.sin(6.312 * times))
    rows = np.column_stack([times, -3 - 9.81 / 40 * (1 - swing)])
    np.savetxt(path := Path(FOLDER, "drop.csv"), rows, delimiter=",", header="t,z", comments="")
    ops.import_motion(filepath=str(path))
    stage.select(spring)
    yield from pause()
    yield from press("RIGHTMOUSE", (yield from button("stiffness")))
    yield from picture("menu")
    yield from send("H", "PRESS", unicode="h")  # its underlined letter
    yield from pause()
    assert [one.path for one in window.scene.springworks.analysis.unknowns] == ["link.stiffness"]

    def stiffness():
        return bpy.data.objects[name].springworks.link.stiffness

    ops.fit("INVOKE_DEFAULT", True)
    yield from press("ESC")
    yield from done()
    assert stiffness() == 100 and "FIT" not in answers()
    ops.fit("INVOKE_DEFAULT", True)
    yield from done()
    assert abs(stiffness() - 40) < 0.1
    assert in_corner((yield from picture("fit")), BLUE) > 150
    yield from press("Z", ctrl=True)
    yield from pause()
    assert stiffness() == 100


def a_sweep_stands_beside_a_graph_with_a_reference():
    start_over()
    _, _, spring = stage.hang(damping=1)
    window.scene.frame_end = 60
    ops.keep_reference("INVOKE_DEFAULT")
    yield from done()
    spring.springworks.link.stiffness = 30
    ops.choose_number(use="SWEEP", name=spring.name, path="link.damping")
    ops.sweep("INVOKE_DEFAULT")
    yield from done()
    assert in_corner((yield from picture("sweep")), (1.0, 0.38, 0.38)) > 150
    ops.show_answer(topic="SWEEP")
    ops.clear_reference()
