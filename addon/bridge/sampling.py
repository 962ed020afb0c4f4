"""Animated inputs, sampled ahead of the frame shown. Holds numbers only, so it outlives undo."""

import bisect
import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from enum import Enum
from functools import cache

import numpy as np
from bpy.types import Mesh, Scene

from . import evaluation
from .animation import animated_paths, has_plain_keys
from .dependencies import (
    Node,
    Part,
    active_constraints,
    drivers_among,
    is_rigid_body,
    pose_bone,
    upstream,
)
from .fitting import Array, fit_frame, fit_whole_frames, weights
from .point_caches import first_simulated_frame, has_simulation_zone, without_simulations
from .smooth_spans import corners_of, smoothed, span_end
from .stripped_rigs import stripped

Key = tuple[int, Part, str]
_SOLVER_NOISE = 4e-5  # an IK solver stops short by about this, differently at each time


class Route(Enum):
    KEYS = "straight from the F-curves"
    HELPER = "in a throw-away scene"
    SCENE = "by stepping the real scene"
    WHOLE_FRAMES = "by stepping the real scene, for inputs that have no subframes"


def key_of(node: Node) -> Key:
    return (node.owner.session_uid, node.part, node.name)


def follows_rigid_bodies(scene: Scene, nodes: list[Node]) -> bool:
    world = scene.rigidbody_world
    moved = any(node.part is Part.TRANSFORM and is_rigid_body(node.owner) for node in nodes)
    return moved and world is not None and world.enabled


def route_of(scene: Scene, *roots: Node) -> Route:
    if all(root.owner == scene and has_plain_keys(scene, root.name) for root in roots):
        return Route.KEYS
    nodes = upstream(roots)
    of_scenes = [node for node in nodes if node.owner.id_type == "SCENE"]
    drivers = [curve.driver for curve in drivers_among(nodes)]
    code = " ".join(driver.expression for driver in drivers if driver.type == "SCRIPTED")
    code += " ".join(node.name for node in of_scenes)
    in_steps = any(n.part is Part.GEOMETRY and has_simulation_zone(n.owner) for n in nodes)
    in_steps = in_steps or follows_rigid_bodies(scene, nodes)
    if in_steps or "frame_current" in code.replace("current_final", ""):
        return Route.WHOLE_FRAMES
    reads_scene = any(word in code for word in ("scene", "context", "depsgraph", "frame_"))
    reads_scene |= any(v.type == "CONTEXT_PROP" for driver in drivers for v in driver.variables)
    if reads_scene or any(node.name in animated_paths(node.owner) for node in of_scenes):
        simulates = scene.rigidbody_world or first_simulated_frame(scene) < math.inf
        return Route.WHOLE_FRAMES if simulates else Route.SCENE
    return Route.HELPER


def _noise_of(root: Node) -> float:
    bones = [pose_bone(n.owner, n.name) for n in upstream([root]) if n.part is Part.BONE]
    solves = any(c.type == "IK" for bone in bones if bone for c in active_constraints(bone))
    return _SOLVER_NOISE * solves


class _Series:
    """The pieces of all inputs that share a route."""

    def __init__(self, first: int) -> None:
        self.first = self.end = first
        self.starts: list[float] = []
        self.rows: list[Array] = []
        self.columns: dict[Key, slice] = {}
        self.is_setting = np.zeros(0, bool)
        self.noise = np.zeros(0)
        self._stacked: Array = np.zeros(0)

    def stacked(self) -> Array:
        if len(self._stacked) != len(self.rows):
            self._stacked = np.array(self.rows)
            self.rows = list(self._stacked)
        return self._stacked


@contextmanager
def _reader(scene: Scene, route: Route, roots: list[Node], keep_edits: bool) -> Iterator[Callable]:
    """Gives a function from a frame to each root's numbers."""
    if route is Route.KEYS:
        readers = [evaluation.key_reader(root) for root in roots]
        yield lambda frame: [reader(frame) for reader in readers]
        return
    with ExitStack() as stack:
        if route is Route.HELPER and evaluation.on_main_thread():
            nodes = upstream(roots)
            stack.enter_context(evaluation.as_the_user_left_it(nodes))
            roots = stack.enter_context(stripped(roots, nodes))
            go = stack.enter_context(evaluation.helper_stage(scene, roots, []))
        else:
            go = stack.enter_context(open_stage(scene, roots, route, keep_edits))

        def read_all(frame: float) -> list[list[float]]:
            graph = go(frame)
            return [evaluation.read(root, graph) for root in roots]

        yield read_all


