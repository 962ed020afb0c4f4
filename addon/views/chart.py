"""Draws one graph: axes, curves, the playhead and the values under it."""

import textwrap

import numpy as np

from ..bridge.values import Array
from .canvas import BACKDROP, FAINT_TEXT, TEXT, Box, Canvas, faded, segments_of
from .plots import TIME, Plot, thinned
from .ticks import NOISE, extent, format_number, ticks

_GRID, _AXIS = (1.0, 1.0, 1.0, 0.05), (1.0, 1.0, 1.0, 0.25)
_PLAYHEAD = (0.33, 0.55, 0.9, 1.0)
_MOST_POINTS = 20_000  # of a curve that is not against time, which shows those up to the playhead
_Range = tuple[float, float]


class _Axes:
    def __init__(self, canvas: Canvas, box: Box, across: _Range, up: _Range) -> None:
        self._canvas = canvas
        self._y_ticks = ticks(*up, (box.top - box.bottom - 76) / 20)
        margin = max([20, *(canvas.width_of(label, 10) for _, label in self._y_ticks)])
        self.box = inner = Box(
            box.left + margin + 14, box.bottom + 34, box.right - 14, box.top - 42
        )
        self._x_ticks = ticks(*across, (inner.right - inner.left) / 52)
        self._low = np.array([across[0], up[0]])
        spans = np.array([across[1], up[1]]) - self._low
        self._scale = np.array([inner.right - inner.left, inner.top - inner.bottom]) / spans

    def place(self, points: Array) -> Array:
        return (np.clip(points, -1e30, 1e30) - self._low) * self._scale + self.box[:2]

    def draw(self) -> None:
        canvas, (left, bottom, right, top) = self._canvas, self.box
        lines, colours = [((left, bottom), (right, bottom)), ((left, bottom), (left, top))], []
        for value, label in self._x_ticks:
            x = self.place(np.array([value, 0.0]))[0]
            lines.append(((x, bottom), (x, top)))
            colours.append(_GRID if value else _AXIS)
            canvas.text(label, (x, bottom - 13), FAINT_TEXT, 0.5, 10)
        for value, label in self._y_ticks:
            y = self.place(np.array([0.0, value]))[1]
            lines.append(((left, y), (right, y)))
            colours.append(_GRID if value else _AXIS)
            canvas.text(label, (left - 5, y - 3.5), FAINT_TEXT, 1.0, 10)
        canvas.lines(lines, [_AXIS, _AXIS, *colours])


def _draw_curves(canvas: Canvas, axes: _Axes, plot: Plot, now: float, alpha: float) -> None:
    for curve in plot.curves:
        if plot.x_label == TIME:
            points = thinned(plot.x, curve.y, int(axes.box.right - axes.box.left))
        else:
            stop = max(int(np.searchsorted(plot.times, now)) + 1, _MOST_POINTS)
            points = np.column_stack([plot.x, curve.y])[stop - _MOST_POINTS : stop]
        canvas.lines(segments_of(axes.place(points)), faded(curve.colour, alpha), 1.5)


def _draw_readings(canvas: Canvas, axes: _Axes, box: Box, plot: Plot, now: float) -> None:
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


def draw_chart(
    canvas: Canvas,
    box: Box,
    plots: tuple[Plot | None, Plot | None],
    seconds: _Range,
    now: float,
) -> None:
    """`plots` are the present one, which may be unfinished, and the one from before an edit."""
    plot, ghost = plots
    titled = plot or ghost
    assert titled is not None
    both = [p for p in plots if p is not None and p.x_label == titled.x_label]
    across = seconds if titled.x_label == TIME else extent([p.x for p in both])
    canvas.fill(box, BACKDROP)
    axes = _Axes(canvas, box, across, extent([curve.y for p in both for curve in p.curves]))
    axes.draw()
    used = canvas.text(titled.y_label, (box.left + 10, box.top - 17), TEXT, size=12)
    name = canvas.shortened(titled.name, box.right - box.left - used - 32)
    canvas.text(name, (box.right - 10, box.top - 17), FAINT_TEXT, 1.0)
    for one in reversed(both):
        _draw_curves(canvas, axes, one, now, 1.0 if one is plot else 0.2)
    if titled.x_label == TIME and seconds[0] <= now <= seconds[1]:
        x = axes.place(np.array([now, 0.0]))[0]
        canvas.lines([((x, axes.box.bottom), (x, axes.box.top))], _PLAYHEAD, 1.5)
    _draw_readings(canvas, axes, box, plot or titled._replace(times=np.zeros(0)), now)


def draw_note(canvas: Canvas, box: Box, note: str) -> None:
    """Words in the middle of a graph's box."""
    lines = textwrap.wrap(note, max(int((box.right - box.left - 30) / 6), 10))
    x, y = (box.left + box.right) / 2, (box.bottom + box.top) / 2 + 7 * len(lines)
    canvas.fill(Box(box.left + 8, y - 14 * len(lines) - 6, box.right - 8, y + 4), BACKDROP)
    for number, line in enumerate(lines, start=1):
        canvas.text(line, (x, y - 14 * number + 2), TEXT, 0.5)
