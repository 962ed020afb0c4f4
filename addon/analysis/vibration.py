"""The modes and the frequency response of a scene's rigs."""

from __future__ import annotations

import math
from collections.abc import Generator

import numpy as np
from bpy.types import Scene

from ..bridge.plan import Plan
from ..engine import analysis, pc
from ..problems import Refusal
from ..views.figures import Figure, Line, Mark
from ..views.ticks import format_number
from .mode_shapes import ModeShapes
from .plans import body_of, in_slices, sound_plan
from .results import Answer, Table, publish, results_of

FREQUENCY = "Frequency (Hz)"
_AMBER, _BLUE = (1.0, 0.72, 0.25, 1.0), (0.36, 0.66, 1.0, 1.0)
_UNITS = {"SHIFT": "m", "TURN": "rad", "FORCE": "N", "TORQUE": "(N·m)", "SHAKE": "m"}
_READINGS = 450  # about as many as a Bode plot takes


def _linearised(plan: Plan, bodies: list[pc.Body]) -> analysis.Linearised:
    try:
        return analysis.Linearised("The analysis", analysis.rigs_of(plan.scene, bodies))
    except (pc.SceneError, pc.SimulationError) as error:
        raise Refusal(str(error)) from error


def _notes(modes: analysis.Modes) -> list[str]:
    names = [f'"{body.name}"' for body in modes.held]
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
    return [f"Held still, since they rest on a collider: {listed}."] if names else []


def _row(frequency: float, ratio: float) -> tuple[str, str]:
    if frequency < 0:
        return (
            "Unstable",
            f"×2 in {format_number(float(f'{math.log(2) / -math.tau / frequency:.2g}'))} s",
        )
    if frequency == 0:
        return "Free", ""
    return f"{format_number(frequency)} Hz", f"ζ {format_number(float(f'{round(ratio, 7):.3g}'))}"


def find_modes(scene: Scene) -> Answer:
    plan, only_selected = sound_plan(scene), scene.springworks.analysis.only_selected
    bodies = [f.body for f in plan.figures.values() if not only_selected or f.obj.select_get()]
    if not bodies:
        raise Refusal("No dynamic body is selected. Select one, or turn Only Selected off.")
    linear = _linearised(plan, bodies)
    modes, results = analysis.Modes(linear), results_of(scene)
    rows = np.column_stack([modes.frequencies, modes.damping_ratios]).tolist()
    notes = _notes(modes) + ([] if rows else ["Nothing is free to move."])
    table = Table([FREQUENCY, "Damping ratio"], rows)
    answer = Answer([], table, [_row(*row) for row in rows], notes, plan.signature())
    results.shapes, results.playing = ModeShapes(plan, modes, linear.probe.bodies), None
    publish(scene, "MODES", answer)
    return answer


def _drive(scene: Scene, plan: Plan, linear: analysis.Linearised) -> analysis.Drive:
    settings = scene.springworks.analysis
    driven, direction = settings.driven, np.eye(3)["XYZ".index(settings.drive_axis)]
    if settings.drive != "SHAKE":
        body = body_of(plan, driven, "Drive")
        loads = (direction, None) if settings.drive == "FORCE" else (None, direction)
        return analysis.Drive(linear, body, *loads)
    names = {obj.name for obj in (driven, *driven.children_recursive)} if driven else set()
    anchors = analysis.anchors_named(plan.scene, names)
    if not anchors:
        raise Refusal(
            "Drive is not an anchor. Pick an object that holds a link, a joint or a body."
        )
    return analysis.Drive(linear, anchors[0], shift=direction, shaken_too=anchors)


def _span(scene: Scene) -> tuple[float, float] | None:
    settings = scene.springworks.analysis
    if settings.use_range and not 0 < settings.lowest < settings.highest < 1e9:
        raise Refusal(
            f"The range from {settings.lowest:g} to {settings.highest:g} Hz is empty. Let it rise, "
            "from above 0."
        )
    return (settings.lowest, settings.highest) if settings.use_range else None


def _answer(bode: analysis.Bode, name: str, unit: str, notes: list[str], plan: Plan) -> Answer:
    hertz, gains, phases = bode.frequencies, np.abs(bode.values), bode.phases()
    marks, summary = [], list[tuple[str, ...]]([("Peak (Hz)", unit)] if bode.peaks else [])
    for frequency, gain in bode.peaks:
        is_bounded = math.isfinite(gain)
        height = gain if is_bounded else float(np.interp(frequency, hertz, gains))
        marks.append(Mark(frequency, height, f"{format_number(float(f'{frequency:.3g}'))} Hz"))
        summary.append(
            (format_number(frequency), format_number(gain) if is_bounded else "Undamped")
        )
    across, labels = (math.log10(hertz[0]), math.log10(hertz[-1])), (f"Gain ({unit})", "Phase (°)")
    figures = [
        Figure(
            name,
            FREQUENCY,
            labels[0],
            [Line("", _AMBER, hertz, gains)],
            across,
            (True, True),
            marks,
        ),
        Figure(name, FREQUENCY, labels[1], [Line("", _BLUE, hertz, phases)], across, (True, False)),
    ]
    table = Table(
        [FREQUENCY, *labels, f"Real ({unit})", f"Imaginary ({unit})"],
        np.column_stack([hertz, gains, phases, bode.values.real, bode.values.imag]).tolist(),
    )
    return Answer(figures, table, summary, notes, plan.signature())


def find_response(scene: Scene) -> Generator[float, None, None]:
    settings, plan, span = scene.springworks.analysis, sound_plan(scene), _span(scene)
    watched = body_of(plan, settings.watched, "Watch")
    pushed = [] if settings.drive == "SHAKE" else [body_of(plan, settings.driven, "Drive")]
    linear = _linearised(plan, [watched, *pushed])
    modes, axis = analysis.Modes(linear), "XYZ".index(settings.watch_axis)
    try:
        drive = _drive(scene, plan, linear)
    except pc.SceneError as error:
        raise Refusal(str(error)) from error
    turns, readings = settings.measure == "TURN", []
    coordinate = 6 * linear.probe.bodies.index(watched) + 3 * turns + axis

    def value_at(frequency: float) -> complex:
        motion = drive.motion(frequency)
        readings.append(np.abs(motion).max())
        return motion[coordinate]

    shares = (modes.turn if turns else modes.shift)(watched)[:, axis]
    work = analysis.bode(value_at, modes, shares, span)
    bode = yield from in_slices(work, lambda: min(len(readings) / _READINGS, 1.0))
    if np.abs(bode.values).max() <= 1e-9 * max(readings):
        raise Refusal(
            f'"{watched.name}" does not {settings.measure.lower()} in {settings.watch_axis} under '
            "this drive. Choose another axis or another body."
        )
    name = f"{watched.name} {settings.watch_axis} from {settings.driven.name} {settings.drive_axis}"
    unit = f"{_UNITS[settings.measure]}/{_UNITS[settings.drive]}"
    notes = _notes(modes)
    if (modes.frequencies < 0).any():
        notes.append("The rest pose is unstable, so the rig would leave it and not move like this.")
    publish(scene, "RESPONSE", _answer(bode, name, unit, notes, plan))
