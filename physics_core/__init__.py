"""Springworks' physics: rigid bodies, links and forces in float64 and SI units, without Blender."""

from .backends import backend
from .description import WORLD, Anchor, Body, Link, Load, Thrust
from .errors import SceneError, SimulationError
from .joints import Joint
from .motion import Motion, simulate
from .scene import Scene
from .track import Track

__all__ = [
    "WORLD",
    "Anchor",
    "Body",
    "Joint",
    "Link",
    "Load",
    "Motion",
    "Scene",
    "SceneError",
    "SimulationError",
    "Thrust",
    "Track",
    "backend",
    "simulate",
]
