"""Keeps what is shown in step with the frame and with the user's edits."""

from .handlers import register, unregister

__all__ = ["register", "unregister"]
