"""Link objects as links of the core."""

from typing import Any

from ..problems import Refusal
from ..properties.link import AXES, IN_SERIES, terms_of
from .drawn_curve import curve_node, curve_points
from .values import Values


def _spring_and_damper(values: Values, link: Any) -> dict[str, Any]:
    law = {term: values.varying(link, term) for term in terms_of(link)}
    if link.kind in IN_SERIES:
        law["series_damping"] = law.pop("damping")
    if link.kind == "MAXWELL":
        law["series_stiffness"] = law.pop("stiffness")
    if link.use_two_way_damping:
        law["damping"] = values.varying(link, "compression_damping")
        law["rebound_damping"] = values.varying(link, "rebound_damping")
    if link.kind == "CUSTOM" and link.use_curve:
        if curve_node(link.curve) is None:
            obj = link.id_data
            raise Refusal(f'Link "{obj.name}" has no curve to follow. Click New Curve.', obj)
        stretch = values.constant(link, "curve_stretch", values.timeline.metres_per_unit)
        law["curve"] = curve_points(link.curve) * (stretch, values.constant(link, "curve_force"))
    return law


def _limits(values: Values, link: Any) -> dict[str, Any]:
    law = {}
    for field, angle in (
        ("min_length", "min_angle"),
        ("max_length", "max_angle"),
        ("break_stretch", "break_angle"),
    ):
        if getattr(link, f"use_{field}"):
            twists = link.kind == "TORSION"
            law[field] = values.varying(link, angle) if twists else values.length(link, field)
    if link.use_break_force:
        law["break_force"] = values.varying(link, "break_force")
    if link.use_min_length or link.use_max_length:
        law |= {name: values.varying(link, name) for name in ("stop_stiffness", "stop_damping")}
    return law


def read_law(values: Values, link: Any) -> dict[str, Any]:
    """The arguments of the core's link, but for its ends."""
    kind, law = link.kind, _spring_and_damper(values, link) | _limits(values, link)
    law |= {name: values.varying(link, name) for name in ("preload", "enabled")}
    law |= {"pull_only": kind == "CORD", "twist": kind == "TORSION"}
    if kind in ("LINEAR", "TORSION"):
        law["axis"] = AXES.get(link.axis) or values.constant(link, "custom_axis")
    if kind == "TORSION":
        law["rest_length"] = values.varying(link, "rest_angle")
    elif not link.auto_rest_length or values.is_animated(link, "rest_length"):
        law["rest_length"] = values.length(link, "rest_length")
    return law
