"""The points of contact of bodies that collide as their meshes.

They are worked out in NumPy on both backends. Each pair of shapes keeps a list of the features
that are near, which serves until one shape has moved too far against the other.
"""

from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from ..model.contact_tables import CAPSULE, CONCAVE, FOUND, NEAR, PLANE, SHAPE, SHAPE_INDEX, Shapes
from .arrays import Pairs, Placed, Points, dot, inwards, joined, norm, runs
from .features import Features, joined_features, list_features, relation_of, touch_features
from .motion import can_meet
from .reduction import reduced, without_detours
from .round_arrays import touch_rounded
from .tree import with_triangles

_DEEPEST, _DEEPEST_SHEET = 0.1, 0.02  # of A's size: overlaps that are still pushed apart
_DEEPEST_SHARE = 0.25  # of its thickness, likewise
_SKIN = 0.04  # of A's size
_NEVER = np.full(13, -1.0)
_FARTHEST = 6.0  # widths of a triangle that are looked ahead, as pairs grow with the fourth power


def is_whole(a: Array, b: Array) -> Array:
    """Whether pairs of these kinds are worked out here. If not, each triangle makes a pair."""
    return (a == CONCAVE) | ((b == CONCAVE) & (a > CAPSULE))


def deepest_overlap(shapes: Placed) -> Array:
    """How far each may be in another shape, and still be pushed out of it."""
    solid = np.minimum(_DEEPEST_SHARE * shapes.shape[SHAPE.inner], _DEEPEST * shapes.bound)
    return np.where(shapes.index[SHAPE_INDEX.winding], solid, _DEEPEST_SHEET * shapes.bound)


def known_points(shapes: Shapes, listed: Array) -> Points:
    """What `Concave` has found for some columns of `Shapes.near`."""
    pair, k = runs(*shapes.near[NEAR.first : NEAR.stop + 1].take(listed, 1))
    rows = shapes.concave.take(k, 1)
    on_a, on_b, normal = rows[FOUND.on_a : FOUND.gap].reshape(3, 3, -1)
    return Points(listed[pair], on_a, on_b, normal, rows[FOUND.gap])


class _Listed(NamedTuple):
    features: Features
    relation: Array  # the centre, the axes and the reach at the time, in one column


