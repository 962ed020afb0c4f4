"""The things that a scene is made of. All units are SI, and quaternions are (w, x, y, z).

Each is checked when it is made and again when it is simulated, so fields may be changed between
runs. A field typed `Varying` takes a constant or a `Track`. Most fields of a body and of a link
are declared in `body_settings.py` and `link_settings.py`.
"""

import math
import operator
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeVar

from ..errors import SceneError
from . import checks
from .body_settings import BodySettings, SurfaceSettings
from .link_settings import LinkSettings
from .settings import ZERO, Varying, check_settings
from .shapes import Shape, Solid, check_on_body
from .track import Track, varying

UNTURNED = (1.0, 0.0, 0.0, 0.0)


_FIXED = {float, int, bool, str, tuple, type(None)}


class Item:
    __slots__ = ("__dict__", "__weakref__", "_checked")

    def __post_init__(self) -> None:
        self._checked: tuple | None = None
        self._check_again()

    def check(self) -> None:
        raise NotImplementedError

    def _check_again(self) -> None:
        """Skips the work if every field is the same object as before, and cannot have changed."""
        values = self.__dict__.values()
        if self._checked is None or not all(map(operator.is_, values, self._checked)):
            self.check()
            is_fixed = all(type(v) in _FIXED or isinstance(v, Collider) for v in values)
            self._checked = tuple(values) if is_fixed else None

    def _vary(self, *fields: str, width: int = 1, least: float = -math.inf) -> None:
        for field in fields:
            value = getattr(self, field)
            if not (
                type(value) is float
                and width == 1
                and least <= value
                and abs(value) < checks.LARGEST
            ):
                setattr(self, field, varying(str(self), field, value, width, least))

    def _fix(self, check: Any, *fields: str, optional: bool = False) -> None:
        for field in fields:
            value = getattr(self, field)
            if value is not None or not optional:
                setattr(self, field, check(str(self), field, value))

    def _expect(self, kind: Any, wanted: str, *fields: str) -> None:
        for field in fields:
            if not isinstance(getattr(self, field), kind):
                checks.refuse(type(self).__name__, field, wanted, getattr(self, field))


@dataclass(eq=False, kw_only=True)
class Collider(Item, SurfaceSettings):
    """What a body or an anchor touches others with. It meets those that share one of its groups.

    With a `contact_stiffness` K it is soft: it pushes with K × overlap, and has no friction.
    `static_friction` holds while it sticks, and is `friction` if None. `rolling_friction` is a
    length: times the normal force, it is the torque against rolling.
    """

    shape: Any = None
    collision_groups: Any = (0,)

    def _check_surface(self, kind: type, wanted: str) -> None:
        if self.shape is None:
            return
        name = str(self)
        if not isinstance(self.shape, kind):
            checks.refuse(name, "shape", wanted, type(self.shape).__name__)
        self.shape.check(name)
        groups = self.collision_groups
        if not isinstance(groups, tuple | list | set | range) or not all(
            g in range(32) for g in groups
        ):
            checks.refuse(name, "collision_groups", "some whole numbers from 0 to 31", groups)


def group_mask(collider: Collider) -> int:
    return sum({1 << int(group) for group in collider.collision_groups})


@dataclass(eq=False)
class Anchor(Collider):
    """A body that the simulation does not move."""

    name: str = "anchor"
    _: KW_ONLY
    position: Varying = ZERO
    orientation: Varying = UNTURNED

    def __str__(self) -> str:
        return f'Anchor "{self.name}"'

    def check(self) -> None:
        check_settings(self)
        self._vary("position", width=3)
        self._vary("orientation", width=4)
        self._check_surface(Shape, "a shape, such as a Plane, a Box or a Mesh")


WORLD = Anchor("world")


@dataclass(eq=False)
class Body(Collider, BodySettings):
    """A rigid body. `position` is its centre of mass; `inertia` is about it, in its own axes.

    Until `release_time` it stays on `position` and `orientation`, which may then be tracks. It
    leaves them with their velocity plus its own. Its locks are along and about the world's axes.
    With a `follow_frequency` it holds its own weight, and is drawn to those two as by a spring,
    both by the share `follow_strength`.
    Unless it `settles`, its whole rig starts as it is described, also in a scene that settles.
    """

    name: str = "body"
    _: KW_ONLY
    inertia: Any = None
    position: Varying = ZERO
    orientation: Varying = UNTURNED
    release_time: float | None = None

    def __str__(self) -> str:
        return f'Body "{self.name}"'

    def check(self) -> None:
        check_settings(self)
        self._check_surface(Solid, "a Sphere, Box, Capsule, Cylinder, Hull, Mesh or Compound")
        if self.shape is not None:
            check_on_body(str(self), self.shape)
        if self.inertia is not None:
            self.inertia = checks.inertia(str(self), self.inertia)
        self._vary("position", width=3)
        self._vary("orientation", width=4)
        if self.angular_momentum is not None and any(self.angular_velocity):
            raise SceneError(f"{self}: give angular_velocity or angular_momentum, not both.")
        if self.release_time is None and self.follow_frequency is None:
            for field in ("position", "orientation"):
                if isinstance(getattr(self, field), Track):
                    raise SceneError(
                        f"{self}: {field} can be a track only with a release_time or a "
                        "follow_frequency."
                    )
        elif self.release_time is not None and self.release_time != math.inf:
            self.release_time = checks.scalar(str(self), "release_time", self.release_time, 0.0)


