"""Batched drawing on a viewport. Lengths on screen are in points, which follow the UI scale."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import blf
import gpu
import numpy as np
from bpy.types import Context
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix
from numpy.typing import ArrayLike

from ..bridge.values import Array

Colour = tuple[float, float, float, float]
Colours = Colour | Sequence[Colour] | Array  # one for all that is drawn, or one for each
TEXT = (0.9, 0.9, 0.9, 1.0)
FAINT_TEXT = (0.66, 0.66, 0.66, 1.0)
BACKDROP = (0.09, 0.09, 0.1, 0.97)
MANY = 200  # more things than this are drawn smaller and plainer
INK = (0.05, 0.05, 0.05, 0.9)


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


def faded(colour: Colour, alpha: float) -> Colour:
    return (*colour[:3], colour[3] * alpha)


def segments_of(points: Array) -> Array:
    """The segments (n, 2, width) of lines through points (..., count, width)."""
    return np.stack([points[..., :-1, :], points[..., 1:, :]], axis=-2).reshape(
        -1, 2, points.shape[-1]
    )


def _vertices(shapes: ArrayLike, colour: Colours) -> dict | None:
    """Shapes (n, corners, 2 or 3) as a vertex buffer's content, without those that are NaN."""
    shapes = np.asarray(shapes, dtype=np.float32)
    if not shapes.size:
        return None
    count, corners, width = shapes.shape
    positions = np.zeros((count, corners, 3), np.float32)
    positions[..., :width] = shapes
    colours = np.empty((count, corners, 4), np.float32)
    colours[:] = np.reshape(colour, (-1, 1, 4))
    if not np.isfinite(shapes).all():
        finite = np.isfinite(shapes).all(axis=(1, 2))
        positions, colours = positions[finite], colours[finite]
    content = {"pos": positions.reshape(-1, 3), "color": colours.reshape(-1, 4)}
    return content if len(positions) else None


