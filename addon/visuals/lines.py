"""The former names of `modifiers`."""

from .modifiers import adopt_renamed_bones, resize
from .modifiers import reset_points as mend_points
from .modifiers import switch_look as redress

__all__ = ["adopt_renamed_bones", "mend_points", "redress", "resize"]
