"""Questions about an object that leave it untouched.

Merely reading `object.springworks` stores an empty group on the object, so these ask first.
They do store the groups inside it, as they must: a library override can lose what it holds in a
group that its library lacks.
"""

from typing import TYPE_CHECKING, Any

from bpy.types import ID, Object, Scene

from .declared import Settings
from .versions import is_newer

if TYPE_CHECKING:
    from . import ObjectSettings

_MACHINE_GROUPS = {"rope", "coupling"}


def has_settings(owner: Any) -> bool:
    return owner is not None and owner.is_property_set("springworks")


def role_of(obj: Any) -> str:
    return obj.springworks.body.role if has_settings(obj) else "NONE"


def is_link(obj: Any) -> bool:
    return has_settings(obj) and obj.springworks.link.kind != "NONE"


def is_joint(obj: Any) -> bool:
    return has_settings(obj) and obj.springworks.joint.kind != "NONE"


def _has_group(obj: Object, name: str) -> bool:
    """For the groups that only objects made for the purpose have."""
    return has_settings(obj) and obj.springworks.is_property_set(name)


def is_coupling(obj: Object | None) -> bool:
    return (
        obj is not None and _has_group(obj, "coupling") and obj.springworks.coupling.kind != "NONE"
    )


def is_rope(obj: Object | None) -> bool:
    return obj is not None and _has_group(obj, "rope") and obj.springworks.rope.is_rope


def is_machine_part(obj: Object) -> bool:
    """A rope or a coupling. Most objects are told from them by one question."""
    has_group = has_settings(obj) and not _MACHINE_GROUPS.isdisjoint(obj.springworks.keys())
    return has_group and (is_rope(obj) or is_coupling(obj))


def is_connector(obj: Object | None) -> bool:
    """Whether it only joins others, and so is no body, collider or end."""
    return is_link(obj) or is_joint(obj) or is_coupling(obj) or is_rope(obj)


def tie_of(obj: Any) -> Any:
    """The settings of the link or the joint that an object is, if it is one."""
    return tie_in(obj.springworks) if has_settings(obj) else None


def tie_in(settings: "ObjectSettings") -> Settings | None:
    if (link := settings.link).kind != "NONE":
        return link
    return joint if (joint := settings.joint).kind != "NONE" else None


def is_baked(obj: Any) -> bool:
    return has_settings(obj) and obj.springworks.bake.is_baked


def is_baked_body(obj: Any) -> bool:
    """The simulation looks through its keys. With another role, it is simply animated by them."""
    return is_baked(obj) and obj.springworks.body.role == "DYNAMIC"


def baked_objects(scene: Scene) -> list[Object]:
    ours = [obj for obj in scene.objects if has_settings(obj) and not is_newer(obj)]
    return [obj for obj in ours if is_baked(obj) or obj.springworks.bake.has_baked_bones]


def is_editable(owner: ID) -> bool:
    return owner.library is None
