"""The format version that objects and scenes carry, and the way up from older ones."""

from collections.abc import Callable
from typing import Any

FORMAT = 1

MIGRATIONS: dict[int, Callable[[Any], None]] = {}
"""`MIGRATIONS[n]` takes an object or a scene from format n to n + 1."""


def is_newer(owner: Any) -> bool:
    return owner.springworks.version > FORMAT


def newer_message(owner: Any) -> str:
    return (
        f'"{owner.name}" was saved by a newer Springworks (format {owner.springworks.version}), '
        "so it is left as it is. Update the extension to use it."
    )


def bring_up_to_date(owner: Any) -> None:
    """Stamp new data, migrate old data, and leave newer data alone."""
    settings = owner.springworks
    if settings.version == 0:
        settings.version = FORMAT
    if settings.version < FORMAT:
        # Stamped first, because each setting that a migration writes comes back here.
        saved, settings.version = settings.version, FORMAT
        for version in range(saved, FORMAT):
            MIGRATIONS[version](owner)
