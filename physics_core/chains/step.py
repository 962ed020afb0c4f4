"""One step of BDF2, solved by Newton's method on each bone's bend from its animated pose.

Inertia acts through the places of the rods, so whatever the animation does to a bone (turn it,
move it, scale it) is felt without a derivative of it being taken.
"""

from typing import NamedTuple

import numpy as np

from .animation import Local
from .articulated import Solve, place_with
from .collision import Planes
from .loads import Burden
from .loops import Loops, Newton
from .rotations import CROSS, IDENTITY, Flags, Floats, apply, cross_matrices, dots, lengths_of
from .skeleton import WIDEST_TURN, Build, Placed, Skeleton
from .ties import Setting, Ties, tie_weights
from .tuning import Tuning

# The columns of a bone's values. Its centre counts from its root, and `SHIFT` is the root's place.
CENTRE, ROD, BEND, GIVE, SHIFT, WIDTH = slice(3), slice(3, 6), slice(6, 9), 9, slice(10, 13), 13
MASSES, SWING = slice(6), slice(6, 10)

_LINEAR = 0.03  # radians: a Newton step below this leaves an error of half its square
_TRUSTED = 0.5  # radians in one Newton step
_MOST_ITERATIONS = 12
_FREE_TO_LET_GO = 5  # iterations, after which stops only engage, so that they cannot cycle
_PENALTY = 1e4  # a stop's stiffness, against that of its tree within a step
_LIMITING = 3.0  # the same for an angle limit near a collider, so that it gives way to a contact
_JAMMED = 0.1  # of its reach: a tree's contacts press as hard as would move it so far in a step
_YIELDING = 1.0  # takes the place of `_PENALTY` for the contacts of such a tree
_TWIST_INERTIA = 2e-3  # of m·l²
_MOST_STRAIN = 0.5
_ASKEW = 0.05 * np.array([0.8, 0.0, 0.6])  # in a bone's axes: the way that it buckles

_SHARES = np.repeat([1.0, 1 / 12], 3)  # of a rod's mass, for its centre and for its length
_ROWS = np.zeros((6, 6, 6))  # from (centre, rod) to how a spin and a shift move them
_ROWS[:3, :3, :3] = _ROWS[3:, 3:, :3] = -CROSS
_ROWS = _ROWS.reshape(6, 36)
_SHIFTS = np.zeros((6, 6))
_SHIFTS[:3, 3:] = IDENTITY


def stretched(skeleton: Skeleton, pose: Local, strain: Floats) -> tuple[Floats, Floats]:
    """The bones' offsets, and the factors on their lengths."""
    factors = 1.0 + _MOST_STRAIN * np.tanh(strain / _MOST_STRAIN)
    offsets, below = pose.offsets.copy(), slice(skeleton.trees, None)
    offsets[below, 1] *= factors[skeleton.parent[below]]
    return offsets, factors


def masses_of(placed: Placed, lengths: Floats) -> Floats:
    rods = placed.turns[:, :, 1] * lengths[:, None]
    return np.concatenate([placed.heads + 0.5 * rods, rods], axis=1)


def _rates(masses: Floats) -> Floats:
    return (masses @ _ROWS).reshape(-1, 6, 6) + _SHIFTS


class Stops(NamedTuple):
    """Contacts, then angle limits: rows whose gap may not close."""

    bone: np.ndarray
    gap: Floats
    rows: Floats  # (stops, 9): the gap's rate with the bone's spin, its shift and its bend


class Rule:
    """What steps of one length and one tuning share."""

    def __init__(
        self,
        skeleton: Skeleton,
        build: Build,
        solve: Solve,
        tuning: Tuning,
        springs: Floats,
        gamma: Floats,
    ) -> None:
        self.skeleton, self.build, self.solve = skeleton, build, solve
        self.gamma, self.squared = gamma, gamma * gamma
        self.inertia, self.damping = tuning.inertia / self.squared, tuning.damping / gamma
        self.holding = tuning.stiffness + self.damping
        self.weights = build.mass[:, None] * self.inertia * _SHARES
        self.stiffness, self.dampers = springs * self.holding, springs * self.damping
        self.twisting = _TWIST_INERTIA * self.weights[:, :1] * IDENTITY[1]


