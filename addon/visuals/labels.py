"""A text object that shows a link's readout, through a driver and nodes."""

import math

import bpy
from bpy.types import NodeTree, Object

from ..compat import node_input_path, set_node_inputs
from .datablocks import shared
from .materials import shared_material
from .node_builder import Tree
from .styles import new_group

_INPUTS = (
    ("Value", "Float", 0.0),
    ("Before", "String", ""),
    ("After", "String", ""),
    ("Decimals", "Int", 2),
    ("Material", "Material", None),
)


def _label_nodes(name: str) -> NodeTree:
    group = new_group(name)
    for label, kind, default in _INPUTS:
        group.interface.new_socket(label, socket_type=f"NodeSocket{kind}").default_value = default
    t = Tree(group)
    _, value, before, after, decimals, material, *_ = t.outputs("NodeGroupInput", {})
    is_shown = t.math("GREATER_THAN", t.math("ABSOLUTE", value), t.math("POWER", 0.1, decimals) / 2)
    number = t.node("FunctionNodeValueToString", t.switch("FLOAT", is_shown, 0.0, value), decimals)
    letters = t.node("StringToCurves", t.node("StringJoin", "", [before, number, after]))
    mesh = t.node("RealizeInstances", t.node("FillCurve", letters))
    t.outputs("NodeGroupOutput", {0: t.named("SetMaterial", {0: mesh, "Material": material})})
    return group


def new_label(link: Object, readout: str, metres_per_unit: float) -> Object:
    """It is in no collection yet. Its letters are about one unit high, in its XY plane."""
    twists = link.springworks.link.kind == "TORSION"
    name, factor, unit = {
        ("length", False): ("length", metres_per_unit, " m"),
        ("length", True): ("angle", math.degrees(1), "°"),
        ("tension", False): ("tension", 1.0, " N"),
        ("tension", True): ("tension", 1.0, " N·m"),
    }[readout, twists]
    title = f"{link.name} {name.title()}"
    obj = bpy.data.objects.new(title, bpy.data.meshes.new(title))
    nodes = obj.modifiers.new("Readout", "NODES")
    nodes.node_group = group = shared(bpy.data.node_groups, "Readout", _label_nodes)
    socket = {item.name: item.identifier for item in group.interface.items_tree}
    set_node_inputs(
        nodes, {socket["After"]: unit, socket["Material"]: shared_material("Lettering")}
    )
    driver = obj.driver_add(node_input_path(nodes, socket["Value"])).driver
    variable = driver.variables.new()
    variable.name, driver.expression = name, name if factor == 1 else f"{name} * {factor:.8g}"
    variable.targets[0].id, variable.targets[0].data_path = link, f"springworks.link.{name}"
    return obj
