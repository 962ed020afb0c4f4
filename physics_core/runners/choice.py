"""How quick the springs and dampers are, and so which stepper and which rate an island needs."""

import math
from typing import NamedTuple

import numpy as np

from ..constraints.jacobians import measure_rows
from ..constraints.roles import is_spring, setting
from ..constraints.row_algebra import inertia_of
from ..constraints.trains import moved_inertia
from ..forces.links import measure, tangents
from ..impulses.stiff_links import GENTLE, RESOLVED
from ..kernels.primitives import Array
from ..laws.rotation import spin_of
from ..laws.vectors import TINY, add, cross, dot
from ..model.impulse_tables import FASTEST_RINGING
from ..model.packing import Layout
from ..model.row_tables import ROW_END
from ..model.tables import (
    BODY,
    BOUNDS,
    CHANNEL,
    CLOCK,
    JOINT,
    LINK,
    LINK_INDEX,
    MOTION,
    READING,
    ROW,
    ROW_INDEX,
    TOO_STIFF,
    Model,
    State,
    Work,
)
from ..scene.scene import Constraint

BASE_RATE = 240.0
_FINE_RATE, _FINE_BODIES = 1200.0, 20  # for a rig of up to this size that was too stiff
_RATE_UNIT = 120.0  # so that the frames of most frame rates fall on steps
_FASTEST_DECAY = 16_000.0  # 1/s
_QUICK_DECAY = 8000.0  # 1/s: from here on implicit dampers are worth their cost
_LAST_RESORT = 0.2  # of the fastest ringing and decay, for an island that would have to be stopped
_MOST_WEIGHED = 6  # springs of joints, each of which costs a solve
_LINK_PHASE, _CONTACT_PHASE = 0.3, 0.15  # rad in a step


def _links_at_ends(model: Model) -> Array:
    ends = model.link_index[[LINK_INDEX.a, LINK_INDEX.b]]
    return np.bincount(ends.ravel())[ends]


def _is_tracked(model: Model, rows: list[int]) -> Array:
    marks = np.zeros(len(model.numbers), dtype=bool)
    marks[model.channel[CHANNEL.slot]] = True
    return (
        marks[model.body.size : model.body.size + model.link.size]
        .reshape(model.link.shape)[rows]
        .any(axis=0)
    )


def _greatest_mobilities(model: Model, layout: Layout) -> Array:
    """How each end (2, links) yields to a unit tension, in the pose where it yields most."""
    link, body, anchors = model.link, model.body, np.zeros(len(layout.anchors))
    lightness = np.append(1.0 / body[BODY.mass], anchors)
    turning = np.append(body[BODY.inertia_mean] + body[BODY.slim_gain], anchors)
    ends = model.link_index[[LINK_INDEX.a, LINK_INDEX.b]]
    arms = (link[LINK.point_a : LINK.axis] ** 2).reshape(2, 3, -1).sum(axis=1)
    return np.where(link[LINK.twist] > 0, turning[ends], lightness[ends] + arms * turning[ends])


def may_be_quick_dampers(model: Model, layout: Layout, smooths: bool) -> Array:
    """For each link, whether the precise stepper would take it implicitly, were it too quick.

    Its force must be smooth, and straight in its rate. A large rig is cheaper on fixed steps.
    """
    link, index = model.link, model.link_index
    decay = link[LINK.damping] * _greatest_mobilities(model, layout).sum(axis=0)
    chosen = (decay > _QUICK_DECAY / 4) | _is_tracked(model, [LINK.damping])
    if smooths:
        chosen &= np.diff(model.bounds[BOUNDS.body])[index[LINK_INDEX.island]] <= _FINE_BODIES
    for i in np.flatnonzero(chosen).tolist():
        k = layout.links[i]
        is_even = k.rebound_damping is None or k.rebound_damping == k.damping
        chosen[i] = is_even and k.series_stiffness == 0.0 and not (k.pull_only or k.twist)
    return chosen


