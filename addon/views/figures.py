"""A graph with its axes, drawn alike in the viewport and into an SVG file."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..bridge.values import Array
from .canvas import BACKDROP, FAINT_TEXT, TEXT, Box, Colour, faded, segments_of
from .plots import thinned
from .ticks import extent, log_ticks, ticks

GRID, AXIS = (1.0, 1.0, 1.0, 0.06), (1.0, 1.0, 1.0, 0.25)
Range = tuple[float, float]
_DECADES = 7  # a logarithmic axis shows no more


class Surface(Protocol):
    def lines(self, segments: ArrayLike, colour: Colour, width: float = 1.0) -> None: ...
    def fill(self, box: Box, colour: Colour) -> None: ...
    def width_of(self, text: str, size: float = 11) -> float: ...
    def shortened(self, text: str, width: float, size: float = 11) -> str: ...
    def text(
        self,
        text: str,
        at: tuple[float, float],
        colour: Colour = TEXT,
        align: float = 0.0,
        size: float = 11,
    ) -> float: ...


class Line(NamedTuple):
    label: str  # for the legend, unless empty
    colour: Colour
    x: Array
    y: Array
    crosses: bool = False  # measured points, which are not joined


class Mark(NamedTuple):
    x: float
    y: float
    label: str


class Figure(NamedTuple):
    name: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    across: Range | None = None  # unless it is that of the lines
    logarithmic: tuple[bool, bool] = (False, False)
    marks: Sequence[Mark] = ()
    jolts: bool = False  # the first point of each line may lie off the scale


class Axes:
    def __init__(self, surface: Surface, box: Box, figure: Figure) -> None:
        self._surface, self._logarithmic = surface, np.array(figure.logarithmic)
        points = [self._scaled(np.column_stack([line.x, line.y])) for line in figure.lines]
        across = figure.across or extent([one[:, 0] for one in points])
        low, high = extent([one[int(figure.jolts) :, 1] for one in points])
        if figure.logarithmic[1]:
            low = max(low, high - _DECADES)
        up = low, high + (0.14 * (high - low) if figure.marks else 0.0)
        x_ticks, y_ticks = (log_ticks if is_log else ticks for is_log in figure.logarithmic)
        self._y_ticks = y_ticks(*up, (box.top - box.bottom - 76) / 20)
        margin = max([26, *(surface.width_of(label, 10) for _, label in self._y_ticks)])
        self.box = inner = Box(
            box.left + margin + 14, box.bottom + 34, box.right - 14, box.top - 42
        )
        self._x_ticks = x_ticks(*across, (inner.right - inner.left) / 52)
        self._low = np.array([across[0], up[0]])
        spans = np.array([across[1], up[1]]) - self._low
        self._scale = np.array([inner.right - inner.left, inner.top - inner.bottom]) / spans

    def _scaled(self, points: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.where(self._logarithmic, np.log10(np.maximum(points, 1e-300)), points)

    def _placed(self, scaled: Array) -> Array:
        return (np.clip(scaled, -1e30, 1e30) - self._low) * self._scale + self.box[:2]

    def place(self, points: Array) -> Array:
        return np.clip(self._placed(self._scaled(points)), self.box[:2], self.box[2:])

    def draw(self) -> None:
        surface, (left, bottom, right, top) = self._surface, self.box
        axes, grid = [((left, bottom), (right, bottom)), ((left, bottom), (left, top))], []
        for value, label in self._x_ticks:
            x = self._placed(np.array([value, 0.0]))[0]
            (axes if label == "0" else grid).append(((x, bottom), (x, top)))
            surface.text(label, (x, bottom - 13), FAINT_TEXT, 0.5, 10)
        for value, label in self._y_ticks:
            y = self._placed(np.array([0.0, value]))[1]
            (axes if label == "0" else grid).append(((left, y), (right, y)))
            surface.text(label, (left - 5, y - 3.5), FAINT_TEXT, 1.0, 10)
        surface.lines(grid, GRID)
        surface.lines(axes, AXIS)


def _draw_line(surface: Surface, axes: Axes, figure: Figure, line: Line) -> None:
    points = np.column_stack([line.x, line.y])
    if figure.across and not figure.logarithmic[0]:  # against time
        shown = (line.x >= figure.across[0] - 1e-9) & (line.x <= figure.across[1] + 1e-9)
        points = thinned(line.x[shown], line.y[shown], int(axes.box.right - axes.box.left))
    if line.crosses:
        arms = 1.8 * np.array([[(-1, 0), (1, 0)], [(0, -1), (0, 1)]])
        surface.lines((axes.place(points)[:, None, None] + arms).reshape(-1, 2, 2), line.colour)
    else:
        surface.lines(segments_of(axes.place(points)), line.colour, 1.5)


def _draw_marks(surface: Surface, axes: Axes, marks: Sequence[Mark]) -> None:
    """The highest first. A label moves up out of another's way, or is left out."""
    taken: list[tuple[float, float, float]] = []
    for mark in sorted(marks, key=lambda mark: -mark.y):
        x, y = axes.place(np.array([mark.x, mark.y])).tolist()
        half = surface.width_of(mark.label, 10) / 2 + 2
        centre = min(max(x, axes.box.left + half), axes.box.right - half)
        for height in (y + 6, y + 17, y + 28):
            free = all(abs(centre - c) > half + h or abs(height - t) >= 10.9 for c, t, h in taken)
            if free and height <= axes.box.top + 8:
                surface.lines([((x, y), (x, height - 2))], faded(TEXT, 0.6))
                surface.text(mark.label, (centre, height), TEXT, 0.5, 10)
                taken.append((centre, height, half))
                break


def draw_legend(surface: Surface, box: Box, lines: Sequence[Line]) -> None:
    """In one row. If they do not fit, as in a long family, every second is left out."""
    named, left = [line for line in lines if line.label], box.left + 10
    while len(named) > 2 and sum(surface.width_of(n.label) + 10 for n in named) > box.right - left:
        named = [*named[:-2:2], named[-1]]
    for line in named:
        label = surface.shortened(line.label, box.right - left - 4)
        colour = faded(line.colour, max(0.55 / line.colour[3], 1.0))
        left += surface.text(label, (left, box.top - 33), colour) + 10


def draw_frame(surface: Surface, box: Box, figure: Figure) -> Axes:
    """All but the legend and the label of the horizontal axis."""
    surface.fill(box, BACKDROP)
    axes = Axes(surface, box, figure)
    axes.draw()
    used = surface.text(figure.y_label, (box.left + 10, box.top - 17), TEXT, size=12)
    name = surface.shortened(figure.name, box.right - box.left - used - 32)
    surface.text(name, (box.right - 10, box.top - 17), FAINT_TEXT, 1.0)
    for line in figure.lines:
        _draw_line(surface, axes, figure, line)
    _draw_marks(surface, axes, figure.marks)
    return axes


def draw_figure(surface: Surface, box: Box, figure: Figure) -> None:
    axes = draw_frame(surface, box, figure)
    draw_legend(surface, box, figure.lines)
    centre = (axes.box.left + axes.box.right) / 2
    surface.text(figure.x_label, (centre, box.bottom + 7), FAINT_TEXT, 0.5, 10)
