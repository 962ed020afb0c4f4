"""Spring bones: tails, hair and straps that swing about their own animation."""

from ..views.layers import registration
from . import operators, panels
from .feature import SpringBones

register, unregister = registration(__name__, SpringBones, (*operators.CLASSES, *panels.CLASSES))
