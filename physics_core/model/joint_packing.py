"""Packs what joints, couplings and ropes measure and are set to. `row_packing` makes the rows."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array, Quaternion, Vector
from ..laws.vectors import dot, norm, normalise
from ..scene.couplings import Coupling, trains_of
from ..scene.description import ZERO, Body
from ..scene.joints import Joint
from ..scene.ropes import Rope
from ..scene.rows import (
    ANGLE,
    CORD,
    LIMIT,
    LOCK,
    MOTOR,
    PLAIN,
    ROTATION,
    SERVO,
    SPAN,
    SPRING,
    Conditions,
    Coordinate,
    Part,
    Row,
    StartPose,
)
from ..scene.scene import Constraint
from .channels import Numbers
from .islands import Island
from .mechanisms import in_loops, mechanisms
from .row_tables import AT_LEAST, CATCHING_UP, CURVED, ENGAGED, PADDING, ROUNDING, SHUT, YIELDING
from .tables import BODY, BOUNDS, JOINT, ROW, Model

_LIGHTEST = 1e-4  # of a mechanism's heaviest body: padding by a lighter one would bend its joints
_LEFT_OVER = 1e-7  # of an error, after all the passes of a solve
_MOST_PASSES = 12
_PLAY = 1e-5  # of its size: a loop may stay open by this much where its rows disagree
_SINGLE = 3e-7  # of a position: what Blender's single precision leaves of it


class PackedRow(NamedTuple):
    numbers: tuple[float, ...]  # its column of `Model.row`
    shares: list[tuple[int, float]]  # projections, and their weights


@dataclass
class Constraints:
    """A model's joints, couplings and ropes. The lists of numbers become columns of tables."""

    items: list[Constraint] = field(default_factory=list)
    rows: dict[Constraint, list[PackedRow]] = field(default_factory=dict)
    projections: list[tuple[float, ...]] = field(default_factory=list)
    places: list[tuple[int, int, int]] = field(default_factory=list)  # nodes A and B, and island
    curved: list[tuple[int, int, int, int]] = field(
        default_factory=list
    )  # law, island, first, count
    gauges: list[tuple[int, int, float]] = field(default_factory=list)  # item, projection, weight
    gauge_offsets: list[float] = field(default_factory=list)
    passes: int = 1

    @cached_property
    def gauge_table(self) -> tuple[Array, ...]:
        """An item's travel or length is its offset and a weighted sum of projections' values."""
        item, projection, weight = np.reshape(self.gauges, (-1, 3)).T
        return item.astype(int), projection.astype(int), weight, np.array(self.gauge_offsets)

    def has_modes(self) -> bool:
        return any(row.numbers[ROW.role] != LOCK for own in self.rows.values() for row in own)

    def turns_before(self, islands: int) -> Array:
        """For each island and one more, how many angles the islands before it have."""
        owners = [g for law, g, _, _ in self.curved if law == ANGLE]
        return np.searchsorted(owners, np.arange(islands + 1))


def turn_entries(model: Model) -> Array:
    """Where whole turns stand in the state vector. Their order follows from that of the joints."""
    return model.curved[CURVED.turns, : model.bounds[BOUNDS.angle, -1]]