class Canvas:
    def __init__(self, context: Context) -> None:
        region, view = context.region, context.region_data
        self._scale = context.preferences.system.ui_scale
        self._size = np.array([region.width, region.height]) / self._scale
        self._projection = view.perspective_matrix.copy()
        self._zoom = view.window_matrix[1][1] * self._size[1] / 2
        self.focus = np.array(view.view_location)
        self.free = self._uncovered(context)

    def _uncovered(self, context: Context) -> Box:
        """The part of the region that no toolbar, sidebar or header lies over."""
        region = context.region
        left, bottom, right, top = 0, 0, region.width, region.height
        for other in context.area.regions:
            x, y = other.x - region.x, other.y - region.y
            apart = x >= region.width or y >= region.height or x + other.width <= 0
            if apart or y + other.height <= 0 or min(other.width, other.height) <= 1:
                continue
            if other.type in ("TOOLS", "UI") and other.alignment == "LEFT":
                left = max(left, x + other.width)
            elif other.type in ("TOOLS", "UI"):
                right = min(right, x)
            elif other.alignment == "TOP":
                top = min(top, y)
            elif other.alignment == "BOTTOM":
                bottom = max(bottom, y + other.height)
        return Box(*(side / self._scale for side in (left, bottom, right, top)))

    def _clip(self, points: Array) -> Array:
        matrix = np.array(self._projection)
        return points @ matrix[:, :3].T + matrix[:, 3]

    def on_screen(self, points: Array) -> Array:
        """NaN for a point behind the eye."""
        clip = self._clip(points)
        depth = np.where(clip[..., 3:] > 1e-9, clip[..., 3:], np.nan)
        return (clip[..., :2] / depth + 1) * self._size / 2

    def world_per_point(self, points: Array) -> Array:
        return np.abs(self._clip(points)[..., 3]) / self._zoom

    @contextmanager
    def _space(self, world: bool) -> Iterator[None]:
        gpu.state.blend_set("ALPHA")
        gpu.matrix.push()
        gpu.matrix.push_projection()
        try:
            if world:
                gpu.matrix.load_projection_matrix(self._projection)
                gpu.matrix.load_matrix(Matrix.Identity(4))
            else:
                gpu.matrix.scale((self._scale, self._scale))
            yield
        finally:
            gpu.matrix.pop_projection()
            gpu.matrix.pop()
            gpu.state.blend_set("NONE")

    def lines(self, segments: ArrayLike, colour: Colours, width: float = 1.0) -> None:
        """Segments (n, 2, 3) in the world, or (n, 2, 2) on the screen."""
        if content := _vertices(segments, colour):
            shader = gpu.shader.from_builtin("POLYLINE_SMOOTH_COLOR")
            with self._space(world=np.shape(segments)[-1] == 3):
                shader.bind()
                shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
                shader.uniform_float("lineWidth", width * self._scale)
                batch_for_shader(shader, "LINES", content).draw(shader)

    def triangles(self, corners: ArrayLike, colour: Colours) -> None:
        """Triangles (n, 3, 3) in the world, or (n, 3, 2) on the screen."""
        if content := _vertices(corners, colour):
            shader = gpu.shader.from_builtin("SMOOTH_COLOR")
            with self._space(world=np.shape(corners)[-1] == 3):
                batch_for_shader(shader, "TRIS", content).draw(shader)

    def fill(self, box: Box, colour: Colour) -> None:
        left, bottom, right, top = box
        corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
        self.triangles(corners[[[0, 1, 2], [0, 2, 3]]], colour)

    def dots(self, centres: Array, radius: float, *colours: Colour, rim: bool = True) -> None:
        """Discs on the screen, whose quarters take the colours in turn."""
        are_many = len(centres) > MANY
        sides, radius = (4, radius * 0.4) if are_many else (16, radius)
        angles = np.linspace(0, 2 * np.pi, sides + 1)
        edges = segments_of(radius * np.column_stack([np.cos(angles), np.sin(angles)]))
        wedges = np.concatenate([edges, np.zeros((sides, 1, 2))], axis=1)
        tints = np.array([colours[4 * side // sides % len(colours)] for side in range(sides)])
        centres = centres[:, None, None]
        self.triangles((centres + wedges).reshape(-1, 3, 2), np.tile(tints, (len(centres), 1)))
        if rim and not are_many:
            self.lines((centres + edges).reshape(-1, 2, 2), INK)

    def arrows(self, segments: Array, colour: Colour) -> None:
        """From tail to tip, on the screen."""
        tails, tips = segments[:, 0], segments[:, 1]
        lengths = np.linalg.norm(tips - tails, axis=1, keepdims=True)
        width, size = (1.0, 5) if len(segments) > MANY else (2.5, 11)
        head = (tips - tails) / np.where(lengths > 1, lengths, np.nan) * np.minimum(lengths, size)
        necks, across = tips - head, head[:, ::-1] * (0.42, -0.42)
        self.lines(np.stack([tails, necks], axis=1), colour, width)
        self.triangles(np.stack([tips, necks + across, necks - across], axis=1), colour)

    def width_of(self, text: str, size: float = 11) -> float:
        blf.size(0, size * self._scale)
        return blf.dimensions(0, text)[0] / self._scale

    def text(
        self,
        text: str,
        at: tuple[float, float],
        colour: Colour = TEXT,
        align: float = 0.0,
        size: float = 11,
    ) -> float:
        """`align` is 0 for left, 0.5 for centred and 1 for right. Returns the width."""
        width = self.width_of(text, size)
        blf.color(0, *colour)
        blf.position(0, round((at[0] - align * width) * self._scale), round(at[1] * self._scale), 0)
        blf.draw(0, text)
        return width

    def shortened(self, text: str, width: float, size: float = 11) -> str:
        while len(text) > 1 and self.width_of(text, size) > width:
            text = text[: min(len(text) - 2, int(width / 3))] + "…"
        return text
