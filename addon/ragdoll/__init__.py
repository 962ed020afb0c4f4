"""Ragdolls: the bones of a character as bodies on ball joints."""

from ..views.layers import registration
from . import operators, panels
from .feature import Ragdolls

register, unregister = registration(__name__, Ragdolls, (*operators.CLASSES, *panels.CLASSES))
