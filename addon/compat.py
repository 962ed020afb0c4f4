"""Every difference between the Blender versions that Springworks supports."""

from typing import Any

import bpy
from bpy.types import ID, Action, FCurve, Material

HAS_SLOTS = bpy.app.version >= (4, 4, 0)


def _channels(action: Any, slot: Any) -> Any:
    if action is None or not HAS_SLOTS:
        return action
    if slot is None or not action.layers or not action.layers[0].strips:
        return None
    return action.layers[0].strips[0].channelbag(slot)


def curves_of(user: Any) -> Any:
    """The F-curves that animation data or an NLA strip takes from its action."""
    channels = _channels(user.action, getattr(user, "action_slot", None))
    return channels.fcurves if channels else ()


def slot_name(user: Any) -> str:
    slot = getattr(user, "action_slot", None)
    return slot.identifier if slot else ""


def _slot(action: Any, name: str) -> Any:
    """An empty name stands for the first slot, which is what a file from 4.2 is given."""
    return action.slots.get(name) if name else next(iter(action.slots), None)


def curves_in(action: Any, slot: str) -> Any:
    channels = _channels(action, _slot(action, slot) if action and HAS_SLOTS else None)
    return channels.fcurves if channels else ()


def assign_action(user: Any, action: Any, slot: str) -> None:
    user.action = action
    if HAS_SLOTS and action is not None:
        user.action_slot = _slot(action, slot)


class Channels:
    """Where an action holds the F-curves of a datablock: in a new slot, unless one is named."""

    def __init__(self, action: Action, owner: ID, name: str = "") -> None:
        self._holder: Any = action
        self.slot = ""
        if HAS_SLOTS:
            slot = action.slots[name] if name else action.slots.new(owner.id_type, owner.name)  # pyright: ignore[reportArgumentType]
            layer = action.layers[0] if action.layers else action.layers.new("Layer")
            strip: Any = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
            self._holder, self.slot = strip.channelbag(slot, ensure=True), slot.identifier

    def new(self, path: str, index: int, group: str) -> FCurve:
        if not HAS_SLOTS:
            return self._holder.fcurves.new(path, index=index, action_group=group)
        curve, groups = self._holder.fcurves.new(path, index=index), self._holder.groups
        if group:
            curve.group = groups.get(group) or groups.new(group)
        return curve


def new_curve(owner: ID, path: str, index: int, group: str) -> FCurve:
    """Add an F-curve to the action of a datablock."""
    data = owner.animation_data
    assert data is not None and data.action is not None
    channels = Channels(data.action, owner, slot_name(data))
    assign_action(data, data.action, channels.slot)
    return channels.new(path, index, group)


def remove_unused_slots(action: Action) -> None:
    for slot in [slot for slot in action.slots if not slot.users()] if HAS_SLOTS else ():
        action.slots.remove(slot)


def _inputs(modifier: Any) -> Any:
    return getattr(getattr(modifier, "properties", None), "inputs", None)


def node_input(modifier: Any, identifier: str) -> Any:
    """A value that a Geometry Nodes modifier passes to its tree."""
    if (inputs := _inputs(modifier)) is not None:
        return getattr(getattr(inputs, identifier, None), "value", None)
    return modifier.get(identifier)


def set_node_inputs(modifier: Any, values: dict[str, Any]) -> None:
    inputs = _inputs(modifier)
    for identifier, value in values.items():
        if inputs is not None:
            getattr(inputs, identifier).value = value
        else:
            modifier[identifier] = value
    modifier.id_data.update_tag(refresh={"DATA"})


def node_input_path(modifier: Any, identifier: str) -> str:
    """From the object, for a driver."""
    if _inputs(modifier) is not None:
        return f"{modifier.path_from_id()}.properties.inputs.{identifier}.value"
    return f'{modifier.path_from_id()}["{identifier}"]'


def set_node_mode(node: Any, mode: str) -> None:
    """In Blender 5, many modes are sockets."""
    if "Mode" in node.inputs:
        node.inputs["Mode"].default_value = mode.title()
    else:
        node.mode = mode


def shader_nodes(material: Material) -> Any:
    if material.node_tree is None:
        material.use_nodes = True
    tree: Any = material.node_tree
    return tree.nodes
