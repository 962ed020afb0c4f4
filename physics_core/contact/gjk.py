"""The nearest points of two convex shapes, by the method of Gilbert, Johnson and Keerthi."""

from ..kernels.primitives import Array, Vector, kernel, law
from ..laws.vectors import TINY, add, direction_of, dot, scale, subtract
from .convex import Convex, moved, reach_along, support

_MOST_POINTS = 40
_MOST_LIFTS = 8
_CLEARANCE = 0.02  # of the smaller shape's size


@law
def separation(a: Convex, b: Convex, points: Array, normal: Vector) -> float:
    """The gap between two shapes as seen along a unit vector from A to B."""
    apart = dot(subtract(b.centre, a.centre), normal)
    return apart - reach_along(a, points, normal) - reach_along(b, points, scale(normal, -1.0))


@law
def _blend(new: Vector, p: Vector, q: Vector, s: float, t: float) -> Vector:
    return add(new, add(scale(subtract(p, new), s), scale(subtract(q, new), t)))


@kernel
def _nearest_in(new: Vector, p: Vector, q: Vector) -> tuple[float, float, float]:
    """A triangle's least squared distance from the origin, and the weights of p and q there.

    The edge from p to q is left out, as the search has been there.
    """
    e, f = subtract(p, new), subtract(q, new)
    ee, ef, ff, along_e, along_f = dot(e, e), dot(e, f), dot(f, f), -dot(new, e), -dot(new, f)
    area = ee * ff - ef * ef
    s, t = along_e * ff - along_f * ef, along_f * ee - along_e * ef
    if area > 1e-14 * ee * ff and s >= 0.0 and t >= 0.0 and s + t <= area:
        s, t = s / area, t / area
    else:
        s = min(max(along_e / (ee + TINY), 0.0), 1.0)
        t = min(max(along_f / (ff + TINY), 0.0), 1.0)
        s, t = (s, 0.0) if s * (s * ee - 2 * along_e) < t * (t * ff - 2 * along_f) else (0.0, t)
    nearest = _blend(new, p, q, s, t)
    return dot(nearest, nearest), s, t


@kernel
def _nearest(a: Convex, b: Convex, points: Array, normal: Vector) -> tuple[Vector, Vector]:
    """The shortest way from A's core to B's, and where it starts. The cores must be apart."""
    start = on_p = on_q = on_r = support(a, points, normal)
    way = p = q = r = subtract(support(b, points, scale(normal, -1.0)), start)
    for _ in range(_MOST_POINTS):
        on_new, least = support(a, points, way), dot(way, way)
        new = subtract(support(b, points, scale(way, -1.0)), on_new)
        if least - dot(way, new) <= 1e-12 * least:
            break
        best, keep_p, keep_q, on_keep_p, on_keep_q = _nearest_in(new, p, q), p, q, on_p, on_q
        other = _nearest_in(new, q, r)
        if other[0] < best[0]:
            best, keep_p, keep_q, on_keep_p, on_keep_q = other, q, r, on_q, on_r
        other = _nearest_in(new, p, r)
        if other[0] < best[0]:
            best, keep_p, keep_q, on_keep_p, on_keep_q = other, p, r, on_p, on_r
        if best[0] >= least:
            break
        p, q, r, on_p, on_q, on_r = new, keep_p, keep_q, on_new, on_keep_p, on_keep_q
        way, start = _blend(p, q, r, best[1], best[2]), _blend(on_p, on_q, on_r, best[1], best[2])
    return way, start


@kernel
def closest(
    a: Convex, b: Convex, points: Array, guess: Vector, size: float
) -> tuple[float, Vector, Vector]:
    """The gap, which may be negative, its normal, and its point on A.

    Cores that touch or overlap are lifted apart along the normal, and measured there. Each such
    round gives a normal along which they overlap less.
    """
    normal, gap, start, rounding = guess, 0.0, a.centre, a.radius + b.radius
    for _ in range(_MOST_LIFTS):
        lift = max(_CLEARANCE * size - separation(a, b, points, normal) - rounding, 0.0)
        way, start = _nearest(a, moved(b, scale(normal, lift)), points, normal)
        before, normal = normal, direction_of(way)
        gap = dot(way, normal) - lift * dot(before, normal) - rounding
        if lift == 0.0 or dot(before, normal) > 1.0 - 1e-12:
            break
    return gap, normal, add(start, scale(normal, a.radius))