def open_stage(
    scene: Scene, roots: list[Node], route: Route, keep_edits: bool = True
) -> AbstractContextManager[evaluation.Stage]:
    if route is Route.HELPER and evaluation.on_main_thread():
        return evaluation.helper_stage(scene, roots, upstream(roots))
    return evaluation.scene_stage(scene, upstream(roots), keep_edits)


def evaluated_meshes(
    scene: Scene, nodes: list[Node], frame: int, keep_edits: bool
) -> Iterator[Mesh]:
    """Each node's mesh at a frame, short of unbaked simulations. It lasts until the next one."""
    harmless = without_simulations if evaluation.on_main_thread() else nullcontext
    with harmless(nodes) as roots, open_stage(scene, roots, Route.HELPER, keep_edits) as go:
        graph = go(frame)
        for root in roots:
            shown = root.owner.evaluated_get(graph)
            yield shown.to_mesh()
            shown.to_mesh_clear()


class Samples:
    def __init__(self, origin: int) -> None:
        self._origin = origin
        self._series: dict[Route, _Series] = {}

    def end(self) -> float:
        """The frame up to which every input is known."""
        return min((series.end for series in self._series.values()), default=math.inf)

    def extend(
        self,
        scene: Scene,
        routes: dict[Route, list[Node]],
        until: int,
        keep_edits: bool,
        deadline: float = math.inf,
    ) -> None:
        for route, roots in routes.items():
            # One frame before the start gives the velocity of a body released right there.
            lead = 0 if route is Route.WHOLE_FRAMES else 1
            series = self._series.setdefault(route, _Series(self._origin - lead))
            if series.end < until:
                with _reader(scene, route, roots, keep_edits) as read_all:
                    self._fill(series, route, roots, read_all, until, deadline)

    @staticmethod
    def _fill(
        series: _Series,
        route: Route,
        roots: list[Node],
        read_all: Callable,
        until: int,
        deadline: float,
    ) -> None:
        @cache
        def value(frame: float) -> Array:
            parts = read_all(frame)
            if not series.columns:
                widths = [len(part) for part in parts]
                stops = np.cumsum(widths).tolist()
                for root, width, stop in zip(roots, widths, stops, strict=True):
                    series.columns[key_of(root)] = slice(stop - width, stop)
                series.is_setting = np.repeat([r.part is Part.PROPERTY for r in roots], widths)
                series.noise = np.repeat(list(map(_noise_of, roots)), widths)
            return np.array([number for part in parts for number in part], dtype=np.float64)

        value(series.end)
        corners = corners_of(upstream(roots)) if route is Route.HELPER else None
        while series.end < until:
            first, is_setting = series.end, series.is_setting
            stop = first + 1 if corners is None else span_end(corners, first)
            with np.errstate(all="ignore"):
                if route is Route.WHOLE_FRAMES:
                    pieces = fit_whole_frames(value, first, series.first, is_setting)
                else:
                    curve = smoothed(value, first, stop, is_setting, series.noise)
                    pieces = [
                        p
                        for f in range(first, stop)
                        for p in fit_frame(curve, f, is_setting, series.noise)
                    ]
            series.starts += [start for start, _ in pieces]
            series.rows += [rows for _, rows in pieces]
            series.end = stop
            if time.monotonic() > deadline:
                break

    def _find(self, key: Key) -> tuple[_Series, slice]:
        return next((s, s.columns[key]) for s in self._series.values() if key in s.columns)

    def pieces(self, key: Key) -> tuple[Array, Array]:
        """The frames that bound the pieces, and their values (pieces, 5, width)."""
        series, columns = self._find(key)
        return np.array([*series.starts, series.end], dtype=float), series.stacked()[:, :, columns]

    def at(self, key: Key, frame: float) -> Array:
        series, columns = self._find(key)
        piece = max(bisect.bisect_right(series.starts, frame) - 1, 0)
        start, rows = series.starts[piece], series.rows[piece][:, columns]
        if frame <= start:
            return rows[0]
        end = series.starts[piece + 1] if piece + 1 < len(series.starts) else series.end
        return weights(min((frame - start) / (end - start), 1.0))[0] @ rows