class _Mechanism:
    """Packs constraints that hang together."""

    def __init__(
        self, packed: Constraints, conditions: dict[Constraint, Conditions], nodes: dict[Part, int]
    ) -> None:
        self._packed, self._conditions, self._nodes = packed, conditions, nodes
        self._columns: dict[Coordinate, int] = {}
        self._reach = {part: 0.0 for part in nodes if isinstance(part, Body)}
        for item, own in conditions.items():
            for part, point in zip(item.parts, own.points, strict=False):
                if isinstance(part, Body):
                    self._reach[part] = max(self._reach[part], norm(point))
        self._least_mass = _LIGHTEST * max(body.mass for body in self._reach)

    def _shares(
        self, terms: tuple[tuple[float, Coordinate], ...], g: int
    ) -> list[tuple[int, float]]:
        packed, found = self._packed, []
        for weight, coordinate in terms:
            law, own, constants = coordinate
            first = self._columns.setdefault(coordinate, len(packed.places))
            found += [(first + k, weight) for k in range(len(own))]
            if first < len(packed.places):
                continue
            packed.curved += [(law, g, first, len(own))] * (law != PLAIN)
            for a, b, normal, point_b, point_a in own:
                flags = (dot(normal, point_a or ZERO), point_a is not None, law == PLAIN)
                packed.projections.append((*normal, *point_b, *flags, *constants, 0, 0, 0, 0)[:13])
                packed.places.append((self._nodes[a], self._nodes[b], g))
        return found

    def _gives(self, row: Row, radius: Array) -> tuple[float, float]:
        """Roughly how a row yields to a unit force; and the same if no body were very light."""
        give = floored = 0.0
        for weight, coordinate in row.terms:
            first = coordinate.projections[0]
            if first.point_a is not None and coordinate.law == ANGLE:
                continue
            for body in (first.a, first.b):
                if isinstance(body, Body):
                    lever = math.hypot(radius[self._nodes[body]], self._reach[body])
                    share = (weight / lever if first.point_a is None else weight) ** 2
                    give += share / body.mass
                    floored += share / max(body.mass, self._least_mass)
        return give, floored

    def _doubtful(self) -> tuple[set[Constraint], set[Constraint], set[Coupling]]:
        """Those whose locks, and whose other rows, may repeat others. Also spare couplings."""
        items = list(self._conditions)
        couplings = [item for item in items if isinstance(item, Coupling)]
        (trains, spare), looped = trains_of(couplings), in_loops(items)
        rivals = set(looped)
        alone = [[item] for item in items if isinstance(item, Joint) and item not in trains]
        for train in alone + list({id(train): train for train in trains.values()}.values()):
            roles = [{row.role for row in self._conditions[joint].rows} for joint in train]
            if sum(len(own & {LIMIT, MOTOR, SERVO}) for own in roles) > 1:
                rivals.update(train)
            if not looped.isdisjoint(train):
                looped.update(train)
        looped.update(c for c in couplings if c.joint_a in looped)
        return looped, rivals | looped, spare

    def _passes(self, body: Array) -> int:
        """Each pass of a solve leaves the share of the error that rounding's padding hides."""
        own = body[:, [self._nodes[part] for part in self._reach]]
        size = max(self._reach.values()) + own[BODY.radius].max()
        turning = size**2 * (own[BODY.inertia_mean] + own[BODY.slim_gain])
        spread = (1.0 / own[BODY.mass] + turning).max() * own[BODY.mass].sum() * own.shape[1]
        left = min(ROUNDING * float(spread), 0.5)
        return min(math.ceil(math.log(_LEFT_OVER) / math.log(left)), _MOST_PASSES)

    def pack(self, g: int, numbers: Numbers, pose: StartPose) -> None:
        packed, body = self._packed, numbers.tables["body"]
        looped, rivals, spare = self._doubtful()
        far = max(norm(pose(part)[0]) for part in self._nodes)
        length_play = _PLAY * max(self._reach.values()) + _SINGLE * far
        packed.passes = max(packed.passes, self._passes(body))
        couplings = [item for item in self._conditions if isinstance(item, Coupling)]
        geared = {joint for coupling in couplings for joint in (coupling.joint_a, coupling.joint_b)}
        for item, (rows, travel, points) in self._conditions.items():
            packed.rows[item] = []
            if travel and not rows and item not in geared:  # only what a row uses is measured
                rows = [Row(SPRING, ((1.0, travel),))]
            for row in () if item in spare else rows:
                give, floored = self._gives(row, body[BODY.radius])
                placed = any(c.projections[0].point_a is not None for _, c in row.terms)
                yields = row.role in (SPRING, CORD)
                doubt = item in (looped if row.role == LOCK else rivals) and not yields
                play = doubt * (length_play if placed else _PLAY)
                strictness = (row.role in (LOCK, LIMIT, SERVO)) * SHUT / (SHUT + play)
                mode = YIELDING if yields else _first_mode(item, row, numbers, pose)
                column = (row.role, row.offset, row.driven, give, doubt * PADDING * floored)
                column += (strictness, mode, placed, *points[0], *points[1])
                packed.rows[item].append(PackedRow(column, self._shares(row.terms, g)))
            gauge, offset = () if travel is None else ((1.0, travel),), 0.0
            if isinstance(item, Rope):
                gauge, offset = tuple((-w, length) for w, length in rows[0].terms), rows[0].offset
            packed.gauges += [(len(packed.items), *share) for share in self._shares(gauge, g)]
            packed.gauge_offsets.append(offset)
            packed.items.append(item)


def _first_mode(item: Constraint, row: Row, numbers: Numbers, pose: StartPose) -> float:
    """A rope that starts taut has its tension from the first instant."""
    if isinstance(item, Rope):
        slack = np.ravel(numbers.at_start(_settings(item, pose)[0]))[0] - item.start_length(pose)
        return ENGAGED if slack < SHUT else AT_LEAST
    return {LIMIT: AT_LEAST, SERVO: CATCHING_UP}.get(row.role, ENGAGED)


def _settings(item: Constraint, pose: StartPose) -> tuple[object, ...]:
    """Target, speed, greatest force, stiffness and damping."""
    if isinstance(item, Rope):
        length = item.start_length(pose) if item.rest_length is None else item.rest_length
        return length, 0.0, 0.0, item.stiffness or 0.0, item.damping
    if isinstance(item, Coupling):
        return (0.0,) * 5
    is_driven = item.motor_speed is not None or item.motor_target is not None
    aims = (item.motor_target or 0.0, item.motor_speed or 0.0)
    return *aims, item.motor_force if is_driven else 0.0, item.stiffness, item.damping


def pack_joints(islands: list[Island], node_of: dict[tuple, int], numbers: Numbers) -> Constraints:
    """Fills the table of joints. That of bodies must be filled already."""

    def pose(part: Part) -> tuple[Vector, Quaternion]:
        x, y, z = map(float, numbers.at_start(part.position))
        w, i, j, k = map(float, numbers.at_start(part.orientation))
        return (x, y, z), normalise((w, i, j, k))

    packed = Constraints()
    for g, island in enumerate(islands):
        for items in mechanisms(island.joints) if island.joints else ():
            nodes = {part: node_of[part, g] for item in items for part in item.parts}
            conditions = {item: item.conditions(pose) for item in items}
            _Mechanism(packed, conditions, nodes).pack(g, numbers, pose)
            jointed = [n for part, n in nodes.items() if isinstance(part, Body)]
            numbers.tables["body"][BODY.jointed, jointed] = 1.0
    packed.curved.sort(key=lambda curved: (ANGLE, SPAN, ROTATION).index(curved[0]))
    fields = (
        (JOINT.target, JOINT.speed, JOINT.acceleration),
        (JOINT.speed, JOINT.acceleration),
        (JOINT.motor_force,),
        (JOINT.stiffness,),
        (JOINT.damping,),
    )
    settings = zip(*(_settings(item, pose) for item in packed.items), strict=True)
    for (row, *rates), values in zip(fields, settings, strict=False):
        numbers.fill("joint", row, values, *rates)
    return packed
