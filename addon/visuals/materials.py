"""The materials that links share until the user picks others."""

import bpy
from bpy.types import Material

from ..compat import shader_nodes
from .datablocks import shared

_MATERIALS = {  # colour, metallic, roughness
    "Steel": ((0.62, 0.64, 0.67), 0.85, 0.32),
    "Blued Steel": ((0.1, 0.125, 0.18), 0.7, 0.3),
    "Red": ((0.62, 0.03, 0.02), 0.0, 0.3),
    "Graphite": ((0.04, 0.045, 0.055), 0.3, 0.35),
    "Lettering": ((0.95, 0.95, 0.95), 0.0, 0.9),
    "Rope": ((0.6, 0.42, 0.2), 0.0, 0.85),
}


def shared_material(name: str) -> Material:
    def make(label: str) -> Material:
        material = bpy.data.materials.new(label)
        colour, material.metallic, material.roughness = _MATERIALS[name]
        material.diffuse_color = (*colour, 1.0)
        shader = next(n for n in shader_nodes(material) if n.type == "BSDF_PRINCIPLED")
        shader.inputs["Base Color"].default_value = material.diffuse_color
        shader.inputs["Metallic"].default_value = material.metallic
        shader.inputs["Roughness"].default_value = material.roughness
        return material

    return shared(bpy.data.materials, name, make)
