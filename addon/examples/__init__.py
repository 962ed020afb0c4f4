"""The example scenes. Each builder fills an empty scene, and its docstring is its tooltip."""

from collections.abc import Callable
from typing import NamedTuple

import bpy
from bpy.types import Area, Scene, Window

from . import contacts, creature, free_bodies, machines, mechanisms, ragdoll, springs, tower
from .kit import now, ops


class Example(NamedTuple):
    label: str
    number: int  # of its enum item
    build: Callable[[Scene], None]


EXAMPLES = {
    example.build.__name__: example
    for example in (
        Example("Linear Spring", 0, springs.linear_spring),
        Example("3D Spring", 1, springs.spring_3d),
        Example("Cubic Spring", 2, springs.cubic_spring),
        Example("Damper", 3, springs.damper),
        Example("Kelvin–Voigt", 4, springs.kelvin_voigt),
        Example("Projectile", 5, free_bodies.projectile),
        Example("Bungee", 6, springs.bungee),
        Example("Orbits", 7, free_bodies.orbits),
        Example("Tumbling Brick", 8, free_bodies.tumbling_brick),
        Example("Puck Swarm", 9, contacts.puck_swarm),
        Example("Car Suspension", 10, machines.car_suspension),
        Example("Flyball Governor", 11, machines.flyball_governor),
        Example("Trampoline", 12, contacts.trampoline),
        Example("3D Spring on a Floor", 13, contacts.spring_3d_floor),
        Example("Damper on a Floor", 14, contacts.damper_floor),
        Example("Kelvin–Voigt on a Floor", 15, contacts.kelvin_voigt_floor),
        Example("Creature", 16, creature.creature),
        Example("Hoist", 18, mechanisms.hoist),
        Example("Planetary Train", 19, mechanisms.planetary_train),
        Example("Ring Chain", 20, mechanisms.ring_chain),
        Example("Ragdoll on Stairs", 22, ragdoll.ragdoll_on_stairs),
        Example("Tuned Mass Damper", 25, tower.tuned_mass_damper),
    )
}


def _views(window: Window) -> list[Area]:
    return [area for area in window.screen.areas if area.type == "VIEW_3D"]


def add_example(window: Window, name: str) -> Scene:
    """In a scene of its own, since examples set gravity, time, the world and the camera."""
    example = EXAMPLES[name]
    for area in _views(window):
        if area.spaces[0].local_view:  # it would hide every new object
            with now().temp_override(area=area):
                ops.view3d.localview(frame_selected=False)
    scene = bpy.data.scenes.new(example.label)
    scene.frame_end, window.scene = 240, scene
    with now().temp_override(area=None, region=None):  # nor may a view filter the selection
        example.build(scene)
    window.view_layer.update()  # or `matrix_world` stays unset until the next edit
    scene.frame_set(scene.frame_start)
    for area in _views(window):
        area.spaces[0].region_3d.view_perspective = "CAMERA"
    return scene
