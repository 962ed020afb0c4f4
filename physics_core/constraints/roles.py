"""What each row that is no lock asks for: limits, motors, servos, springs and cords."""

from typing import NamedTuple

from ..kernels.primitives import Index, Real, any_of, law, number, where
from ..laws import joints
from ..laws.vectors import TINY
from ..model.tables import JOINT, ROW, ROW_INDEX, SOLVE, Model, Work
from ..scene.rows import CORD, LOCK, MOTOR, SERVO, SPRING

UNBOUNDED = 1e200
QUICKNESS = 100.0  # 1/s: at which a servo's last lag decays


class Aim(NamedTuple):
    """A row's gap, and the first two derivatives of its sum of coordinates that it asks for."""

    gap: Real
    speed: Real
    acceleration: Real


@law
def setting(model: Model, r: Index, field: int) -> Real:
    return number(model.joint, field, model.row_index[ROW_INDEX.joint, r])


@law
def is_motor(role: Real) -> Real:
    return (role == MOTOR) | (role == SERVO)


@law
def is_spring(role: Real) -> Real:
    return (role == SPRING) | (role == CORD)


@law
def aim_of(model: Model, work: Work, r: Index) -> Aim:
    """For a row that was just measured."""
    driven, j = number(model.row, ROW.driven, r), model.row_index[ROW_INDEX.joint, r]
    return Aim(
        number(work.solve, SOLVE.error, r) - driven * number(model.joint, JOINT.target, j),
        driven * number(model.joint, JOINT.speed, j),
        driven * number(model.joint, JOINT.acceleration, j),
    )


@law
def catching_up(model: Model, r: Index, gap: Real, quickness: Real) -> tuple[Real, Real]:
    """The speed that a servo adds to its target's, and its slope by the lag. Else zeros."""
    quickness = where(number(model.row, ROW.role, r) == SERVO, quickness, 0.0)
    if not any_of(quickness > 0.0):
        return quickness, quickness
    most = setting(model, r, JOINT.motor_force) / (setting(model, r, JOINT.inertia) + TINY)
    return joints.catch_up(-gap, quickness, most)


@law
def force_bounds(model: Model, r: Index) -> tuple[Real, Real]:
    role, most = number(model.row, ROW.role, r), setting(model, r, JOINT.motor_force)
    drives = is_motor(role)
    least = where(drives, -most, where((role == LOCK) | (role == SPRING), -UNBOUNDED, 0.0))
    return least, where(drives, most, UNBOUNDED)
