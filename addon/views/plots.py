"""What each graph shows, as numbers."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from ..bridge.values import Array
from ..properties.loads import LOADS, unit_of
from ..runtime.history import History, Sample
from .ticks import format_number

_RED, _GREEN, _BLUE = (1.0, 0.42, 0.42, 1.0), (0.55, 0.86, 0.3, 1.0), (0.36, 0.66, 1.0, 1.0)
_AMBER, _WHITE = (1.0, 0.72, 0.25, 1.0), (0.92, 0.92, 0.92, 1.0)
TIME = "Time (s)"
_OF_LINK = {"length": "Length (m)", "stretch": "Stretch (m)", "rate": "Rate (m/s)"}
_OF_LINK["tension"] = "Tension (N)"
_OF_TWIST = {"length": "Angle (rad)", "stretch": "Twist (rad)", "rate": "Rate (rad/s)"}
_OF_TWIST["tension"] = "Torque (N·m)"
_MOTIONS = ("travel", "travel_rate", "spin", "rope_length")
_LINK_AXES = {
    "LENGTH": (None, "length"),
    "TENSION": (None, "tension"),
    "PHASE": ("stretch", "rate"),
    "FORCE": ("stretch", "tension"),
}


class Named(NamedTuple):
    uid: int
    name: str
    twists: bool = False


class Curve(NamedTuple):
    label: str
    colour: tuple
    y: Array


class Plot(NamedTuple):
    name: str
    x_label: str
    y_label: str
    times: Array
    x: Array
    curves: list[Curve]
    jolts: bool = False  # its first sample may dwarf the rest, as when a motor starts


def _of_link(kind: str, link: Named, column: int, times: Array, rows: Sample) -> Plot:
    labels, (across, up) = _OF_TWIST if link.twists else _OF_LINK, _LINK_AXES[kind]
    x = getattr(rows, across)[:, column] if across else times
    curve = Curve("", _AMBER, getattr(rows, up)[:, column])
    return Plot(link.name, labels[across] if across else TIME, labels[up], times, x, [curve])


def _of_body(kind: str, body: Named, column: int, times: Array, rows: Sample) -> Plot:
    position, velocity = rows.position[:, column], rows.velocity[:, column]
    known = position[np.isfinite(position).all(axis=1)]
    travels = np.ptp(known, axis=0) if len(known) else np.zeros(3)
    if kind == "POSITION":  # an axis that stays still would only flatten the others
        curves = map(Curve, "XYZ", (_RED, _GREEN, _BLUE), position.T)
        curves = list(compress(curves, travels >= 1e-6 * travels.max()))
        return Plot(body.name, TIME, "Position (m)", times, times, curves)
    if kind == "SPEED":
        curve = Curve("", _GREEN, np.linalg.norm(velocity, axis=1))
        return Plot(body.name, TIME, "Speed (m/s)", times, times, [curve])
    axis = int(travels.argmax())
    name, curve = "XYZ"[axis], Curve("", _GREEN, velocity[:, axis])
    return Plot(
        body.name, f"{name} (m)", f"Velocity {name} (m/s)", times, position[:, axis], [curve]
    )


def _of_load(name: str, subject: Named, column: int, times: Array, rows: Sample) -> Plot:
    values, label = getattr(rows, name)[:, column], LOADS[name].label
    curves = [Curve("", _AMBER, values)]
    if LOADS[name].is_vector:
        peaks = np.abs(np.nan_to_num(values)).max(axis=0, initial=0.0)
        every = map(Curve, "XYZ", (_RED, _GREEN, _BLUE), values.T)
        curves = list(compress(every, peaks >= 1e-6 * peaks.max()))
    label = f"{label} ({unit_of(name, subject.twists)})"
    return Plot(subject.name, TIME, label, times, times, curves, jolts=name not in _MOTIONS)


def _of_energy(times: Array, rows: Sample, has_gravity: bool) -> Plot:
    """The zero of gravity's potential is a matter of choice, so the curves are brought together."""
    kinetic, potential = rows.energy.T
    name, known = "", potential[np.isfinite(potential)]
    if has_gravity and len(known):
        name, potential = f"Potential from {format_number(known.min())} J", potential - known.min()
    energies = (kinetic, potential, kinetic + potential)
    curves = map(Curve, ("Kinetic", "Potential", "Total"), (_RED, _BLUE, _WHITE), energies)
    return Plot(name, TIME, "Energy (J)", times, times, list(curves))


def plot_of(
    kind: str, history: History, frames: tuple[float, float], subject: Named | None
) -> Plot | None:
    """None if the history does not hold the subject. Energy needs no subject."""
    times, rows = history.between(*frames)
    if kind == "ENERGY":
        return _of_energy(times, rows, history.has_gravity)
    links, bodies = history.recorder.links, history.recorder.bodies
    if load := LOADS.get(kind.lower()):
        columns = history.recorder.columns[load.subject]
        if subject is None or subject.uid not in columns:
            return None
        return _of_load(kind.lower(), subject, columns[subject.uid], times, rows)
    if subject and subject.uid in links and kind in _LINK_AXES:
        return _of_link(kind, subject, links[subject.uid], times, rows)
    if subject and subject.uid in bodies:
        return _of_body(kind, subject, bodies[subject.uid], times, rows)
    return None


def thinned(x: Array, y: Array, columns: int) -> Array:
    """Points (n, 2) of a curve against time. Each column keeps its lowest and highest."""
    size = len(x) // max(columns, 1)
    if size < 3:
        return np.column_stack([x, y])
    whole = len(x) // size * size
    groups, starts = y[:whole].reshape(-1, size), np.arange(0, whole, size)
    kept = [[0], starts + groups.argmin(axis=1), starts + groups.argmax(axis=1)]
    kept = np.unique(np.concatenate([*kept, np.arange(whole - 1, len(x))]))
    return np.column_stack([x[kept], y[kept]])
