"""The impulses of a step as one problem in whole arrays, whose last axis counts the items.

Impulses λ (3, items) leave the rates u = u₀ + J·W·Jᵀ·λ, where W is the bodies' response. Each
item's impulse must lie within its bounds and its cone of friction, and oppose what is left of u.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array, any_of, einsum
from ..laws.vectors import TINY
from .items import LOCKED

_DENSE = 40  # items: up to here J·W·Jᵀ is kept as one matrix
_SIX = np.arange(6)
_TWICE_SIX = np.tile(_SIX, 2)[:, None]
_ONE = np.array(1.0)  # NumPy takes this quicker than a float


def _freedoms(bodies: Array) -> Array:
    return (6 * bodies[:, None] + _SIX).ravel()


def _entries_of(ends: Array) -> Array:
    """Where the twelve speeds of each item's two bodies stand among those of all."""
    return (6 * ends).repeat(6, axis=0) + _TWICE_SIX


class HeldBack(NamedTuple):
    """What a rig's rows take from the response of all its bodies to impulses on some."""

    first: int
    pushed: Array
    matrix: Array


@dataclass
class Response:
    """How the bodies of an island respond. They count from 0, and one more stands for anchors."""

    own: Array  # (bodies + 1, 6, 6)
    rigs: list[HeldBack] = field(default_factory=list)

    def alone(self, wrenches: Array) -> Array:
        """The change in speeds (bodies + 1, 6) if no rows held the bodies."""
        return einsum("bij,bj->bi", self.own, wrenches)

    def to(self, wrenches: Array) -> Array:
        change = self.alone(wrenches)
        for first, pushed, matrix in self.rigs:
            held = (matrix @ wrenches[pushed].ravel()).reshape(-1, 6)
            change[first : first + len(held)] -= held
        return change

    def among(self, bodies: Array) -> Array:
        """The square matrix of some bodies, which are sorted."""
        count, line = len(bodies), np.arange(len(bodies))
        whole = np.zeros((count, 6, count, 6))
        whole[line, :, line] = self.own[bodies]
        whole = whole.reshape(6 * count, -1)
        for first, pushed, matrix in self.rigs:
            place = np.minimum(bodies.searchsorted(pushed), count - 1)
            inside = np.flatnonzero(bodies[place] == pushed)
            own, rows = _freedoms(place[inside]), _freedoms(pushed[inside] - first)
            whole[own[:, None], own] -= matrix[rows[:, None], _freedoms(inside)]
        return whole


class Bounds(NamedTuple):
    least: Array
    greatest: Array
    friction: Array
    compliance: Array
    free_mobility: Array
    rolling: Array  # an item with such a lever is bounded by the load on its parent


