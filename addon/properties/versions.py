"""The format version that objects and scenes carry, and the way up from older ones."""

from collections.abc import Callable

from bpy.types import Object, Scene

FORMAT = 2


def _keep_motion_of_format_1(owner: Object | Scene) -> None:
    """Then, force fields pushed nothing and a shape without a role touched nothing.

    A start frame was counted after time remapping.
    """
    if isinstance(owner, Object):
        body = owner.springworks.body
        if body.role == "DYNAMIC" and not body.is_property_set("field_weight"):
            body.field_weight = 0.0
        if body.role == "NONE" and body.collision_shape != "NONE":
            body.collision_shape = "NONE"
        return
    settings = owner.springworks
    if settings.use_start_frame and settings.start_frame not in (0, 1):
        render = owner.render
        start = round(settings.start_frame * render.frame_map_new / render.frame_map_old)
        if start < owner.frame_end:
            settings.start_frame = start


MIGRATIONS: dict[int, Callable[[Object | Scene], None]] = {1: _keep_motion_of_format_1}
"""`MIGRATIONS[n]` takes an object or a scene from format n to n + 1."""


def predates_fields(obj: Object) -> bool:
    """A linked object cannot be migrated, so it is read as it would be afterwards."""
    settings = obj.springworks
    return settings.version == 1 and not settings.body.is_property_set("field_weight")


def is_newer(owner: Object | Scene) -> bool:
    return owner.springworks.version > FORMAT


def newer_message(owner: Object | Scene) -> str:
    return (
        f'"{owner.name}" was saved by a newer Springworks (format {owner.springworks.version}), '
        "so it is left as it is. Update the extension to use it."
    )


def bring_up_to_date(owner: Object | Scene) -> None:
    """Stamp new data, migrate old data, and leave newer data alone."""
    settings = owner.springworks
    if settings.version == 0:
        settings.version = FORMAT
    if settings.version < FORMAT:
        # Stamped first, because each setting that a migration writes comes back here.
        saved, settings.version = settings.version, FORMAT
        for version in range(saved, FORMAT):
            MIGRATIONS[version](owner)
