"""The world and what is in it."""

from dataclasses import KW_ONLY, dataclass, field
from itertools import chain
from typing import TypeVar

from ..errors import SceneError
from . import checks
from .couplings import Coupling, trains_of
from .description import WORLD, ZERO, Anchor, Body, Item, Link, Load, Steering, Thrust, Varying
from .joints import Joint
from .ropes import Rope

Constraint = Joint | Coupling | Rope
Added = TypeVar("Added", bound=Item)


@dataclass(eq=False)
class Scene(Item):
    """Bodies under common gravity and air.

    `attraction` is G between all bodies that attract, and `softening` is Plummer's length ε, as in
    1/√(r² + ε²). With `settle`, bodies start at rest where their forces balance.
    """

    gravity: Varying = (0.0, 0.0, -9.81)
    _: KW_ONLY
    attraction: Varying = 0.0
    softening: float = 0.0
    air_density: Varying = 1.0
    wind: Varying = ZERO
    settle: bool = False
    _items: dict[Item, None] = field(default_factory=dict, init=False, repr=False)
    excluded: list[tuple[Body | Anchor, Body | Anchor]] = field(
        default_factory=list, init=False, repr=False
    )

    def __str__(self) -> str:
        return "Scene"

    def add(self, item: Added) -> Added:
        """Put a body, anchor, link, joint, coupling, rope or load in the scene, and return it."""
        if not isinstance(item, Item) or isinstance(item, Scene | Steering):
            checks.refuse("Scene", "what is added", "a body, anchor, link, joint or load", item)
        if item in self._items and item is not WORLD:
            raise SceneError(f"{item} is in the scene already. Add each item once.")
        self._items[item] = None
        return item

    def exclude_collision(self, a: Body | Anchor, b: Body | Anchor) -> None:
        """Let two bodies or anchors pass through each other."""
        for part in (a, b):
            if not isinstance(part, Body | Anchor):
                checks.refuse(
                    "Scene", "what is excluded from collision", "a Body or an Anchor", part
                )
        self.excluded.append((a, b))

    def check(self) -> None:
        self._vary("gravity", "wind", width=3)
        self._vary("attraction")
        self._vary("air_density", least=0.0)
        self.softening = checks.scalar("Scene", "softening", self.softening, 0.0)
        known = self._items.keys() | {WORLD}
        for item in self._items:
            item._check_again()
            if not known.issuperset(parts_of(item)):
                part = next(part for part in parts_of(item) if part not in known)
                name = next((name for name, value in vars(item).items() if value is part), "a part")
                raise SceneError(f"{item}: {name} is {part}, which was not added to the scene.")
        couplings = [item for item in self._items if isinstance(item, Coupling)]
        for coupling in couplings:
            for joint in (coupling.joint_a, coupling.joint_b):
                if joint not in known:
                    raise SceneError(f"{coupling}: {joint} was not added to the scene. Add it.")
        trains_of(couplings)
        for part in chain.from_iterable(self.excluded):
            if part not in known:
                raise SceneError(
                    f"{part} is excluded from a collision, but was not added to the scene."
                )


def parts_of(item: Item) -> tuple[Body | Anchor, ...]:
    """The bodies and anchors that an item acts on."""
    if isinstance(item, Link):
        return (item.a, item.b)
    if isinstance(item, (Joint, Coupling, Rope)):
        return item.parts
    return (item.body,) if isinstance(item, (Load, Thrust)) else ()


def items_of(scene: Scene) -> list[Item]:
    return list(scene._items)