def may_need_rows(model: Model, layout: Layout, step: float) -> tuple[Array, Array]:
    """For each link, whether it could ever be too quick for a step; and whether too stiff."""
    link, mobilities = model.link, _greatest_mobilities(model, layout)
    shared = (mobilities * _links_at_ends(model)).sum(axis=0)
    stops = (link[LINK.min_length] > -1e100) | (link[LINK.max_length] < 1e100)
    springs = [LINK.stiffness, LINK.series_stiffness]
    dampers = [LINK.damping, LINK.rebound_damping]
    stiffness = link[springs].sum(axis=0) + stops * link[LINK.stop_stiffness]
    damping = link[dampers].max(axis=0) + stops * link[LINK.stop_damping]
    curved = [LINK.quadratic_stiffness, LINK.cubic_stiffness]
    varies = link[curved].any(axis=0) | (model.link_index[LINK_INDEX.curve_first] > 0)
    varies |= _is_tracked(
        model,
        [*springs, *dampers, *curved, LINK.series_damping, LINK.stop_stiffness, LINK.stop_damping],
    )
    stiff = varies | (step**2 * stiffness * shared > RESOLVED)
    quick = (step * damping * shared > 1.0) | (step * damping * mobilities.sum(axis=0) > GENTLE)
    quick |= 2 * step * link[LINK.series_stiffness] > RESOLVED * link[LINK.series_damping]
    return (stiff | quick) & (shared > 0), stiff


def _mobilities(model: Model, work: Work, links: slice, now: Array, turning: Array) -> Array:
    """How each end (2, links) yields to a unit tension, counting turns only where `turning`."""
    line, bodies, found = measure(model, work.node, links, now), model.body.shape[1], []
    for end, arm in ((LINK_INDEX.a, line.arm_a), (LINK_INDEX.b, line.arm_b)):
        n = model.link_index[end, links]
        b = np.where(n < bodies, n, 0)
        lever, inertia = add(cross(arm, line.direction), line.gradient), inertia_of(model.body, b)
        turn = tuple(work.node[MOTION.orientation : MOTION.velocity, n])
        held = inertia.mean * dot(line.gradient, line.gradient)
        angular = np.where(turning[b], dot(lever, spin_of(turn, lever, inertia)), held)
        found.append(
            (n < bodies)
            * (dot(line.direction, line.direction) / model.body[BODY.mass, b] + angular)
        )
    return np.array(found)


def _has_quick_damper(model: Model, work: Work, g: int, among: Array) -> bool:
    """Whether an island that was just observed has such a link, whose spring does not ring."""
    links = slice(*model.bounds[BOUNDS.link, g : g + 2])
    if not (among[links].any() and np.diff(model.bounds[BOUNDS.body, g : g + 2])):
        return False
    mobility = _mobilities(model, work, links, work.vector, model.body[BODY.jointed] == 0).sum(
        axis=0
    )
    stiffness, damping = tangents(
        model, links, work.reading[READING.stretch, links], 0.0 * mobility
    )
    is_quick = (damping * mobility > _QUICK_DECAY) & (stiffness < 0.5 * _QUICK_DECAY * damping)
    return bool(is_quick[among[links]].any())


