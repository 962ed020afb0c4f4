"""What a link's nodes cannot tell from where its ends are: for each frame, a few numbers.

Only numbers that change are written, so most links cost nothing here.
"""

import bisect
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix, Vector

from ..bridge.dependencies import Part, place_node
from ..bridge.plan import Plan
from ..bridge.rotations import carry, to_eulers, to_matrices
from ..bridge.solids import SHAPELESS, Solid
from ..bridge.stages import on_main_thread
from ..bridge.survey import End, Survey
from ..bridge.values import split_sample
from ..properties.access import is_baked, is_link
from ..visuals import lines
from ..visuals.fitting import Fit, Mount
from ..visuals.styles import style_of
from .cache import Frame, FrameCache

Array = Any
COLUMNS = (("Heading", 0), ("Heading", 1), ("Heading", 2), ("Measure", -1), ("Broken", -1))
"""The input, and the index in it, of each number of a link's state."""

_HEADING, _MEASURE, _BROKEN = slice(0, 3), 3, 4
_AT_ONCE = 100_000  # directions


class _Shown(NamedTuple):
    obj: Any
    style: str
    fit: Fit
    ends: tuple[End, End]


def _mount(plan: Plan, solid_of: Callable[[Any], Solid], end: End, point: Array) -> Mount:
    figure = None if end.bone else plan.figures.get(end.obj)
    place = figure.place if figure else plan.values.place(place_node(end.obj, end.bone))
    world, solid = Matrix(place.world.tolist()), SHAPELESS if end.bone else solid_of(end.obj)
    if solid is SHAPELESS:
        return Mount(world, Vector(point))
    return Mount(world, Vector(point), Vector(solid.centre), Vector(solid.size))


def _swung(frames: Array, directions: Array) -> Array:
    """Each frame after the least turn that lays its Z along a unit direction, as in the nodes."""
    pivots = np.cross(frames[:, :, 2], directions)
    halfway = 1 + np.einsum("ij,ij->i", frames[:, :, 2], directions)
    reversed_ = np.linalg.norm(pivots, axis=1) < 1e-5
    pivots[reversed_] = frames[reversed_, :, 0]
    return to_matrices(np.column_stack([halfway, pivots])) @ frames


