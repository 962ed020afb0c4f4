"""A link's force–stretch curve. Only a node has a curve widget, so a node group holds it."""

from typing import Any

import bpy
import numpy as np

_SAMPLES = 257  # Blender itself evaluates a curve from a table of this many points


def curve_node(tree: Any) -> Any:
    return next((n for n in tree.nodes if n.type == "CURVE_FLOAT"), None) if tree else None


def new_curve() -> Any:
    """A straight line from (−1, −1) to (1, 1)."""
    tree: Any = bpy.data.node_groups.new("Force Curve", "ShaderNodeTree")
    mapping = tree.nodes.new("ShaderNodeFloatCurve").mapping
    mapping.clip_min_x = mapping.clip_min_y = -1.0
    mapping.extend = "EXTRAPOLATED"
    points = mapping.curves[0].points
    points[0].location = (-1.0, -1.0)
    points.new(0.0, 0.0)
    mapping.update()
    mapping.reset_view()
    return tree


def curve_digest(tree: Any) -> Any:
    node = curve_node(tree)
    points = node.mapping.curves[0].points if node else ()
    return node and node.mapping.extend, [(p.location[:], p.handle_type) for p in points]


def curve_points(tree: Any) -> Any:
    """Rows of (x, y) over the drawn range, and a little beyond to carry its end slopes."""
    mapping = curve_node(tree).mapping
    mapping.update()
    mapping.initialize()
    curve = mapping.curves[0]
    drawn = [point.location.x for point in curve.points]
    xs = np.linspace(min(drawn), max(drawn), _SAMPLES)
    xs = np.unique([xs[0] - 1, *xs, xs[-1] + 1])
    return np.array([(x, mapping.evaluate(curve, x)) for x in xs])