def _is_too_stiff(
    model: Model, work: Work, g: int, among: Array = None, last_resort: bool = False
) -> bool:
    """Whether a link of an island that was just observed is beyond what is resolved."""
    links = slice(*model.bounds[BOUNDS.link, g : g + 2])
    if links.start == links.stop or not np.diff(model.bounds[BOUNDS.body, g : g + 2]):
        return False
    link, reading = model.link[:, links], work.reading[:, links]
    # A joint may take away the very turn that makes a slim body look quick.
    mobility = _mobilities(
        model, work, links, work.vector, (model.body[BODY.jointed] == 0) | last_resort
    ).sum(0)
    stiffness, _ = tangents(model, links, reading[READING.stretch], 0.0 * mobility)
    damping = np.maximum(link[LINK.damping], link[LINK.rebound_damping])
    stiffness = stiffness + link[LINK.series_stiffness]
    length = reading[READING.length]
    stops = (link[LINK.min_length] > length - 0.01 * abs(length)) | (
        link[LINK.max_length] < length + 0.01 * abs(length)
    )
    stiffness, damping = (
        stiffness + stops * link[LINK.stop_stiffness],
        damping + stops * link[LINK.stop_damping],
    )
    decay = np.maximum(
        damping * mobility, link[LINK.series_stiffness] / (link[LINK.series_damping] + TINY)
    )
    quickness = np.maximum(
        np.sqrt(np.maximum(stiffness, 0.0) * mobility) / FASTEST_RINGING, decay / _FASTEST_DECAY
    )
    acting = link[LINK.enabled] * reading[READING.intact] > 0
    if among is not None:
        acting &= among[links]
    return bool((quickness[acting] > (_LAST_RESORT if last_resort else 1.0)).any())


def _rate_for_links(model: Model, work: Work, g: int, now: Array) -> float:
    links = slice(*model.bounds[BOUNDS.link, g : g + 2])
    if links.start == links.stop:
        return 0.0
    link, mobilities = (
        model.link[:, links],
        _mobilities(model, work, links, now, model.body[BODY.jointed] == 0),
    )
    mobility, shared = (
        mobilities.sum(axis=0),
        (mobilities * _links_at_ends(model)[:, links]).sum(axis=0),
    )
    stiffness, _ = tangents(model, links, work.reading[READING.stretch, links], 0.0 * mobility)
    stops = (link[LINK.min_length] > -1e100) | (link[LINK.max_length] < 1e100)
    stiffness = np.abs([stiffness + link[LINK.series_stiffness], stops * link[LINK.stop_stiffness]])
    rate = _ringing_rate(stiffness, link[[LINK.damping, LINK.stop_damping]], mobility)
    needed = np.maximum(rate, 1.1 * np.sqrt(stiffness * shared / RESOLVED))
    return float(needed[rate > 0].max(initial=0.0))


def _springs(model: Model, g: int) -> tuple[Array, Array, Array]:
    """The rows of an island's sprung joints and springy ropes, their stiffness and damping."""
    rows = np.arange(*model.bounds[BOUNDS.row, g : g + 2])
    rows = rows[is_spring(model.row[ROW.role, rows])]
    return rows, setting(model, rows, JOINT.stiffness), setting(model, rows, JOINT.damping)


def _has_stiff_spring(model: Model, work: Work, g: int, last_resort: bool) -> bool:
    """As `_is_too_stiff`, for those springs. The likeliest few are weighed in their rig."""
    (rows, stiffness, damping), share = _springs(model, g), _LAST_RESORT if last_resort else 1.0
    needed = np.maximum(
        stiffness / (share * FASTEST_RINGING) ** 2, damping / (share * _FASTEST_DECAY)
    )
    measure_rows(model, work, g, g + 1, work.vector)
    ends = np.add.reduce(work.jacobian[:6] * work.jacobian[6:])
    if_loose = needed * np.bincount(model.row_end[ROW_END.row], ends)[rows]
    return any(
        if_loose[k] > 1.0 and 0.0 < moved_inertia(model, work, rows[k], work.vector) < needed[k]
        for k in np.argsort(-if_loose)[:_MOST_WEIGHED]
    )


def _ringing_rate(stiffness: Array, damping: Array, mobility: Array) -> Array:
    """Steps per second for each spring; 0 for one that does not ring or is not resolved."""
    frequency = np.sqrt(stiffness * mobility)
    rings = (frequency <= FASTEST_RINGING) & (damping * mobility < 2 * frequency)
    return rings * frequency / _LINK_PHASE


