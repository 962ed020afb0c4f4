"""The example scenes. Each builder fills an empty scene, and its docstring is its tooltip."""

from collections.abc import Callable
from typing import Any, NamedTuple

import bpy

from . import flights, machines, springs


class Example(NamedTuple):
    label: str
    number: int  # of its enum item
    build: Callable[[Any], None]


EXAMPLES = {
    example.build.__name__: example
    for example in (
        Example("Linear Spring", 0, springs.linear_spring),
        Example("3D Spring", 1, springs.spring_3d),
        Example("Cubic Spring", 2, springs.cubic_spring),
        Example("Damper", 3, springs.damper),
        Example("Kelvin–Voigt", 4, springs.kelvin_voigt),
        Example("Projectile", 5, flights.projectile),
        Example("Bungee", 6, springs.bungee),
        Example("Orbits", 7, flights.orbits),
        Example("Tumbling Brick", 8, flights.tumbling_brick),
        Example("Flyball Governor", 11, machines.flyball_governor),
    )
}


def look_through_camera(screen: Any) -> None:
    for area in screen.areas:
        if area.type == "VIEW_3D":
            area.spaces[0].region_3d.view_perspective = "CAMERA"


def add_example(window: Any, name: str) -> Any:
    """In a scene of its own, since examples set gravity, time, the world and the camera."""
    example = EXAMPLES[name]
    scene = bpy.data.scenes.new(example.label)
    scene.frame_end, window.scene = 240, scene
    example.build(scene)
    scene.frame_set(scene.frame_start)
    look_through_camera(window.screen)
    return scene
