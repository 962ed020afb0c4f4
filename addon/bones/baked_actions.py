"""The actions that Bake Actions makes, which Free Bake removes."""

import bpy
from bpy.types import Action, Object, Scene

from ..compat import assign_action

_OWNER, _SOURCE, _SLOT = "springworks_armature", "springworks_source", "springworks_slot"


def is_baked_copy(action: Action) -> bool:
    return _SOURCE in action


def mark(action: Action, armature: Object, source: Action, slot: str) -> None:
    """It takes the place of an earlier bake of the same action."""
    for old in [
        a for a in bpy.data.actions if a.get(_OWNER) == armature and a.get(_SOURCE) == source
    ]:
        old.user_remap(action)
        bpy.data.actions.remove(old)
    action[_OWNER], action[_SOURCE], action[_SLOT] = armature, source, slot
    action.name, action.use_fake_user = f"{source.name} Sprung", True


def free_actions(scene: Scene) -> None:
    """Whatever played one of them plays its source again."""
    objects = set(scene.objects)
    for action in [a for a in bpy.data.actions if a.get(_OWNER) in objects and not a.library]:
        data, source = action[_OWNER].animation_data, action.get(_SOURCE)
        if source is None:  # it is all that is left of that animation
            continue
        if data and data.action == action:
            assign_action(data, source, action[_SLOT])
        action.user_remap(source)
        bpy.data.actions.remove(action)