def _rate_for_joints(model: Model, g: int) -> float:
    rows, stiffness, damping = _springs(model, g)
    return float(_ringing_rate(stiffness, damping, model.row[ROW.give, rows]).max(initial=0.0))


def smoothed_springs(model: Model, layout: Layout, state: State) -> list[Constraint]:
    """The joints and ropes whose springs ring by more than a radian in a fixed step."""
    rows = np.flatnonzero(is_spring(model.row[ROW.role]))
    give, rate = (
        model.row[ROW.give, rows],
        state.clock[CLOCK.rate, model.row_index[ROW_INDEX.island, rows]],
    )
    frequency = np.sqrt(setting(model, rows, JOINT.stiffness) * give)
    rings = setting(model, rows, JOINT.damping) * give < 2 * frequency
    owners = model.row_index[ROW_INDEX.joint, rows[rings & (rate > 0) & (frequency > rate)]]
    return [layout.joints[j] for j in dict.fromkeys(owners.tolist())]


def _rate_for_contacts(layout: Layout, g: int) -> float:
    island = layout.islands[g]
    masses = [body.mass for body in island.bodies if body.shape is not None]
    stiffnesses = {owner.contact_stiffness for owner in island.colliders} - {None}
    frequencies = [math.sqrt(2 * k / mass) for k in stiffnesses for mass in set(masses)]  # pyright: ignore
    return max((f for f in frequencies if f <= FASTEST_RINGING), default=0.0) / _CONTACT_PHASE


def _fixed_rate(model: Model, layout: Layout, work: Work, g: int) -> float:
    """Steps per second that resolve the ringing of an island that was just observed."""
    needed = max(
        BASE_RATE, _rate_for_links(model, work, g, work.vector), _rate_for_contacts(layout, g)
    )
    needed = max(needed, _rate_for_joints(model, g))
    if not layout.islands[g].colliders:
        needed = max(needed, _FINE_RATE * min(_FINE_BODIES / len(layout.islands[g].bodies), 1.0))
    return _RATE_UNIT * math.ceil(needed / _RATE_UNIT)


class Stepper(NamedTuple):
    """With neither field set, the precise stepper."""

    rate: float = 0.0  # fixed steps per second
    damped: bool = False  # precise steps that are implicit in quick dampers


class Chooser:
    """The one place where an island is given its stepper."""

    def __init__(self, model: Model, layout: Layout, work: Work, smooths: bool) -> None:
        self._model, self._layout, self._work, self._smooths = model, layout, work, smooths
        self.dampers = may_be_quick_dampers(model, layout, smooths)
        self._owners = np.unique(model.link_index[LINK_INDEX.island, self.dampers])

    def usual(self) -> Stepper:
        """What an island starts on, unless it is one of the `exceptions`."""
        return Stepper(self._model.steps_per_second)

    def exceptions(self) -> list[int]:
        if self._model.steps_per_second:
            return []
        islands = self._layout.islands
        return [0] if islands and islands[0].colliders else self._owners.tolist()

    @np.errstate(all="ignore")
    def choose(self, state: State, g: int) -> Stepper:
        """For an island that was just observed, at its start or when its steps have grown short."""
        model, work, dampers = self._model, self._work, self.dampers
        trouble, damped = state.clock[[CLOCK.failure, CLOCK.damped], g].tolist()
        if not self._layout.islands[g].colliders:
            if (
                not damped
                and _has_quick_damper(model, work, g, dampers)
                and not (self._smooths and _is_too_stiff(model, work, g, ~dampers))
            ):
                return Stepper(damped=True)
            stuck = trouble == TOO_STIFF
            if not (trouble and self._smooths) or not (
                _is_too_stiff(model, work, g, last_resort=stuck)
                or _has_stiff_spring(model, work, g, stuck)
            ):
                return Stepper(damped=bool(damped))
        return Stepper(_fixed_rate(model, self._layout, work, g))
