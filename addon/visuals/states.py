"""What a link's nodes cannot tell from where its ends are: a few numbers for each frame.

The nodes swing a look from its heading to the link's direction by the least turn, which would spin
it near the opposite direction. So whenever a link is more than a right angle from its heading at a
whole frame, it takes its pose there as the new heading.
"""

import bisect
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ..bridge.dependencies import Part, place_node
from ..bridge.plan import Plan, SolidOf
from ..bridge.rotations import carry, from_channel, to_eulers, to_matrices
from ..bridge.solids import SHAPELESS
from ..bridge.survey import End
from ..bridge.values import Array, split_sample
from .sizing import Fit, Mount

COLUMNS = (("Heading", 0), ("Heading", 1), ("Heading", 2), ("Measure", 0), ("Broken", 0))
"""The input of the nodes, and the index in it, of each number of a link's state."""

_HEADING, _MEASURE, _BROKEN = slice(0, 3), 3, 4
_STEADY = ("Slide", "Spiral", "Line")  # looks that do not swing, or have no roll
_AT_ONCE = 100_000  # points


class Frame(Protocol):
    @property
    def poses(self) -> Array: ...
    @property
    def readings(self) -> Array: ...
    @property
    def broken(self) -> Array: ...


class Frames(Protocol):
    """The frame cache, which lies in a higher layer."""

    def at(self, frame: float) -> Frame: ...


class Fitted(NamedTuple):
    obj: Object
    ends: tuple[End, End]
    style: str
    fit: Fit


def mounts_of(plan: Plan, solid_of: SolidOf, obj: Object, ends: tuple[End, End]) -> list[Mount]:
    mounts = []
    for end, point in zip(ends, plan.points[obj], strict=True):
        figure = None if end.bone else plan.figures.get(end.obj)
        place = figure.place if figure else plan.values.place(place_node(end.obj, end.bone))
        solid = SHAPELESS if end.bone else solid_of(end.obj)
        box = () if solid is SHAPELESS else (Vector(solid.centre), Vector(solid.size))
        mounts.append(Mount(Matrix(place.world.tolist()), Vector(point), *box))
    return mounts


def _setting(plan: Plan, obj: Object, name: str) -> Callable[[float], float]:
    link = obj.springworks.link
    if plan.values.is_animated(link, name):
        key = (obj.session_uid, Part.PROPERTY, link.path_from_id(name))
        return lambda frame: plan.values.samples.at(key, frame)[0]
    value = getattr(link, name)
    return lambda frame: value


def _measure_of(plan: Plan, fitted: Fitted) -> Callable[[float, Array | None], float] | None:
    """A function of the frame and, if they are known, of the link's length and tension."""
    obj, style, start = fitted.obj, fitted.style, fitted.fit.stems[2]
    if style == "Spiral":
        return lambda frame, reading: 0.0 if reading is None else reading[0]
    if style not in ("Cord", "Maxwell", "Standard Solid"):
        return None
    link, unit = obj.springworks.link, plan.timeline.metres_per_unit
    is_typed = not link.auto_rest_length or plan.values.is_animated(link, "rest_length")
    rest = _setting(plan, obj, "rest_length") if is_typed else lambda frame: start
    if style == "Cord":
        return lambda frame, reading: rest(frame)
    stiffness, preload = _setting(plan, obj, "stiffness"), _setting(plan, obj, "preload")
    series = stiffness if style == "Maxwell" else _setting(plan, obj, "series_stiffness")

    def series_stretch(frame: float, reading: Array | None) -> float:
        if reading is None or not series(frame):
            return 0.0
        length, tension = reading.tolist()
        beside = 0.0 if style == "Maxwell" else stiffness(frame) * (length - rest(frame) * unit)
        return (tension + preload(frame) - beside) / series(frame) / unit

    return series_stretch


def _swung(frames: Array, directions: Array) -> Array:
    """Each frame after the least turn that lays its Z along a unit direction, as in the nodes."""
    pivots = np.cross(frames[:, :, 2], directions)
    halfway = 1 + np.einsum("ij,ij->i", frames[:, :, 2], directions)
    opposite = np.linalg.norm(pivots, axis=1) < 1e-5
    pivots[opposite] = frames[opposite, :, 0]
    return to_matrices(np.column_stack([halfway, pivots])) @ frames


def look_frames(style: str, headings: Array, gaps: Array) -> Array:
    """The axes (frames, 3, 3) in which the nodes build a look other than a spiral."""
    frames = to_matrices(from_channel(headings.astype(np.float64), "XYZ"))
    lengths = np.linalg.norm(gaps, axis=1, keepdims=True)
    directions = np.where(lengths > 0, gaps / np.maximum(lengths, 1e-300), frames[:, :, 2])
    if style == "Line":  # which keeps no heading, so each frame swings on from the one before
        for i in range(len(frames)):
            frames[i] = _swung(frames[max(i - 1, 0), None], directions[i, None])[0]
    return frames if style in _STEADY else _swung(frames, directions)


