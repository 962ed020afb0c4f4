"""Springworks' physics: rigid bodies, links and forces in float64 and SI units, without Blender."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import AccuracyWarning, SceneError, SimulationError
from .scene.couplings import Coupling
from .scene.description import WORLD, Anchor, Body, Link, Load, Steering, Thrust
from .scene.fields import Field
from .scene.joints import Joint
from .scene.ropes import Rope, Wheel
from .scene.scene import Scene
from .scene.shapes import Box, Capsule, Compound, Cylinder, Hull, Mesh, Plane, Sphere, Walls
from .scene.track import Track

if TYPE_CHECKING:
    from .analysis import Modes, Response, modes, response
    from .backends import backend
    from .motion import Motion, simulate

# Describing a scene needs no stepper, so these are imported at their first use.
_DEFERRED = {"backend": ".backends", "Motion": ".motion", "simulate": ".motion"}
_DEFERRED |= dict.fromkeys(("Modes", "Response", "modes", "response"), ".analysis")

__all__ = [
    "WORLD",
    "AccuracyWarning",
    "Anchor",
    "Body",
    "Box",
    "Capsule",
    "Compound",
    "Coupling",
    "Cylinder",
    "Field",
    "Hull",
    "Joint",
    "Link",
    "Load",
    "Mesh",
    "Modes",
    "Motion",
    "Plane",
    "Response",
    "Rope",
    "Scene",
    "SceneError",
    "SimulationError",
    "Sphere",
    "Steering",
    "Thrust",
    "Track",
    "Walls",
    "Wheel",
    "backend",
    "modes",
    "response",
    "simulate",
]


def __getattr__(name: str) -> object:
    if name not in _DEFERRED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_DEFERRED[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_DEFERRED})


if __name__ == "physics_core":  # only the add-on has a start to keep short
    import_module(".motion", __name__)