Kind = TypeVar("Kind", bound=Item)


def variant(item: Kind, **fields: object) -> Kind:
    """A copy with another name, pose or ends, which are not checked: give their plain forms."""
    copy = object.__new__(type(item))
    copy.__dict__ = item.__dict__ | fields
    copy._checked = item._checked and tuple(copy.__dict__.values())
    return copy


@dataclass(eq=False)
class Link(Item, LinkSettings):
    """A spring, a damper or any mix of them between two bodies or anchors.

    With `twist`, it acts on B's turn about `axis`, which is fixed in A: lengths are then angles
    in radians that count whole turns, and tensions are torques. `curve` adds the tension
    through (stretch, tension) points, and `damper_curve` that through (speed, tension) points.
    """

    a: Body | Anchor
    b: Body | Anchor
    _: KW_ONLY
    name: str = ""
    curve: Any = None
    damper_curve: Any = None

    def __str__(self) -> str:
        return (
            f'Link "{self.name}"' if self.name else f'Link from "{self.a.name}" to "{self.b.name}"'
        )

    def check(self) -> None:
        self._expect(Body | Anchor, "a Body or an Anchor", "a", "b")
        if self.a is self.b:
            raise SceneError(f"{self}: a and b are the same. Give it two different ends.")
        check_settings(self)
        self._check_spring()
        self._check_curve("curve", "stretch", "the curve's stretches")
        self._check_curve("damper_curve", "speed", "the damper curve's speeds")
        if self.twist:
            self._fix(checks.unit, "axis")
        for field in ("rest_length", "min_length", "max_length"):
            if self.axis is None and getattr(self, field) is not None:
                self._vary(field, least=0.0)
        if self.series_stiffness != 0.0 and self.series_damping == 0.0:
            checks.refuse(str(self), "series_damping", "above zero beside series_stiffness", 0.0)
        least, greatest = self.min_length, self.max_length
        if isinstance(least, float) and isinstance(greatest, float) and least > greatest:
            checks.refuse(str(self), "min_length", f"at most max_length ({greatest:g})", least)

    def _check_spring(self) -> None:
        terms = ("stiffness", "quadratic_stiffness", "cubic_stiffness")
        # One term may soften another, as in Duffing's spring. Alone, a negative one only runs away.
        values = [getattr(self, term) for term in terms]
        if self.curve is None and not any(
            (value.values.min() if isinstance(value, Track) else value) > 0 for value in values
        ):
            self._vary(*terms, least=0.0)

    def _check_curve(self, field: str, abscissa: str, abscissas: str) -> None:
        if (given := getattr(self, field)) is None:
            return
        wanted = f"two or more ({abscissa}, tension) points"
        points = checks.array(str(self), field, given, wanted)
        if points.shape[1:] != (2,) or len(points) < 2:
            checks.refuse(str(self), field, wanted, points.tolist())
        checks.rising(str(self), abscissas, points[:, 0])
        setattr(self, field, points)


@dataclass(eq=False)
class Load(Item):
    """A force at a body's centre of mass and a torque, in world axes or, if asked, the body's."""

    body: Body
    _: KW_ONLY
    force: Varying = ZERO
    torque: Varying = ZERO
    body_axes: bool = False

    def __str__(self) -> str:
        return f'Load on "{self.body.name}"'

    def check(self) -> None:
        self._expect(Body, "a Body", "body")
        self._vary("force", "torque", width=3)


@dataclass(eq=False, kw_only=True)
class Steering(Item):
    """Sums the soft contacts that a body would feel if all radii were `sensing` times as large.

    If that force is over `threshold` newtons, the thrust points `turn` radians counter-clockwise
    from it, about `axis`. Otherwise the thrust keeps its heading.
    """

    sensing: float = 2.0
    turn: float = math.pi / 2
    threshold: float = 0.01
    axis: Any = (0.0, 0.0, 1.0)

    def __str__(self) -> str:
        return "Steering"

    def check(self) -> None:
        for field, least in (("sensing", 1.0), ("turn", -math.inf), ("threshold", 0.0)):
            setattr(self, field, checks.scalar(str(self), field, getattr(self, field), least))
        self._fix(checks.unit, "axis")


@dataclass(eq=False)
class Thrust(Item):
    """A force of `size` newtons along `direction`, which may have any length.

    With `steering`, `direction` is only the heading at the start, in world axes.
    """

    body: Body
    _: KW_ONLY
    size: Varying = 1.0
    direction: Varying = (1.0, 0.0, 0.0)
    body_axes: bool = False
    steering: Steering | None = None

    def __str__(self) -> str:
        return f'Thrust on "{self.body.name}"'

    def check(self) -> None:
        self._expect(Body, "a Body", "body")
        self._vary("size")
        self._vary("direction", width=3)
        if not isinstance(self.direction, Track):
            checks.unit(str(self), "direction", self.direction)
        if self.steering is not None:
            self._expect(Steering, "a Steering", "steering")
            self.steering.check()
            if self.body_axes or isinstance(self.direction, Track):
                raise SceneError(f"{self}: steering needs a constant direction in world axes.")
            if not hasattr(self.body.shape, "radius") or self.body.contact_stiffness is None:
                raise SceneError(f"{self}: steering needs a round shape with a contact_stiffness.")
