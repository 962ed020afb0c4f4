"""The declared settings, from which the add-on makes its properties. It imports no stepper."""

from .scene.body_settings import BodySettings, SurfaceSettings
from .scene.link_settings import LinkSettings
from .scene.settings import Setting, Shown, Unit, settings_of

__all__ = ["BODY", "LINK", "SURFACE", "Setting", "Shown", "Unit"]

BODY, SURFACE, LINK = map(settings_of, (BodySettings, SurfaceSettings, LinkSettings))
