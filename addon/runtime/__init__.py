"""Keeps what is shown in step with the frame and with the user's edits."""

from ..properties.hooks import hooks
from . import handlers, reactions
from .handlers import unregister

__all__ = ["register", "unregister"]


def register() -> None:
    hooks.reaction = reactions.reaction
    handlers.register()
