"""One file for each kind of joint, which says what rows it is made of."""

from . import ball, cylinder, dial, fixed, generic, hinge, screw, slider, universal

KINDS = {
    module.__name__.rpartition(".")[2]: module.KIND
    for module in (ball, hinge, slider, fixed, generic, cylinder, universal, screw, dial)
}
