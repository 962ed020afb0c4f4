"""Choosing a link's numbers for the user."""

import math

from bpy.types import Object, Scene

from ..bridge.timeline import metres_per_unit
from ..engine import embedding, pc
from ..problems import Refusal
from ..properties.link import IN_SERIES, LinkSettings, terms_of
from ..runtime.readings import end_inertias, reduced_inertia
from ..runtime.session import session_of

PRESETS = {  # label, frequency in Hz, damping ratio, and the number that files keep
    "SOFT": ("Soft", 0.7, 0.4, 0),
    "BOUNCY": ("Bouncy", 2.0, 0.05, 1),
    "CRITICAL": ("Critically Damped", 2.0, 1.0, 2),
    "STIFF": ("Stiff", 8.0, 0.3, 3),
}
_SAG = 0.2  # of the length; a weight that is let go sinks twice as far before it returns
_SLOWEST = math.pi  # rad/s
_DAMPING_RATIO = 0.1


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def set_default_coefficients(
    obj: Object, scene: Scene, length: float, weights: float = 1.0
) -> None:
    """Make every term bounce visibly under its load, so that a change of kind works too.

    The load is `weights` times the heavier end.
    """
    link, load = obj.springworks.link, weights * max(end_inertias(obj))
    gravity = scene.gravity.length * metres_per_unit(scene) * scene.use_gravity
    gravity = gravity if 0 < gravity < math.inf else 9.81
    sag = min(_SAG * length, gravity / _SLOWEST**2)
    rate = math.tau if link.kind == "TORSION" else math.sqrt(gravity / sag)
    stiffness = load * rate**2
    link.stiffness = link.series_stiffness = _rounded(stiffness)
    critical = 2 * math.sqrt(stiffness * reduced_inertia(obj))
    creeps = link.kind in ("DAMPER", "MAXWELL")  # these sink by half the sag each second
    link.compression_damping = link.rebound_damping = _rounded(_DAMPING_RATIO * critical)
    link.curve_force = _rounded(stiffness * length)
    link.stop_stiffness = _rounded(100 * stiffness)
    link.break_force = _rounded(3 * load * gravity)
    if link.kind != "CUSTOM":
        link.damping = _rounded(2 * stiffness if creeps else _DAMPING_RATIO * critical)
        link.quadratic_stiffness = _rounded(0.75 * stiffness / sag)
        link.cubic_stiffness = _rounded(0.5 * stiffness / sag**2)


def can_be_tuned(link: LinkSettings) -> bool:
    return "stiffness" in terms_of(link) and link.kind not in IN_SERIES


def apply_preset(link: LinkSettings, preset: str) -> None:
    """A 3D spring gains a damper. Other kinds without one get it as two-way damping."""
    if not can_be_tuned(link):
        name = link.id_data.name
        raise Refusal(f'Link "{name}" has no single frequency. Use a kind with a linear spring.')
    _, link.frequency, ratio, _ = PRESETS[preset]
    if link.kind == "SPRING_3D":
        link.kind = "KELVIN_VOIGT"
    link.damping_ratio = ratio
    link.compression_damping = link.rebound_damping = link.damping
    link.use_two_way_damping |= "damping" not in terms_of(link)


def carry_load(scene: Scene, objects: list[Object]) -> None:
    """Set rest lengths so that these links hold their bodies in the start pose."""
    session = session_of(scene)
    session.refresh(scene)
    plan = session.plan
    for obj in objects:
        if plan is None or obj not in plan.links:
            raise Refusal(f'Link "{obj.name}" has a problem. Mend what the panel lists first.')
    assert plan is not None
    try:
        lengths = embedding.carrying_lengths(plan.scene, [plan.links[obj] for obj in objects])
    except pc.SceneError as error:
        raise Refusal(str(error)) from error
    for obj, length in zip(objects, lengths, strict=True):
        link = obj.springworks.link
        if link.kind == "TORSION":
            link.rest_angle = length
        else:
            link.rest_length = length / metres_per_unit(scene)
