"""A step among colliders, and the way out for a chain that they wedge.

The planes of a narrow wedge would shoot a chain out at any speed. So its speed is limited, and the
overlap that this leaves is undone by a shift, which gives it no velocity.
"""

import numpy as np

from .collision import Contacts, Overlap, Planes, Segments
from .rotations import Flags, Floats, dots, lengths_of
from .skeleton import Build, Skeleton
from .step import BEND, CENTRE, MASSES, ROD, Step

_RETRIES = 3
_WEDGED = 0.7  # of the sum of the pushes on a tree: if their resultant is less, they oppose
_SHIFTS = 6
_FARTHEST = 0.4  # of a tree's reach, in one step's shifts
_TILT = 0.1  # radians, by which a wedge's planes lean towards its way out, at least
_ROUND = 0.1  # of a tree's reach: the radius that its colliders are first guessed to have


def segments_of(skeleton: Skeleton, masses: Floats, offsets: Floats) -> Segments:
    roots = offsets.take(skeleton.tree, axis=0)
    return Segments(roots + masses[:, CENTRE] - 0.5 * masses[:, ROD], masses[:, ROD].copy())


def _tails(masses: Floats) -> Floats:
    return masses[:, CENTRE] + 0.5 * masses[:, ROD]


class CollidingStep:
    def __init__(self, skeleton: Skeleton, build: Build, step: Step, contacts: Contacts) -> None:
        self._skeleton, self._build = skeleton, build
        self._step, self._contacts = step, contacts
        self.jolted: Flags = np.zeros(skeleton.trees, dtype=bool)
        self.shift: Floats | float = 0.0  # the part of the step's values that is no motion

    def _bones(self) -> Segments:
        return segments_of(self._skeleton, self._step.values, self._contacts.roots)

    def take(self, was_pushed: Flags, old: Floats, coasting: Floats) -> Overlap:
        """`old` are the bends before the step, and `coasting` those that their rates lead to."""
        step, contacts, planes = self._step, self._contacts, self._contacts.planes
        step.solve(planes, was_pushed)
        overlap = contacts.overlap(self._bones())
        for _ in range(_RETRIES):
            if overlap.missed is None:
                break
            planes = planes.joined(overlap.missed)
            step.solve(planes, step.pushed)
            overlap = contacts.overlap(self._bones())
        if step.pressing.any():
            opposed = self._opposed(planes, step.pressing)
            if (wedged := opposed | step.is_strained).any():
                step.unjam(planes, opposed)
                self._slow(planes, wedged, old, coasting)
                overlap = contacts.overlap(self._bones())
        if (chosen := self._sunk(overlap) & contacts.was_clear).any():
            self._shift_clear(chosen)
            overlap = contacts.overlap(self._bones())
        return overlap

    def _sunk(self, overlap: Overlap) -> Flags:
        bones = overlap.missed.bone if overlap.missed else np.zeros(0, dtype=int)
        return np.bincount(self._skeleton.tree[bones], minlength=self._skeleton.trees) > 0

    def _by_tree(self, planes: Planes, vectors: Floats) -> Floats:
        sums = np.zeros((self._skeleton.trees, 3))
        np.add.at(sums, self._skeleton.tree[planes.bone], vectors)
        return sums

    def _opposed(self, planes: Planes, forces: Floats) -> Flags:
        """The trees whose contacts push mostly against each other."""
        total = np.bincount(self._skeleton.tree[planes.bone], forces, self._skeleton.trees)
        return lengths_of(self._by_tree(planes, planes.normal * forces[:, None])) < _WEDGED * total

    def _farthest(self, tails: Floats, others: Floats) -> Floats:
        return self._skeleton.greatest(lengths_of(tails - others), self._skeleton.tree)

    def _slow(self, planes: Planes, wedged: Flags, old: Floats, coasting: Floats) -> None:
        step, tree = self._step, self._skeleton.tree
        held = _tails(step.masses_at(old))
        had = self._farthest(_tails(step.masses_at(coasting)), held)
        got = self._farthest(_tails(step.values), held)
        allowed = np.maximum(had, self._contacts.squeeze(planes, step.pressing, held))
        self.jolted = wedged & (got > allowed)
        chosen, bends = self.jolted[tree], step.values[:, BEND]
        share = (allowed / np.maximum(got, allowed))[tree, None]
        bends[chosen] = (old + share * (bends - old))[chosen]
        step.values[chosen, MASSES] = step.masses_at(bends)[chosen]

    def _tilted(self, planes: Planes, depths: Floats, rods: Floats) -> Planes:
        """Planes that face each other squarely show no way out, so they lean to one side."""
        tree, depths = self._skeleton.tree[planes.bone], np.maximum(depths, 0.0)
        is_deepest = depths == self._skeleton.greatest(depths, tree)[tree]
        sides = np.zeros((self._skeleton.trees, 3))
        sides[tree[is_deepest]] = np.cross(planes.normal, rods[planes.bone])[is_deepest]
        is_against = dots(sides, self._by_tree(planes, planes.normal * (depths > 0.0)[:, None])) < 0
        # From a depth d between balls of radius r, the way out is √(2·r·d) long.
        slopes = np.full(len(sides), _TILT)
        np.maximum.at(slopes, tree, np.sqrt(depths / (2 * _ROUND * self._build.reach[tree])))
        sides *= (np.where(is_against, -slopes, slopes) / (lengths_of(sides) + 1e-30))[:, None]
        lean = sides[tree] * (depths > 0.0)[:, None]
        masses = self._step.values[planes.bone]
        points = masses[:, CENTRE] + (planes.along - 0.5)[:, None] * masses[:, ROD]
        return planes._replace(normal=planes.normal + lean, level=planes.level + dots(lean, points))

    def _shift_clear(self, chosen: Flags) -> None:
        """Move trees to a clear pose nearby. One that has none stays as it is."""
        step, tree = self._step, self._skeleton.tree
        reach = self._build.reach[: self._skeleton.trees]
        moved, found = step.values.copy(), step.values.copy()
        for _ in range(_SHIFTS):
            bones = self._bones()
            planes, depths = self._contacts.around(bones, chosen)
            step.project(self._tilted(planes, depths, bones.rods))
            chosen = chosen & (
                self._farthest(_tails(step.values), _tails(moved)) < _FARTHEST * reach
            )
            is_clear = chosen & ~self._sunk(self._contacts.overlap(self._bones()))
            found[is_clear[tree]] = step.values[is_clear[tree]]
            self.jolted, chosen = self.jolted | is_clear, chosen & ~is_clear
            if not chosen.any():
                break
        step.values[:], self.shift = found, found - moved
        step.placed = step.place()
