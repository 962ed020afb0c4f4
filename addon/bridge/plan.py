"""A Blender scene as a scene of the core, with the way back to its objects."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ..engine import embedding, pc
from ..problems import Problem, Refusal
from ..properties.link import LinkSettings
from ..properties.scene import TOLERANCES
from .adapter import Body, BoneBody
from .alike import body_key, link_key
from .bodies import Figure, centre_of, placed_copy, read_body, read_loads, read_sun, solid_of_bone
from .colliders import Frame, is_rescaled, read_surface
from .compounds import with_parts
from .dependencies import Node, Part, own_node, place_node
from .features import Feature
from .fitting import multiply_pieces
from .joints import read_freedom
from .links import read_law
from .outlines import outline_of
from .rotations import carry
from .signatures import Signature
from .solids import Solid
from .survey import End, Survey
from .values import Array, Values

SolidOf = Callable[[Object], Solid]


class Plan:
    """Whatever is refused becomes a problem and is left out; a refused body holds links still."""

    def __init__(
        self,
        scene: Scene,
        found: Survey,
        values: Values,
        solid_of: SolidOf,
        features: Sequence[Feature] = (),
    ) -> None:
        self.found, self._features = found, features
        self.values, self.timeline = values, values.timeline
        self._solid_of_object = with_parts(values, found.parts, solid_of)
        self.figures: dict[Body, Figure] = {}
        self.links: dict[Object, pc.Link] = {}
        self.joints: dict[Object, pc.Joint] = {}
        self.ropes: dict[Object, pc.Rope] = {}
        self.couplings: dict[Object, pc.Coupling] = {}
        self.points: dict[Object, list[Array]] = {}  # each link's ends, in their objects' spaces
        self.problems: list[Problem] = list(found.problems)
        self.colliders: dict[Object, tuple[pc.Anchor, Frame]] = {}
        self._outlines: dict[Body, Array] | None = None
        self._items: list[object] = []
        self._anchors: dict[tuple, pc.Anchor] = {}
        self._first_bodies: dict[object, tuple[Figure, bool]] = {}  # and whether it has loads
        self._first_links: dict[object, pc.Link] = {}
        settings = scene.springworks
        fixed = settings.accuracy == "FIXED"
        self.method = (
            TOLERANCES.get(settings.accuracy),
            settings.steps_per_second if fixed else None,
        )
        self.scene = self._read_world(scene)
        others = [Node(obj, Part.TRANSFORM) for obj in found.still if obj not in found.bodies]
        values.locate([*map(own_node, found.bodies), *others])
        with np.errstate(all="ignore"):
            for obj, carrier in found.bodies.items():
                self.attempt(self._read_body, obj, carrier)
            for obj in found.suns:
                self.attempt(self._read_sun, obj)
            for obj in found.colliders:
                self.attempt(self._read_collider, obj)
            for obj, ends in found.links.items():
                self.attempt(self._read_link, obj, ends)
            for obj, ends in found.joints.items():
                self.attempt(self._read_joint, obj, ends)
            for feature in features:
                self.attempt(feature.plan, scene, self)
        for owner, label in dict.fromkeys(values.frozen):
            message = (
                f'"{owner.name}" has an animated {label}, but only its value at the start '
                "counts. Clear its keys or driver."
            )
            self.problems.append(Problem(owner.session_uid, message, blocking=False))

    def _solid_of(self, body: Body) -> Solid:
        return solid_of_bone(body) if isinstance(body, BoneBody) else self._solid_of_object(body)

    def attempt(self, read: Callable[..., None], obj: Body | Scene, *arguments: object) -> None:
        try:
            read(obj, *arguments)
        except Refusal as refusal:
            self.problems.append(refusal.problem)
        except pc.SceneError as error:
            message = f'{error} Correct it in the settings of "{obj.name}".'
            self.problems.append(Problem(obj.session_uid, message))

    def add(self, *items: Any) -> None:
        self._items += map(self.scene.add, items)

    def _read_world(self, scene: Scene) -> pc.Scene:
        values, settings = self.values, scene.springworks
        try:
            gravity, on = values.length(scene, "gravity"), values.varying(scene, "use_gravity")
            return pc.Scene(
                _switched(gravity, on),
                attraction=values.varying(settings, "attraction"),
                softening=values.constant(settings, "softening", self.timeline.metres_per_unit),
                air_density=values.varying(settings, "air_density"),
                wind=values.length(settings, "wind"),
                settle=settings.settle,
            )
        except pc.SceneError as error:
            raise Refusal(f'{error} Correct it in the settings of "{scene.name}".') from error

    def _read_body(self, obj: Body, carrier: Body | None) -> None:
        values, solid = self.values, self._solid_of(obj)
        place = values.place(own_node(obj))
        key = body_key(values, obj, place, solid)
        if alike := self._first_bodies.get(key):
            figure = placed_copy(values, alike[0], obj, place)
        else:
            figure = read_body(values, obj, solid, carrier)
        own = figure
        for feature in self._features:
            figure = feature.amend(self, figure)
        loads = read_loads(values, figure) if not alike or alike[1] else []
        if key and not alike:
            self._first_bodies[key] = (own, bool(loads))
        self.add(figure.body, *loads)
        self.figures[obj] = figure

    def _read_sun(self, obj: Object) -> None:
        self.add(read_sun(self.values, obj, self._solid_of(obj)))

    def _read_collider(self, obj: Object) -> None:
        values, solid = self.values, self._solid_of(obj)
        place = values.place(place_node(obj))
        frame = Frame(solid.middle, place.stretch * self.timeline.metres_per_unit)
        anchor = pc.Anchor(
            obj.name, **values.pose(place, solid.middle), **read_surface(values, obj, solid, frame)
        )
        self.add(anchor)
        self.colliders[obj] = (anchor, frame)
        if place.grows:
            message = (
                f'"{obj.name}" grows from nothing, but it collides at its full size all the time. '
                "Move it out of the way until it is needed."
            )
            self.problems.append(Problem(obj.session_uid, message, blocking=False))
        elif is_rescaled(values, place):
            values.frozen.append((obj, "Scale"))

    def keep_apart(self, ends: tuple[End, End]) -> None:
        """A tie holds its own copy of an anchor, which is not the one that has the shape."""
        for end, other in (ends, ends[::-1]):
            if end.obj in self.colliders and other.carrier in self.figures:
                self.scene.exclude_collision(
                    self.colliders[end.obj][0], self.figures[other.carrier].body
                )

    def _point(self, link: LinkSettings, name: str, is_typed: bool) -> Array | None:
        return np.array(self.values.constant(link, name)) if is_typed else None

    def attach(
        self, end: End, point: Array | None, turning: bool
    ) -> tuple[pc.Body | pc.Anchor, Array, Array]:
        """The core's body or anchor, the point in its axes, and the point in the end's space.

        Without a point it is the end's centre.
        """
        values, figure = self.values, self.figures.get(end.carrier) if end.carrier else None
        own = figure is not None and end.obj == end.carrier and not end.bone
        if point is None and figure is not None and own:
            return figure.body, np.zeros(3), figure.centre
        if point is None:
            point = np.zeros(3) if end.bone else centre_of(values, end.obj, self._solid_of(end.obj))
        place = None if own else values.place(place_node(end.obj, end.bone))
        if figure is not None:
            inside = (
                point
                if place is None
                else carry(np.linalg.inv(figure.place.world) @ place.world, point)
            )
            arm = figure.stretch @ (inside - figure.centre) * self.timeline.metres_per_unit
            return figure.body, arm, point
        return self.anchor(end, point, turning), np.zeros(3), point

    def anchor(self, end: End, point: Array, turning: bool) -> pc.Anchor:
        key = (end.obj, end.bone, point.tobytes(), turning)
        if key not in self._anchors:
            place = self.values.place(place_node(end.obj, end.bone))
            given = (feature.anchor_pose(self, end, point, turning) for feature in self._features)
            pose: dict = next(filter(None, given), None) or self.values.pose(place, point, turning)
            self._anchors[key] = pc.Anchor(end.obj.name, **pose)
            self.add(self._anchors[key])
        return self._anchors[key]

    def anchors(self) -> list[pc.Anchor]:
        """Those that ties end on."""
        return list(self._anchors.values())

    def _read_joint(self, obj: Object, ends: tuple[End, End]) -> None:
        if not any(end.carrier in self.figures for end in ends):
            return
        world, parts = self.values.place(place_node(obj)).world, []
        for end in ends:
            if end.carrier in self.figures:
                parts.append(self.figures[end.carrier].body)
            else:
                frame = np.nan_to_num(self.values.place(place_node(end.obj, end.bone)).world)
                point = carry(np.linalg.pinv(frame), world[:3, 3])
                parts.append(self.anchor(end, point, turning=True))
        joint = obj.springworks.joint
        freedom = read_freedom(self.values, joint, world) | {"collide": joint.collide}
        self.joints[obj] = pc.Joint(joint.kind.lower(), *parts, name=obj.name, **freedom)
        self.add(self.joints[obj])
        if not joint.collide:
            self.keep_apart(ends)

    def _read_link(self, obj: Object, ends: tuple[End, End]) -> None:
        link = obj.springworks.link
        turns = link.kind == "TORSION"
        a, arm_a, point_a = self.attach(
            ends[0], self._point(link, "point_a", link.use_point_a), turns
        )
        b, arm_b, point_b = self.attach(
            ends[1], self._point(link, "point_b", link.use_point_b), turns
        )
        self.points[obj] = [point_a, point_b]
        arms = {"point_a": tuple(arm_a.tolist()), "point_b": tuple(arm_b.tolist())}
        key = link_key(self.values, obj, link, arms) if a is not b else None
        if alike := self._first_links.get(key):
            made = embedding.variant(alike, a=a, b=b, name=obj.name)
        else:
            law = read_law(self.values, link)
            made = pc.Link(a, b, name=obj.name, collide=link.collide, **arms, **law)
            if key:
                self._first_links[key] = made
        self.links[obj] = made
        self.add(made)
        if self.colliders and not made.collide:
            self.keep_apart(ends)

    def simulation(self, backend: str, scene: pc.Scene | None = None) -> embedding.Simulation:
        """Of its own scene, or of a variant of it."""
        return embedding.Simulation(
            scene or self.scene, *self.method, backend, smooths=True, lets_lock=True
        )

    def outlines(self) -> dict[Body, Array]:
        """Each collision shape as line segments (n, 2, 3) in its object's own space."""
        if self._outlines is None:
            unit, self._outlines = self.timeline.metres_per_unit, {}
            bodies = {
                o: (f.body, Frame(f.centre, f.stretch * unit)) for o, f in self.figures.items()
            }
            for obj, (owner, frame) in (bodies | self.colliders).items():
                if owner.shape is not None:
                    size = np.abs(frame.linear @ self._solid_of(obj).size).max()
                    self._outlines[obj] = outline_of(owner.shape, frame, size)
        return self._outlines

    def lazy_signature(self, *more: object) -> Signature:
        given = [feature.signature() for feature in self._features]
        outline = (self.timeline[:4], self.method, self.values.used, given, more)
        return Signature(outline, self.scene, self._items)

    def signature(self) -> bytes:
        return self.lazy_signature().digest()


def _switched(gravity: Any, on: Any) -> Any:
    """Gravity times the scene's checkbox, either of which may be a track."""
    if not isinstance(on, pc.Track):
        return gravity if on else (0.0, 0.0, 0.0)
    if not isinstance(gravity, pc.Track):
        return pc.Track(on.times, on.values * gravity, "pieces")
    return pc.Track(*multiply_pieces(gravity, on), "pieces")
