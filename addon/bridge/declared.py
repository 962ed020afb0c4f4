"""Reads the settings that the core declares, as arguments of its bodies, links and joints."""

from collections.abc import Container
from typing import Any

from ..properties.declared import Declared, Settings, Unit
from .values import Values

Arguments = dict[str, Any]
_SCALED = (Unit.LENGTH, Unit.VELOCITY)


def read_declared(
    values: Values,
    group: Settings,
    declared: Declared,
    without: Container[str] = (),
    turning: bool = False,
) -> Arguments:
    """Those that are shown and switched on. With `turning`, lengths are angles."""
    found: Arguments = {}
    for field, setting in declared.items():
        shown = setting.shown
        if shown is None or field in without:
            continue
        if shown.switch and not getattr(group, shown.switch.name):
            continue
        if shown.needs and found.keys().isdisjoint(shown.needs):
            continue
        shown = shown.turning if turning and shown.turning else shown
        read = values.varying if setting.varies else values.constant
        factor = values.timeline.metres_per_unit if shown.unit in _SCALED else 1.0
        found[field] = read(group, shown.name or field, factor)
    return found