class Step:
    """Solves values = `past` + `gamma` · rates, and rates = `past_rates` + `gamma` · F/m."""

    def __init__(
        self, rule: Rule, pose: Local, history: Floats, field: Floats, turns: Floats
    ) -> None:
        """`history` is `past` and `past_rates`. `field` is an acceleration, as of gravity."""
        skeleton, build, past = rule.skeleton, rule.build, history[0]
        self._skeleton, self._build, self._solve, self._pose = skeleton, build, rule.solve, pose
        self._coasting = coasting = past + rule.gamma * history[1]
        self.values = values = coasting.copy()
        values[:, SHIFT] = shift = shift_of(skeleton, build, pose)
        field = field - (shift - coasting[:, SHIFT]) / rule.squared
        self._offsets, self.lengths = pose.offsets, pose.lengths
        if build.stretches:  # a mass on a spring along each bone
            push = dots(field, turns[:, :, 1])[:, None] + rule.damping * past[:, GIVE, None]
            push += rule.inertia * values[:, GIVE, None]
            values[:, GIVE] = (push / (rule.inertia + rule.holding))[:, 0]
            self._offsets, factors = stretched(skeleton, pose, build.strain * values[:, GIVE])
            self.lengths = pose.lengths * factors
        coasting[:, CENTRE] += field / rule.inertia
        twisting = rule.twisting * (self.lengths * self.lengths)[:, None]
        self._inertia = rule.inertia
        self._weights, self._stiffness = rule.weights, rule.stiffness + twisting
        self._guess = values[:, BEND].copy()
        self._rest = rule.dampers * past[:, BEND] + twisting * self._guess
        self.pushed: Flags = np.zeros(skeleton.count, dtype=bool)
        self.limit = build.limit  # on each bone's bend
        self.pressing = np.zeros(0)  # the force of each plane
        self.is_strained: Flags = np.zeros(skeleton.trees, dtype=bool)  # by a contact and a limit
        self._yields: Flags = np.zeros(skeleton.trees, dtype=bool)
        self.tied: tuple[Ties, Setting, Floats, float] | None = None
        self.burden: Burden | None = None

    def place(self) -> Placed:
        return self._place_at(self.values[:, BEND])

    def _place_at(self, bends: Floats) -> Placed:
        return place_with(self._solve, self._skeleton, self._pose.turns, self._offsets, bends)

    def masses_at(self, bends: Floats) -> Floats:
        return masses_of(self._place_at(bends), self.lengths)

    def _stops(self, planes: Planes | None, limited: np.ndarray, placed: Placed) -> Stops:
        bends = self.values[limited, BEND]
        angles, count = lengths_of(bends), len(planes.bone) if planes else 0
        rows = np.zeros((count + len(limited), 9))
        rows[count:, 6:] = -bends / (angles[:, None] + 1e-30)
        gaps = self.limit[limited] - angles
        if planes is None:
            return Stops(limited, gaps, rows)
        bone, normal = planes.bone, planes.normal
        turns = placed.turns[bone]
        points = placed.heads[bone] + turns[:, :, 1] * (planes.along * self.lengths[bone])[:, None]
        # A bone that is pushed straight along itself has no way to yield, until it is given one.
        end_on = dots(normal, turns[:, :, 1]) < -0.9999
        rows[:count, 3:6] = push = normal + (turns @ _ASKEW) * end_on[:, None]
        rows[:count, :3] = apply(cross_matrices(points), push)
        gaps = np.concatenate([dots(normal, points) - planes.level, gaps])
        return Stops(np.concatenate([bone, limited]), gaps, rows)

    def solve(self, planes: Planes | None, was_pushed: Flags) -> None:
        """Iterate from the present `values`."""
        skeleton, build, values, solve = self._skeleton, self._build, self.values, self._solve
        bends = values[:, BEND]
        limited = (dots(bends, bends) > build.near_limit).nonzero()[0]
        planes = planes if planes is not None and len(planes.bone) else None
        has_stops = planes is not None or len(limited) > 0
        forces = engaged = penalty = None
        for iteration in range(_MOST_ITERATIONS):
            self.placed = placed = self.place()
            if isinstance(solve, Loops) and not (has_stops or self.tied or self.burden):
                tables = self._weights, self._coasting, self._stiffness, self._rest
                found = solve.newton(skeleton, placed, self.lengths, values, *tables)
            else:
                masses = masses_of(placed, self.lengths)
                spatial, joint, loads = self._tables(masses)
                if has_stops:
                    stops = self._stops(planes, limited, placed)
                    if engaged is None or forces is None or penalty is None:
                        penalty, forces = self._penalty(stops, len(limited)), 0.0 * stops.gap
                        engaged = (
                            stops.gap < 1e-3 * was_pushed[stops.bone] * build.reach[stops.bone]
                        )
                    np.add.at(loads, stops.bone, stops.rows[:, 3:6] * forces[:, None])
                    _add_stops(spatial, joint, stops, penalty * engaged)
                found = self._newton(placed, masses, spatial, joint, loads)
            steps, motions, moved, largest = found
            is_done = largest < _LINEAR
            if has_stops:
                assert engaged is not None and penalty is not None
                both = np.concatenate([motions, steps], axis=1)
                gaps = stops.gap + dots(stops.rows, both[stops.bone])  # pyright: ignore
                forces, known = np.maximum(-penalty * gaps, 0.0) * engaged, engaged
                engaged = gaps < np.where(known, 0.0, -1e-5)
                engaged |= known & (iteration >= _FREE_TO_LET_GO)
                is_done = is_done and (engaged == known).all()
            if largest > _TRUSTED:
                sizes = np.maximum(lengths_of(steps), lengths_of(motions[:, :3]))
                sizes = skeleton.greatest(sizes, skeleton.tree)[skeleton.tree, None]
                steps = steps * (_TRUSTED / np.maximum(sizes, _TRUSTED))
            bends += steps
            if is_done:
                values[:, MASSES] = moved
                break
        limit = self.limit
        if planes is not None and forces is not None:
            self.pressing = forces[: len(planes.bone)]
            is_pressed = np.bincount(skeleton.tree[planes.bone], self.pressing, skeleton.trees) > 0
            limit = np.where(is_pressed[skeleton.tree], WIDEST_TURN, limit)
            held = np.bincount(skeleton.tree[limited], forces[len(planes.bone) :], skeleton.trees)
            self.is_strained = is_pressed & (held > 0.0)
        if engaged is not None:
            self.pushed[stops.bone[engaged]] = True  # pyright: ignore[reportPossiblyUnboundVariable]
        beyond = dots(bends, bends) > limit * limit
        if is_beyond := beyond.any():
            bends[beyond] *= (limit[beyond] / lengths_of(bends[beyond]))[:, None]
        if is_beyond or not is_done:  # pyright: ignore[reportPossiblyUnboundVariable]
            values[:, MASSES] = self.masses_at(bends)

    def _tables(self, masses: Floats) -> tuple[Floats, Floats, Floats]:
        """`spatial` and `joint` of the free bones, and the force on each."""
        count, bends = len(masses), self.values[:, BEND]
        rates = _rates(masses)
        pulls = self._weights * (self._coasting[:, MASSES] - masses)
        weighted = np.concatenate([rates * self._weights[:, :, None], pulls[:, :, None]], 2)
        spatial = rates.swapaxes(1, 2) @ weighted
        joint = np.zeros((count, 3, 4))
        joint.reshape(count, 12)[:, ::5] = self._stiffness
        joint[:, :, 3] = self._rest - self._stiffness * bends
        loads = pulls[:, CENTRE].copy()
        if self.burden:
            self._add_burden(self.burden, masses, spatial, loads)
        return spatial, joint, loads

    def _add_burden(self, burden: Burden, masses: Floats, spatial: Floats, loads: Floats) -> None:
        bone, inertia = burden.bone, self._inertia[burden.bone]
        points, coasting = (
            part[bone, CENTRE] + burden.beyond * part[bone, ROD]
            for part in (masses, self._coasting)
        )
        pulls = burden.mass * (inertia * (coasting - points) + burden.gravity)
        rates = _rates(np.hstack([points, points]))[:, CENTRE]
        weighted = np.concatenate([rates * (burden.mass * inertia)[..., None], pulls[..., None]], 2)
        np.add.at(spatial, bone, rates.swapaxes(1, 2) @ weighted)
        np.add.at(loads, bone, pulls)

    def unjam(self, planes: Planes, wedged: Flags) -> None:
        """Solve again with soft contacts for the wedged trees that have no way to give."""
        trees, tree = self._skeleton.trees, self._skeleton.tree
        total = np.bincount(tree[planes.bone], self.pressing, trees)
        self._yields = wedged & (total > _JAMMED * self._firmness() * self._build.reach[:trees])
        if self._yields.any():
            self.values[self._yields[tree], BEND] = self._guess[self._yields[tree]]
            self.solve(planes, self.pushed)

    def project(self, planes: Planes) -> None:
        """Move as little as takes the bones outside the planes, with no force on them."""
        self._coasting, self._rest = self.values.copy(), self._stiffness * self.values[:, BEND]
        self.tied, self.burden, self._yields = None, None, np.zeros_like(self._yields)
        self.limit = np.maximum(self.limit, lengths_of(self.values[:, BEND]))
        self.solve(planes, self.pushed)

    def _firmness(self) -> Floats:
        """Of each tree within the step, in N/m."""
        own = self._weights[:, 0] + self._stiffness[:, 0] / self._build.reach**2
        if burden := self.burden:
            np.add.at(own, burden.bone, (burden.mass * self._inertia[burden.bone])[:, 0])
        return np.bincount(self._skeleton.tree, own).astype(float)

    def _penalty(self, stops: Stops, limits: int) -> Floats:
        """In N/m for a contact, and N·m/rad for a limit."""
        tree, is_limit = self._skeleton.tree[stops.bone], slice(len(stops.bone) - limits, None)
        factors = np.where(self._yields[tree], _YIELDING, _PENALTY)
        may_touch = np.bincount(tree[: is_limit.start], minlength=self._skeleton.trees) > 0
        factors[is_limit] = np.where(may_touch[tree[is_limit]], _LIMITING, _PENALTY)
        factors[is_limit] *= self._build.reach[stops.bone[is_limit]] ** 2
        return factors * self._firmness()[tree]

    def _newton(
        self,
        placed: Placed,
        masses: Floats,
        spatial: Floats,
        joint: Floats,
        loads: Floats,
    ) -> Newton:
        skeleton, pull = self._skeleton, None
        if self.tied is not None:
            ties, setting, lengths, step = self.tied
            pull = ties.pull(setting, placed, self._pose.offsets, lengths, step)
            wrenches = pull.rows @ pull.tension
            spatial[:, :, 6] -= wrenches
            loads = loads - wrenches[:, 3:]
            spatial = np.concatenate([spatial, -pull.rows], axis=2)
            joint = np.concatenate([joint, np.zeros((len(joint), 3, len(pull.tension)))], axis=2)
        # Geometric stiffness: tension straightens a chain, far quicker than a step can follow.
        tension = np.abs(dots(skeleton.from_tips(loads), masses[:, ROD]))
        spatial[:, :3, :3] += tension[:, None, None] * IDENTITY
        axes = np.concatenate([placed.axes, cross_matrices(placed.heads) @ placed.axes], axis=1)
        steps, motions = self._solve(skeleton, axes, spatial, joint)
        if pull is None:
            steps, motions = steps[:, :, 0], motions[:, :, 0]
        else:
            weights = tie_weights(pull, motions)
            steps, motions = steps @ weights, motions @ weights
        largest = max(np.abs(steps).max(), np.abs(motions[:, :3]).max())
        return Newton(steps, motions, masses + apply(_rates(masses), motions), largest)


def shift_of(skeleton: Skeleton, build: Build, pose: Local) -> Floats:
    """Where each bone's root is, as far as it feels it."""
    tree = skeleton.tree
    return pose.offsets.take(tree, axis=0) - build.unfelt * pose.origins.take(tree, axis=0)


def _add_stops(spatial: Floats, joint: Floats, stops: Stops, penalty: Floats) -> None:
    on = np.flatnonzero(penalty)
    rows, closing = stops.rows[on], -stops.gap[on, None]
    for table, part in ((spatial, rows[:, :6]), (joint, rows[:, 6:])):
        terms = (penalty[on, None] * part)[:, :, None] * np.hstack([part, closing])[:, None]
        np.add.at(table, stops.bone[on], terms)
