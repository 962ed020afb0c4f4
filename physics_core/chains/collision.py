"""Bones as capsules against a scene's colliders.

Each near point becomes a plane that moves with its collider, and that the bone must be outside of
at the end of the step. So nothing tunnels, however thin or fast. There is no friction to stick by.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..contact.obstacles import Near, Obstacles
from ..scene.description import Anchor, group_mask
from .description import Chain
from .rotations import Flags, Floats, Indices, apply, dots, lengths_of, matrices_of
from .signals import Signals
from .skeleton import Build, Skeleton

_EASING = 1.0  # rad/s about the root, at which a bone that is inside comes out
_END_ON = 0.1  # of that, for a bone that points straight in or out
_EXIT = 0.5  # the sine of the angle at which a chain leaves a collider that holds its root
_BURIED = 3.0  # of the depth of a root: how far along its chain it may lie in that collider
_TAUT = 0.98  # of its length: a chain pulled so far behind a plane slips through it
_SQUEEZING = 2.0  # rad/s about the root, at which a wedged chain comes out
_WEDGE_GAIN = 3.0  # and this many times the speed of the colliders that wedge it
_TELEPORT = 100.0  # m/s: a quicker collider is taken to be at a cut, and sweeps nothing along
_TRAVEL_PER_STEP = 0.04  # of a tree's reach, against a near collider
_SINKING = 1e-3  # of a tree's reach: a step that ends deeper than planned is taken again
_SUNK = 5e-3  # of a tree's reach: a bone that stays deeper than this is reported
_AROUND = 0.15  # of a tree's reach: how far a shift looks out for other colliders


class Poses(NamedTuple):
    positions: Floats
    turns: Floats

    def row(self, number: int) -> "Poses":
        return Poses(self.positions[number], self.turns[number])


class Planes(NamedTuple):
    """normal · (the point `along` a bone, from its root) ≥ level"""

    bone: Indices
    collider: Indices
    along: Floats
    normal: Floats
    level: Floats

    def joined(self, other: "Planes") -> "Planes":
        return Planes._make(map(np.concatenate, zip(self, other, strict=True)))


class Segments(NamedTuple):
    """The bones in the world."""

    heads: Floats
    rods: Floats


class Sinking(NamedTuple):
    """A bone that is in a collider, and is not on its way out."""

    depth: float  # metres
    bone: int
    collider: int  # its place among the scene's anchors that have a shape


class Overlap(NamedTuple):
    """At the end of a step."""

    missed: Planes | None  # those that bones have sunk through
    sunk: list[Sinking]


class Colliders:
    def __init__(self, skeleton: Skeleton, chains: Sequence[Chain], anchors: list[Anchor]) -> None:
        self._skeleton, self._obstacles = skeleton, Obstacles([a.shape for a in anchors])
        masks = np.array([sum({1 << group for group in c.collision_groups}) for c in chains])
        allowed = (masks[skeleton.chain, None] & [group_mask(a) for a in anchors]) != 0
        self._allowed = np.vstack([allowed, allowed[: skeleton.trees]])
        self.follow(anchors)

    def follow(self, anchors: list[Anchor]) -> None:
        """The same colliders, with longer tracks."""
        self._positions = Signals([anchor.position for anchor in anchors], 3)
        self._orientations = Signals([anchor.orientation for anchor in anchors], 4)

    def at(self, times: Floats) -> Poses:
        return Poses(self._positions.at(times), matrices_of(self._orientations.at(times)))

    def _near(self, bones: Segments, reach: Floats, poses: Poses) -> Near:
        """The segments after the bones are the roots' heads."""
        roots = bones.heads[: self._skeleton.trees]
        heads, tails = (np.vstack([e, roots]) for e in (bones.heads, bones.heads + bones.rods))
        reach = np.concatenate([reach, reach[: len(roots)]])
        return self._obstacles.near(heads, tails, reach, *poses, self._allowed)

    def approach(self, bones: Segments, moves: Floats, before: Poses, after: Poses) -> Floats:
        """How far each tree can go against each collider (trees, colliders).

        `moves` (n, guesses, 3) are what is expected of the bones' tails.
        """
        tails = bones.heads + bones.rods
        spins = (after.turns @ before.turns.swapaxes(1, 2)).swapaxes(1, 2)
        carried = (tails - before.positions[:, None]) @ spins + after.positions[:, None] - tails
        far = lengths_of(moves - carried[:, :, None]).max(axis=2)
        found = np.zeros((self._skeleton.trees, len(far)))
        np.maximum.at(found, self._skeleton.tree, far.T)
        return found

    def steps_needed(self, build: Build, bones: Segments, approach: Floats, poses: Poses) -> float:
        """For an interval, so that planes stay true to curved colliders."""
        tree, reach = self._skeleton.tree, build.reach[: self._skeleton.trees, None]
        wanted = approach / (_TRAVEL_PER_STEP * reach)
        near = self._near(bones, build.radius + approach.max(axis=1)[tree], poses)
        trees = tree[near.segment % len(tree)]
        is_met = near.distance < approach[trees, near.shape] + build.radius[trees]
        return float(wanted[trees, near.shape][is_met].max(initial=0.0))


