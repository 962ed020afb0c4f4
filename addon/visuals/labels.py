"""A text object that shows a readout, through a driver and nodes."""

import math

import bpy
from bpy.types import NodeTree, Object

from ..compat import node_input_path, set_node_inputs
from ..properties.loads import LOADS, turns, unit_of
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
_COMPONENTS = (("x", "[0]"), ("y", "[1]"), ("z", "[2]"))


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


def _reading(subject: Object, readout: str, metres_per_unit: float) -> tuple[str, str, float, str]:
    """Its name, its group of settings, and the factor and unit with which it is shown."""
    if readout in LOADS:
        unit = unit_of(readout, turns(subject))
        factor, after = (math.degrees(1), "°") if unit == "rad" else (1.0, f" {unit}")
        return readout, "loads", factor, after
    return {
        ("length", False): ("length", "link", metres_per_unit, " m"),
        ("length", True): ("angle", "link", math.degrees(1), "°"),
        ("tension", False): ("tension", "link", 1.0, " N"),
        ("tension", True): ("tension", "link", 1.0, " N·m"),
    }[readout, subject.springworks.link.kind == "TORSION"]


def new_label(subject: Object, readout: str, metres_per_unit: float) -> Object:
    """It is in no collection yet. Its letters are about one unit high, in its XY plane.

    Of a vector it shows the size.
    """
    name, settings, factor, unit = _reading(subject, readout, metres_per_unit)
    title = f"{subject.name} {name.replace('_', ' ').title()}"
    obj = bpy.data.objects.new(title, bpy.data.meshes.new(title))
    nodes = obj.modifiers.new("Readout", "NODES")
    nodes.node_group = group = shared(bpy.data.node_groups, "Readout", _label_nodes)
    socket = {item.name: item.identifier for item in group.interface.items_tree}
    set_node_inputs(
        nodes, {socket["After"]: unit, socket["Material"]: shared_material("Lettering")}
    )
    driver = obj.driver_add(node_input_path(nodes, socket["Value"])).driver
    is_vector = name in LOADS and LOADS[name].is_vector
    for variable_name, index in _COMPONENTS if is_vector else [(name, "")]:
        variable = driver.variables.new()
        variable.name, target = variable_name, variable.targets[0]
        target.id, target.data_path = subject, f"springworks.{settings}.{name}{index}"
    value = "sqrt(x * x + y * y + z * z)" if is_vector else name
    driver.expression = value if factor == 1 else f"{value} * {factor:.8g}"
    return obj