class Problem:
    def __init__(
        self, jacobian: Array, ends: Array, response: Response, bounds: Bounds, parent: Array | None
    ) -> None:
        """`jacobian` is (3, 12, items) and `ends` (2, items). `parent` is None if none rolls."""
        self.jacobian, self.ends, self.response = jacobian, ends, response
        self.bounds, self.parent, self.count = bounds, parent, ends.shape[1]
        self._entries = _entries_of(ends)
        self._scatter = self._entries.ravel()
        self.is_small, self.yields = self.count <= _DENSE, any_of(bounds.compliance)

    def part(self, chosen: Array) -> "Problem":
        """Of some items, which are sorted and include the parents of any that roll."""
        parent = None if self.parent is None else chosen.searchsorted(self.parent[chosen])
        bounds = Bounds(*[bound[chosen] for bound in self.bounds])
        jacobian, ends = self.jacobian.take(chosen, 2), self.ends.take(chosen, 1)
        return Problem(jacobian, ends, self.response, bounds, parent)

    def wrenches(self, impulses: Array) -> Array:
        """Jᵀ·λ, as (bodies + 1, 6)."""
        each = einsum("kin,kn->in", self.jacobian, impulses)
        size = 6 * len(self.response.own)
        return np.bincount(self._scatter, each.ravel(), size).reshape(-1, 6)

    def rates(self, speeds: Array) -> Array:
        """J·v, for speeds (bodies + 1, 6)."""
        return einsum("kin,in->kn", self.jacobian, speeds.take(self._entries))

    @cached_property
    def moved(self) -> tuple[Array, Array, Array]:
        """The bodies that the items move; W among them; and each item's entries (12, items) there.

        An anchor's entries are the six after the last.
        """
        is_moved = np.zeros(len(self.response.own), dtype=bool)
        is_moved[self.ends] = True
        is_moved[-1] = True
        bodies = is_moved.nonzero()[0][:-1]
        return bodies, self.response.among(bodies), _entries_of(bodies.searchsorted(self.ends))

    @cached_property
    def by_item(self) -> tuple[Array, Array]:
        """J as (items, 3, 12), and where each item's Jᵀ·J stands among the moved entries."""
        _, response, entries = self.moved
        pairs = entries.T[:, :, None] * (len(response) + 6) + entries.T[:, None]
        return np.ascontiguousarray(self.jacobian.transpose(2, 0, 1)), pairs.ravel()

    @cached_property
    def matrix(self) -> Array:
        """J·W·Jᵀ, with the normals of all items first. It is for a problem that `is_small`."""
        _, response, entries = self.moved
        dense = np.zeros((3, self.count, len(response) + 6))
        dense[:, np.arange(self.count), entries] = self.jacobian
        jacobian = dense.reshape(3 * self.count, -1)[:, :-6]
        return jacobian @ response @ jacobian.T

    @cached_property
    def _gives(self) -> Array:
        """W·Jᵀ, laid out as J is, for bodies that no rows hold."""
        own = self.response.own.transpose(1, 2, 0).take(self.ends, axis=2)
        gives = einsum("ijen,kejn->kein", own, self.jacobian.reshape(3, 2, 6, -1))
        return np.ascontiguousarray(gives).reshape(3, 12, -1)

    def effect(self, impulses: Array) -> Array:
        """What impulses add to the rates, with what the items themselves yield."""
        if self.is_small:
            rates = (self.matrix @ impulses.ravel()).reshape(3, -1)
        elif self.response.rigs:
            rates = self.rates(self.response.to(self.wrenches(impulses)))
        else:
            each = einsum("kin,kn->in", self._gives, impulses).ravel()
            rates = self.rates(np.bincount(self._scatter, each))
        if self.yields:
            rates[0] += self.bounds.compliance * impulses[0]
        return rates

    def _diagonal(self) -> Array:
        if self.is_small:
            return self.matrix.diagonal().reshape(3, -1)
        halves = self.jacobian.reshape(3, 2, 6, -1).transpose(1, 3, 0, 2)
        diagonal = einsum("kin,kin->kn", self._gives, self.jacobian)
        for first, pushed, matrix in self.response.rigs:
            place = np.full(len(self.response.own), len(pushed))
            place[pushed] = np.arange(len(pushed))
            chosen = np.flatnonzero(place[self.ends].min(axis=0) < len(pushed))
            dense = np.zeros((len(chosen), len(pushed) + 1, 3, 6))
            dense[np.arange(len(chosen)), place[self.ends[:, chosen]]] = halves[:, chosen]
            dense = dense[:, :-1].transpose(2, 0, 1, 3).reshape(3, len(chosen), -1)
            diagonal[:, chosen] -= (dense @ matrix[_freedoms(pushed - first)] * dense).sum(axis=2)
        return diagonal

    @cached_property
    def inertia(self) -> Array:
        """(3, items): the impulse that changes an item's own rate by 1, or 0 if nothing moves.

        Both tangents have the lesser of their two.
        """
        diagonal, floor = self._diagonal(), LOCKED * self.bounds.free_mobility
        mobility = np.empty((3, self.count))
        mobility[0] = diagonal[0] + self.bounds.compliance
        mobility[1:] = np.maximum(diagonal[1], diagonal[2])
        return (mobility > floor) / (np.maximum(mobility, floor) + TINY)

    def sharing(self, weights: Array | None = None) -> Array:
        """For each item, how many act on the busier of its bodies or rigs, each by its weight."""
        ends, count = self.ends, len(self.response.own)
        if self.response.rigs:
            leader = np.arange(count)
            for first, pushed, _ in self.response.rigs:
                leader[pushed] = first
            ends = leader[ends]
        a, b = ends[0], ends[1]
        counts = np.bincount(a, weights, count) + np.bincount(b, weights, count)
        counts[-1] = 1
        return np.maximum(counts[a], counts[b])

    def limit(self, push: Array) -> Array:
        """Put impulses along the normals within their bounds. Returns what the tangents hold."""
        bounds = self.bounds
        np.maximum(push, bounds.least, out=push)
        np.minimum(push, bounds.greatest, out=push)
        if self.parent is None:
            return bounds.friction * push
        most = bounds.rolling * push[self.parent]
        np.copyto(push, np.minimum(np.maximum(push, -most), most), where=bounds.rolling > 0.0)
        return bounds.friction * push + most

    def project(self, impulses: Array) -> Array:
        """Put impulses within their bounds, in place."""
        most, x, y = self.limit(impulses[0]), impulses[1], impulses[2]
        most /= np.sqrt(x * x + y * y)
        share = np.fmin(most, _ONE)  # which also stands for 0 / 0
        x *= share
        y *= share
        return impulses

    @cached_property
    def _mobility(self) -> Array:
        return 1.0 / (self.inertia + TINY)

    def errors(self, impulses: Array, rates: Array) -> Array:
        """By how much each rate (3, items) misses its law."""
        return np.abs(self.project(impulses - self.inertia * rates) - impulses) * self._mobility


class Frictionless(Problem):
    """The normals of a large problem alone, whose impulses are (1, items) and only push."""

    def __init__(self, whole: Problem, greatest: Array) -> None:
        bounds = whole.bounds._replace(least=np.zeros(whole.count), greatest=greatest)
        super().__init__(whole.jacobian[:1], whole.ends, whole.response, bounds, None)
        self.inertia, self._gives = whole.inertia[:1], whole._gives[:1]

    def project(self, impulses: Array) -> Array:
        self.limit(impulses[0])
        return impulses
