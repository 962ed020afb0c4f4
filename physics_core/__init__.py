"""Springworks' physics: rigid bodies, links and forces in float64 and SI units, without Blender."""

from .backends import backend
from .errors import SceneError, SimulationError
from .motion import Motion, simulate
from .scene.description import WORLD, Anchor, Body, Link, Load, Steering, Thrust
from .scene.joints import Joint
from .scene.scene import Scene
from .scene.shapes import Box, Capsule, Cylinder, Hull, Mesh, Plane, Sphere, Walls
from .scene.track import Track

__all__ = [
    "WORLD",
    "Anchor",
    "Body",
    "Box",
    "Capsule",
    "Cylinder",
    "Hull",
    "Joint",
    "Link",
    "Load",
    "Mesh",
    "Motion",
    "Plane",
    "Scene",
    "SceneError",
    "SimulationError",
    "Sphere",
    "Steering",
    "Thrust",
    "Track",
    "Walls",
    "backend",
    "simulate",
]