class _Gaps:
    """From A to B. An end is an arm on a body, a fixed point, or a sampled one."""

    def __init__(self, plan: Plan, links: list[Fitted]) -> None:
        self._plan, self._sampled = plan, {}
        rows: dict[object, int] = {obj: row for row, obj in enumerate(plan.figures)}
        bodies, offsets = [], []
        for obj, ends, *_ in links:
            arms = (plan.links[obj].point_a, plan.links[obj].point_b)
            for end, arm, point in zip(ends, arms, plan.points[obj], strict=True):
                bodies.append(rows.get(end.carrier, -1))
                if bodies[-1] < 0:
                    place = plan.values.place(place_node(end.obj, end.bone))
                    arm = carry(place.world, point) * plan.timeline.metres_per_unit
                    if place.key:
                        self._sampled.setdefault(place.key, []).append((len(offsets), point))
                offsets.append(arm)
        self._offsets = np.array(offsets, dtype=np.float64).reshape(-1, 3)
        self._carried = np.flatnonzero(np.array(bodies) >= 0)
        self._bodies = np.array(bodies, dtype=int)[self._carried]

    def at(self, cache: Frames, numbers: range) -> Array:
        timeline, samples = self._plan.timeline, self._plan.values.samples
        frames = [timeline.origin + number for number in numbers]
        points = np.repeat(self._offsets[None], len(frames), axis=0)
        if len(self._carried):
            poses = np.array([cache.at(frame).poses[self._bodies] for frame in frames])
            points[:, self._carried] = poses[..., :3]
            if (arms := self._offsets[self._carried]).any():
                points[:, self._carried] += (to_matrices(poses[..., 3:]) @ arms[..., None])[..., 0]
        for key, held in self._sampled.items():
            worlds = np.matmul(*split_sample(np.array([samples.at(key, f) for f in frames])))
            for index, point in held:
                points[:, index] = carry(worlds, point) * timeline.metres_per_unit
        return points[:, 1::2] - points[:, ::2]


class States:
    def __init__(self, plan: Plan, links: list[Fitted]) -> None:
        numbers = {obj: number for number, obj in enumerate(plan.links)}
        self.numbers = np.array([numbers[link.obj] for link in links], dtype=int)
        self._origin = plan.timeline.origin
        self._measures = [(i, f) for i, link in enumerate(links) if (f := _measure_of(plan, link))]
        self._swinging = np.flatnonzero([link.style not in _STEADY for link in links])
        self._gaps = _Gaps(plan, [links[i] for i in self._swinging])
        starts = [link.fit.heading.to_matrix() for link in links]
        self._frames = np.array(starts, dtype=np.float64).reshape(-1, 3, 3)
        self._headings = [to_eulers(self._frames, "XYZ").astype(np.float32)]
        self._turned_at, self._scanned = [-1], 0

    def _scan(self, cache: Frames, until: int) -> None:
        while self._scanned <= until and len(self._swinging):
            stop = min(until + 1, self._scanned + 1 + _AT_ONCE // (2 * len(self._swinging)))
            numbers, self._scanned = range(self._scanned, stop), stop
            axes = self._frames[self._swinging, :, 2]
            for number, gaps in zip(numbers, self._gaps.at(cache, numbers), strict=True):
                if (far := np.einsum("ij,ij->i", gaps, axes) < 0).any():
                    rows, gaps = self._swinging[far], gaps[far]
                    axes[far] = gaps / np.linalg.norm(gaps, axis=1, keepdims=True)
                    self._frames[rows] = _swung(self._frames[rows], axes[far])
                    self._turned_at.append(number)
                    self._headings.append(self._headings[-1].copy())
                    self._headings[-1][rows] = to_eulers(self._frames[rows], "XYZ")

    def at(self, cache: Frames | None, found: Frame | None, frame: float) -> Array:
        """A row of `COLUMNS` for each link, given the cache's frame; that of the start for None."""
        state = np.zeros((len(self.numbers), len(COLUMNS)), np.float32)
        frame, number = max(frame, self._origin) if found else self._origin, -1
        with np.errstate(all="ignore"):
            if found and cache:
                self._scan(cache, number := int(frame - self._origin))
                state[:, _BROKEN] = found.broken[self.numbers]
            state[:, _HEADING] = self._headings[bisect.bisect_right(self._turned_at, number) - 1]
            for i, measure in self._measures:
                state[i, _MEASURE] = measure(
                    frame, found.readings[self.numbers[i]] if found else None
                )
        state[~np.isfinite(state)] = 0.0
        return state
