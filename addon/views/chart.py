"""Draws one graph: axes, curves, the playhead and the values under it."""

import textwrap

import numpy as np

from .canvas import BACKDROP, FAINT_TEXT, TEXT, Box, Canvas, faded
from .figures import Axes, Figure, Line, Range, draw_frame
from .plots import TIME, Plot
from .ticks import NOISE, format_number

_PLAYHEAD = (0.33, 0.55, 0.9, 1.0)
_MOST_POINTS = 20_000  # of a curve that is not against time, which shows those up to the playhead
_GHOST, _REFERENCE = 0.2, 0.38  # how opaque


def _lines_of(plot: Plot, now: float, alpha: float) -> list[Line]:
    shown = slice(None)
    if plot.x_label != TIME:
        stop = max(int(np.searchsorted(plot.times, now)) + 1, _MOST_POINTS)
        shown = slice(stop - _MOST_POINTS, stop)
    return [Line(c.label, faded(c.colour, alpha), plot.x[shown], c.y[shown]) for c in plot.curves]


def figure_of(
    plots: tuple[Plot | None, Plot | None], reference: Plot | None, seconds: Range, now: float
) -> Figure:
    """`plots` are the present one, which may be unfinished, and the one from before an edit."""
    plot, ghost = plots
    titled, lines = plot or ghost, []
    assert titled is not None
    for one, alpha in ((reference, _REFERENCE), (ghost, _GHOST), (plot, 1.0)):
        if one is not None and (one.x_label, one.y_label) == (titled.x_label, titled.y_label):
            own = _lines_of(one, now, alpha)
            if one is reference:
                own = [line._replace(label=f"Reference {line.label}".strip()) for line in own]
            lines += own
    across = seconds if titled.x_label == TIME else None
    return Figure(titled.name, titled.x_label, titled.y_label, lines, across, jolts=titled.jolts)


def _draw_readings(canvas: Canvas, axes: Axes, box: Box, plot: Plot, now: float) -> None:
    x_label, left = plot.x_label, box.left + 10
    if len(plot.times) and plot.times[0] - 1e-9 <= now <= plot.times[-1] + 1e-9:
        x = float(np.interp(now, plot.times, plot.x))
        x_label += f"  {format_number(x)}"
        for curve in plot.curves:
            y = float(np.interp(now, plot.times, curve.y))
            canvas.dots(axes.place(np.array([[x, y]])), 4, curve.colour)
            noise = abs(y) < max(1e-7 * np.abs(np.nan_to_num(curve.y)).max(), NOISE)
            reading = f"{curve.label} {format_number(0.0 if noise else y)}".strip()
            room = canvas.width_of(f"{curve.label} −0.000")
            reading = canvas.shortened(reading, box.right - left - 4)
            left += max(canvas.text(reading, (left, box.top - 33), curve.colour), room) + 10
    centre = (axes.box.left + axes.box.right) / 2 - canvas.width_of(plot.x_label, 10) / 2
    canvas.text(x_label, (centre, box.bottom + 7), FAINT_TEXT, size=10)


def draw_chart(canvas: Canvas, box: Box, figure: Figure, plot: Plot | None, now: float) -> None:
    """With the playhead, and the values of the present plot under it."""
    axes = draw_frame(canvas, box, figure)
    if figure.across and figure.across[0] <= now <= figure.across[1]:
        x = axes.place(np.array([now, 0.0]))[0]
        canvas.lines([((x, axes.box.bottom), (x, axes.box.top))], _PLAYHEAD, 1.5)
    blank = Plot(figure.name, figure.x_label, figure.y_label, np.zeros(0), np.zeros(0), [])
    _draw_readings(canvas, axes, box, plot or blank, now)


def draw_note(canvas: Canvas, box: Box, note: str) -> None:
    """Words in the middle of a graph's box."""
    lines = textwrap.wrap(note, max(int((box.right - box.left - 30) / 6), 10))
    x, y = (box.left + box.right) / 2, (box.bottom + box.top) / 2 + 7 * len(lines)
    canvas.fill(Box(box.left + 8, y - 14 * len(lines) - 6, box.right - 8, y + 4), BACKDROP)
    for number, line in enumerate(lines, start=1):
        canvas.text(line, (x, y - 14 * number + 2), TEXT, 0.5)
