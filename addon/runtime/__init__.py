"""Keeps what is shown in step with the frame and with the user's edits."""

from ..bridge.features import FEATURES
from ..bridge.force_fields import ForceFields
from ..properties.hooks import hooks
from . import handlers, reactions


def register() -> None:
    FEATURES.insert(0, ForceFields)  # first, so that the others find its fields in the plan
    hooks.reaction = reactions.reaction
    handlers.register()


def unregister() -> None:
    handlers.unregister()
    FEATURES.remove(ForceFields)
