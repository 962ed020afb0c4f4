"""Link objects as links of the core."""

import json

from ..engine import declarations
from ..problems import Refusal
from ..properties.declared import Settings
from ..properties.link import AXES, IN_SERIES, TERMS, terms_of
from .declared import Arguments, read_declared
from .drawn_curve import curve_node, curve_points
from .values import Array, Values


def _drawn_curve(values: Values, link: Settings) -> Array:
    if curve_node(link.curve) is None:
        obj = link.id_data
        raise Refusal(f'Link "{obj.name}" has no curve to follow. Click New Curve.', obj)
    stretch = values.constant(link, "curve_stretch", values.timeline.metres_per_unit)
    return curve_points(link.curve) * (stretch, values.constant(link, "curve_force"))


def _table(link: Settings, name: str, is_in_series: bool) -> object:
    obj, label = link.id_data, link.bl_rna.properties[name].name
    if is_in_series:
        raise Refusal(
            f'Link "{obj.name}" has a {label} for a part that is in series, which must be linear. '
            "Clear the table, or choose the kind Custom.",
            obj,
        )
    try:
        return json.loads(getattr(link, name))
    except (ValueError, RecursionError) as error:
        message = f'Link "{obj.name}" has a {label} that is no list of pairs. Import it again.'
        raise Refusal(message, obj) from error


def read_law(values: Values, link: Settings) -> Arguments:
    """The arguments of the core's link, but for its ends and whether they collide."""
    kind, unread = link.kind, {"collide", *TERMS}.difference(terms_of(link))
    law = read_declared(values, link, declarations.LINK, unread, turning=kind == "TORSION")
    if kind in IN_SERIES:
        law["series_damping"] = law.pop("damping")
    if kind == "MAXWELL":
        law["series_stiffness"] = law.pop("stiffness")
    if link.damper_table:
        law["damper_curve"] = _table(link, "damper_table", kind in IN_SERIES)
        law.pop("rebound_damping", None)
    elif "rebound_damping" in law:
        law["damping"] = values.varying(link, "compression_damping")
    if link.spring_table:
        law["curve"] = _table(link, "spring_table", kind == "MAXWELL")
    elif kind == "CUSTOM" and link.use_curve:
        law["curve"] = _drawn_curve(values, link)
    law |= {"pull_only": kind == "CORD", "twist": kind == "TORSION"}
    if kind in ("LINEAR", "TORSION"):
        law["axis"] = AXES.get(link.axis) or values.constant(link, "custom_axis")
    if kind == "TORSION":
        law["rest_length"] = values.varying(link, "rest_angle")
    elif not link.auto_rest_length or values.is_animated(link, "rest_length"):
        law["rest_length"] = values.length(link, "rest_length")
    return law