class Concave:
    """Calling it fills `Shapes.concave`, and the rows of `Shapes.near` that point there."""

    def __init__(self) -> None:
        self._listed: dict[tuple[int, int], _Listed] = {}
        self._joined: tuple[list[tuple[int, int]], Features, Array] | None = None

    def serve(self, shapes: Shapes, whole: Array) -> None:
        """`whole` is the columns of `Shapes.near` to work out."""
        self._shapes, self._whole = shapes, whole
        pairs = set(map(tuple, shapes.near[: NEAR.part, whole].T.tolist()))
        self._listed = {pair: known for pair, known in self._listed.items() if pair in pairs}
        self._joined = None

    def _features(
        self, pairs: Pairs, keys: list[tuple[int, int]], depth: Array
    ) -> tuple[Features, Array]:
        (centre, axes), bound = relation_of(pairs), pairs.a.bound
        width = np.sqrt(pairs.a.shape[SHAPE.grain] * pairs.b.shape[SHAPE.grain])
        needed = 1.15 * np.maximum(pairs.margin, depth)
        reach = 1.1 * needed + np.minimum(_SKIN * bound, 0.5 * width)
        now = np.vstack([centre, axes.reshape(9, -1), reach])
        then = np.array([self._listed[k].relation if k in self._listed else _NEVER for k in keys]).T
        moved = norm(now[:3] - then[:3]) + 0.71 * bound * norm(now[3:12] - then[3:12])
        spare = then[12] - needed - moved
        is_stale = ~((spare >= 0.0) & (then[12] < 2.0 * needed + _SKIN * bound))
        if is_stale.any():
            own = (is_stale | (spare < moved)).nonzero()[0]  # those too that soon will be
            lists = list_features(pairs.take(own), reach[own], self._shapes.geometry)
            for k, features in zip(own.tolist(), lists, strict=True):
                self._listed[keys[k]] = _Listed(features, now[:, k])
        if is_stale.any() or self._joined is None or self._joined[0] != keys:
            lists = [self._listed[key].features for key in keys]
            pair = np.repeat(np.arange(len(keys)), [len(features.kind) for features in lists])
            self._joined = keys, joined_features(lists), pair
        return self._joined[1:]

    def _on_surfaces(self, pairs: Pairs, keys: list[tuple[int, int]]) -> Points:
        a, b = pairs.a, pairs.b
        farthest = _FARTHEST * np.sqrt(a.shape[SHAPE.grain] * b.shape[SHAPE.grain])
        depth = np.minimum(deepest_overlap(a), farthest / 3.0)
        pairs = pairs._replace(margin=np.minimum(pairs.margin, farthest))
        features, pair = self._features(pairs, keys, depth)
        points = touch_features(pairs, features, pair, depth, self._shapes.geometry)
        return without_detours(points, depth)

    def _on_planes(self, pairs: Pairs, keys: list[tuple[int, int]]) -> Points:
        a, normal, found = pairs.a, -pairs.b.axes[2], []
        down, height = inwards(a.axes, normal), dot(pairs.b.centre - a.centre, normal)
        for k, run in enumerate(a.index[[SHAPE_INDEX.first_point, SHAPE_INDEX.stop_point]].T):
            points = self._shapes.geometry.point[:, slice(*run)]
            gap = height[k] - down[:, k].dot(points)
            near = (gap < pairs.margin[k]).nonzero()[0]
            on_a = a.centre[:, k, None] + a.axes[:, :, k].T.dot(points.take(near, 1))
            own = normal[:, k, None].repeat(len(near), 1)
            found.append(
                Points(np.full(len(near), k), on_a, on_a + own * gap[near], own, gap[near])
            )
        return joined(found)

    def _on_rounded(self, pairs: Pairs, keys: list[tuple[int, int]]) -> Points | None:
        a, b, geometry = pairs.a, pairs.b, self._shapes.geometry
        centre = inwards(a.axes, b.centre - a.centre)
        half = np.abs(inwards(a.axes, b.axes[2])) * b.half[2] + b.radius + pairs.margin
        pair, part = with_triangles(geometry, a.index[SHAPE_INDEX.root], centre, half)
        if not len(pair):
            return None
        swapped = pairs._replace(a=b, b=a, travel=-pairs.travel).take(pair)._replace(part=part)
        points = touch_rounded(swapped, geometry).swapped()
        return points._replace(pair=pair[points.pair])

    def __call__(self) -> None:
        shapes, whole = self._shapes, self._whole
        placed, margins = Placed(shapes.shape, shapes.index), shapes.shape[SHAPE.margin]
        placed.find_axes()
        shapes.near[NEAR.first : NEAR.stop + 1, whole] = 0
        whole = whole[can_meet(shapes.shape, *shapes.near[: NEAR.part, whole])]
        a, b, part = shapes.near[: NEAR.springy, whole]
        margin = norm(placed.travel[:, b] - placed.travel[:, a]) + margins[a] + margins[b]
        pairs, kind, found = Pairs.of(placed, a, b, part, margin), placed.kind[b], []
        ways = (kind == PLANE) + 2 * (kind <= CAPSULE)
        for way, touch in enumerate((self._on_surfaces, self._on_planes, self._on_rounded)):
            if len(own := (ways == way).nonzero()[0]):
                keys = list(zip(a[own].tolist(), b[own].tolist(), strict=True))
                if points := touch(pairs.take(own), keys):
                    found.append(points._replace(pair=own[points.pair]))
        if found:
            points = reduced(joined(found), pairs)
            shapes.concave[: FOUND.hard, : len(points.gap)] = np.vstack(points)
            starts = np.searchsorted(points.pair, np.arange(len(whole) + 1))
            shapes.near[NEAR.first, whole], shapes.near[NEAR.stop, whole] = starts[:-1], starts[1:]