class Contacts:
    """The planes of one step."""

    def __init__(
        self,
        colliders: Colliders,
        build: Build,
        bones: Segments,
        moves: Floats,
        roots: Floats,
        poses: tuple[Poses, Poses],
        step: float,
    ) -> None:
        """`bones` are at the step's start, and `roots` at its end."""
        before, after = poses
        skeleton = colliders._skeleton
        self._colliders, self._build, self._tree = colliders, build, skeleton.tree
        self.roots, self._after, self._start = roots, after, bones
        jumps = lengths_of(after.positions - before.positions) > _TELEPORT * step
        jumps &= lengths_of(after.positions - before.positions) > build.reach.max()
        if jumps.any():
            before = Poses(before.positions.copy(), before.turns.copy())
            before.positions[jumps], before.turns[jumps] = (part[jumps] for part in after)
        self._before, self._step = before, step
        approach = colliders.approach(bones, moves, before, after)
        margin = 2.0 * approach + _TRAVEL_PER_STEP * build.reach[: skeleton.trees, None]
        near = colliders._near(bones, build.radius + margin.max(axis=1)[skeleton.tree], before)
        self._buried = np.zeros(margin.shape)  # the greatest depth of each root in the step
        near = self._without_roots(near)
        bone, depth = near.segment, build.radius[near.segment] - near.distance
        kept = depth > -margin[skeleton.tree[bone], near.shape]
        near, bone, depth = Near(*(part[kept] for part in near)), bone[kept], depth[kept]
        arc = build.arc[bone] + near.along * build.lengths[bone]
        # Along itself a chain gives way only by buckling, which throws it far to the side.
        across = 1.0 - (dots(near.normal, bones.rods[bone]) / build.lengths[bone]) ** 2
        left = np.maximum(depth - _EASING * step * arc * np.maximum(across, _END_ON), 0.0)
        self._left, self._depth = np.zeros((2, skeleton.count, margin.shape[1]))
        np.maximum.at(self._left, (bone, near.shape), left)
        np.maximum.at(self._depth, (bone, near.shape), depth)
        self.planes = self._planes(near, bones, before, left)

    def _without_roots(self, near: Near) -> Near:
        """Their depths are noted."""
        is_root = near.segment >= len(self._tree)
        roots = near.segment[is_root] - len(self._tree)
        depths = self._build.radius[roots] - near.distance[is_root]
        np.maximum.at(self._buried, (roots, near.shape[is_root]), depths)
        return Near(*(part[~is_root] for part in near))

    def _planes(self, near: Near, bones: Segments, poses: Poses, left: Floats) -> Planes:
        """`left` is the depth that may be left at the end of the step."""
        bone, collider, build, after = near.segment, near.shape, self._build, self._after
        tree = self._tree[bone]
        points = bones.heads[bone] + near.along[:, None] * bones.rods[bone]
        height = dots(near.normal, points - poses.positions[collider]) - near.distance
        normal = apply((after.turns @ poses.turns.swapaxes(1, 2))[collider], near.normal)
        root_depth = height + build.radius[bone]
        root_depth += dots(normal, after.positions[collider] - self.roots[tree])
        arc = build.arc[bone] + near.along * build.lengths[bone]
        buried = self._buried[tree, collider]
        within_reach = np.where(buried > 0.0, _EXIT, _TAUT) * arc
        # A push so near a root that cannot come out would only lever the whole chain about.
        left = np.maximum(left, _BURIED * buried - arc)
        level = np.minimum(root_depth - left, within_reach)
        return Planes(bone, collider, near.along, normal, level)

    @property
    def was_clear(self) -> Flags:
        """The trees that began the step in no collider, but for one that holds their root."""
        depths = (self._depth * (self._buried <= 0.0)[self._tree]).max(axis=1)
        return np.bincount(self._tree, depths > _SUNK * self._build.reach) == 0

    def squeeze(self, planes: Planes, forces: Floats, held: Floats) -> Floats:
        """How far a wedge may drive each tree. `held` are the tails if no bend were to change."""
        bones = self._start
        moves = held + self.roots[self._tree] - bones.heads - bones.rods
        approach = self._colliders.approach(bones, moves[:, None], self._before, self._after)
        tree, closing = self._tree[planes.bone], np.zeros(len(approach))
        np.maximum.at(closing, tree, approach[tree, planes.collider] * (forces > 0.0))
        return _WEDGE_GAIN * closing + _SQUEEZING * self._step * self._build.reach[: len(closing)]

    def _at_end(self, bones: Segments, margin: float) -> Near:
        near = self._colliders._near(
            bones, self._build.radius + margin * self._build.reach, self._after
        )
        return self._without_roots(near)

    def _through(self, near: Near, bones: Segments) -> tuple[Planes, Floats]:
        """The planes at the end of the step, and how far the bones are through them."""
        planes = self._planes(near, bones, self._after, self._left[near.segment, near.shape])
        bone = planes.bone
        points = bones.heads[bone] + planes.along[:, None] * bones.rods[bone]
        return planes, planes.level - dots(planes.normal, points - self.roots[self._tree[bone]])

    def around(self, bones: Segments, chosen: Flags) -> tuple[Planes, Floats]:
        """The same for all that is near some trees."""
        near = self._at_end(bones, _AROUND)
        return self._through(
            Near(*(part[chosen[self._tree[near.segment]]] for part in near)), bones
        )

    def overlap(self, bones: Segments) -> Overlap:
        near = self._at_end(bones, -_SINKING)
        if not len(bone := near.segment):
            return Overlap(None, [])
        planes, through = self._through(near, bones)
        reach, depth = self._build.reach[bone], self._build.radius[bone] - near.distance
        is_missed, pairs = through > _SINKING * reach, (bone, near.shape)
        stays = depth > (self._left[pairs] + self._depth[pairs]) / 2
        is_buried = self._buried[self._tree[bone], near.shape] > 0.0
        is_sunk = stays & (np.where(is_buried, through, depth) > _SUNK * reach)
        return Overlap(
            Planes._make(part[is_missed] for part in planes) if is_missed.any() else None,
            list(map(Sinking, *(part[is_sunk].tolist() for part in (depth, *pairs)))),
        )