class Looks:
    """Dresses a plan's links, and then keeps their state in step with the frame.

    The nodes swing a look from its heading to the link's direction by the least turn, which would
    spin it near the opposite direction. So whenever a link is more than a right angle from its
    heading at a whole frame, it takes its pose there as the new heading.
    """

    def __init__(self, scene: Any, found: Survey, plan: Plan, solid_of: Any) -> None:
        self._plan, self._shown = plan, []
        self.is_dressed = on_main_thread()  # no other thread may make node groups
        for obj in filter(is_link, found.members):
            style, mounts = style_of(obj.springworks.link), None
            if style and obj in plan.links:
                ends = zip(found.links[obj], plan.points[obj], strict=True)
                mounts = [_mount(plan, solid_of, *end) for end in ends]
            if fit := (lines.wear if on_main_thread() else lines.worn)(obj, mounts):
                style = style_of(obj.springworks.link) or ""
                self._shown.append(_Shown(obj, style, fit, found.links[obj]))
        self.objects = [shown.obj for shown in self._shown]
        numbers = {obj: number for number, obj in enumerate(plan.links)}
        self._numbers = np.array([numbers[obj] for obj in self.objects], dtype=int)
        self._measures = [(i, f) for i, s in enumerate(self._shown) if (f := self._measure_of(s))]
        self._live = np.array([not is_baked(obj) for obj in self.objects], dtype=bool)
        starts = [shown.fit.heading.to_matrix() for shown in self._shown]
        self._frames = np.array(starts, dtype=np.float64).reshape(-1, 3, 3)
        self._headings = [to_eulers(self._frames, "XYZ")]
        self._turned_at, self._scanned = [-1], 0
        self._find_points()
        self._written: Array = None
        if ropes := [shown.obj for shown in self._shown if shown.style == "Cord"]:
            pull = Vector(plan.values.constant(scene, "gravity"))
            down = pull.normalized().to_tuple() if pull.length else (0.0, 0.0, -1.0)
            for obj in ropes:
                lines.feed(lines.look_of(obj), Down=down)

    def _setting(self, obj: Any, name: str) -> Callable[[float], float]:
        link, samples = obj.springworks.link, self._plan.values.samples
        if self._plan.values.is_animated(link, name):
            key = (obj.session_uid, Part.PROPERTY, link.path_from_id(name))
            return lambda frame: samples.at(key, frame)[0]
        value = getattr(link, name)
        return lambda frame: value

    def _measure_of(self, shown: _Shown) -> Callable[[float, Array], float] | None:
        """A function of the frame and of the link's length and tension, if they are known."""
        obj, style, start = shown.obj, shown.style, shown.fit.stems[2]
        if style == "Spiral":
            return lambda frame, reading: 0.0 if reading is None else reading[0]
        if style not in ("Cord", "Maxwell", "Standard Solid"):
            return None
        link, unit = obj.springworks.link, self._plan.timeline.metres_per_unit
        is_typed = not link.auto_rest_length or self._plan.values.is_animated(link, "rest_length")
        rest = self._setting(obj, "rest_length") if is_typed else lambda frame: start
        if style == "Cord":
            return lambda frame, reading: rest(frame)
        stiffness, preload = self._setting(obj, "stiffness"), self._setting(obj, "preload")
        series = stiffness if style == "Maxwell" else self._setting(obj, "series_stiffness")

        def series_stretch(frame: float, reading: Array) -> float:
            if reading is None or not series(frame):
                return 0.0
            length, tension = reading
            beside = 0.0 if style == "Maxwell" else stiffness(frame) * (length - rest(frame) * unit)
            return (tension + preload(frame) - beside) / series(frame) / unit

        return series_stretch

    def _find_points(self) -> None:
        """Each end of the links that swing is an arm on a body, a fixed point, or a sampled one."""
        plan = self._plan
        swings = [s.style not in ("Slide", "Spiral", "Line") for s in self._shown]
        self._swinging = np.flatnonzero(swings)
        rows = {obj: row for row, obj in enumerate(plan.figures)}
        bodies, offsets, self._sampled = [], [], {}
        for obj, _, _, ends in (self._shown[i] for i in self._swinging):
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

    def _gaps(self, cache: FrameCache, numbers: range) -> Array:
        """From A to B, for whole frames and the links that swing."""
        timeline, samples = self._plan.timeline, self._plan.values.samples
        frames = [timeline.origin + number for number in numbers]
        points = np.tile(self._offsets, (len(frames), 1, 1))
        if len(self._carried):
            poses = np.array([cache.at(frame).poses for frame in frames])[:, self._bodies]
            points[:, self._carried] = poses[..., :3]
            if (arms := self._offsets[self._carried]).any():
                points[:, self._carried] += (to_matrices(poses[..., 3:]) @ arms[..., None])[..., 0]
        for key, held in self._sampled.items():
            worlds = np.matmul(*split_sample(np.array([samples.at(key, f) for f in frames])))
            for index, point in held:
                points[:, index] = carry(worlds, point) * timeline.metres_per_unit
        return points[:, 1::2] - points[:, ::2]

    def _scan(self, cache: FrameCache, until: int) -> None:
        while self._scanned <= until and len(self._swinging):
            stop = min(until + 1, self._scanned + 1 + _AT_ONCE // len(self._offsets))
            numbers, self._scanned = range(self._scanned, stop), stop
            axes = self._frames[self._swinging, :, 2]
            for number, gaps in zip(numbers, self._gaps(cache, numbers), strict=True):
                if (far := np.einsum("ij,ij->i", gaps, axes) < 0).any():
                    rows, gaps = self._swinging[far], gaps[far]
                    axes[far] = gaps / np.linalg.norm(gaps, axis=1, keepdims=True)
                    self._frames[rows] = _swung(self._frames[rows], axes[far])
                    self._turned_at.append(number)
                    self._headings.append(self._headings[-1].astype(np.float32))
                    self._headings[-1][rows] = to_eulers(self._frames[rows], "XYZ")

    def state(self, cache: FrameCache | None, found: Frame | None, frame: float) -> Array:
        """A row of `COLUMNS` for each object; that of the start if nothing was `found`."""
        origin, state = self._plan.timeline.origin, np.zeros((len(self.objects), 5), np.float32)
        frame, number = max(frame, origin) if found else origin, -1
        if found and cache:
            self._scan(cache, number := int(frame - origin))
            state[:, _BROKEN] = found.broken[self._numbers]
        state[:, _HEADING] = self._headings[bisect.bisect_right(self._turned_at, number) - 1]
        with np.errstate(all="ignore"):
            for i, measure in self._measures:
                state[i, _MEASURE] = measure(frame, found and found.readings[self._numbers[i]])
        return np.nan_to_num(state, posinf=0.0, neginf=0.0) if self._measures else state

    def show(self, cache: FrameCache | None, found: Frame | None, frame: float) -> None:
        if self._written is not None and not self._live.any():
            return
        state = self.state(cache, found, frame)
        if self._written is None:
            changed = range(len(state))
            if not self._live.all():  # what a bake has not keyed stays as at the start
                state[~self._live] = self.state(None, None, frame)[~self._live]
        else:
            changed = np.flatnonzero((state != self._written).any(axis=1) & self._live).tolist()
        self._written = state
        for i in changed:
            if look := lines.look_of(self.objects[i]):
                *heading, measure, broken = state[i].tolist()
                lines.feed(look, Heading=tuple(heading), Measure=measure, Broken=broken)

    def forget_shown(self) -> None:
        self._written = None
