"""One file for each kind of joint: its own settings, their reading, its panel and its marks."""

from . import ball, cylinder, fixed, generic, hinge, screw, slider, universal

JOINT_KINDS = {
    module.KIND.label.upper(): module.KIND
    for module in (ball, hinge, slider, fixed, generic, cylinder, universal, screw)
}
