"""Spring bones from their first sample on, with every step kept."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import SceneError, SimulationError
from ..kernels.blas import on_one_thread
from ..scene.scene import Scene
from .animation import AHEAD, Animation, hermite
from .articulated import place_with, solver_for
from .description import Chain, Tie
from .loads import Load
from .periodic import MOST_CYCLES, Shooting, close_seam, tied_groups
from .rotations import Floats
from .signals import Signals
from .step import SHIFT, shift_of, stretched
from .stepper import NO_TIME, State, Stepper, colliders_of
from .ties import MOST_TIES


class Pose(NamedTuple):
    """The bones in the world at one time."""

    turns: Floats
    heads: Floats
    bends: Floats  # rotation vectors from the animated pose, each in its bone's own axes
    stretch: Floats  # the factor on each length
    influence: Floats
    root_turns: Floats  # as animated


class Sunk(NamedTuple):
    """The deepest that a tree has been held in a collider."""

    depth: float  # metres
    bone: int
    collider: int  # its place among the scene's anchors that have a shape
    place: int


def samples_needed(place: float, period: int | None) -> int:
    return period + 1 if period else max(math.floor(place), 0) + 1 + AHEAD


class Run:
    """Sample `n` of the animation is at `times[n]`. Add to both before reaching further.

    A `period` is a number of samples after which the animation and the motion repeat.
    """

    def __init__(
        self,
        animation: Animation,
        times: Sequence[float],
        chains: Sequence[Chain],
        scene: Scene,
        ties: Sequence[Tie] = (),
        period: int | None = None,
        backend: str = "numpy",
        loads: Sequence[Load] = (),
    ) -> None:
        if len(ties) > MOST_TIES:
            raise SceneError(
                f"{len(ties)} links pull on spring bones, and the limit is {MOST_TIES}."
            )
        self.skeleton, self.times, self.period = animation.skeleton, times, period
        self._animation = animation.repeated(period) if period else animation
        self._solve, self._stepper = solver_for(backend, self.skeleton), None
        self._loads = loads
        self._swings: list[Floats] = []
        self._work = self._repeat() if period else self._go_on()
        self._failure: SimulationError | None = None
        self.sunk: dict[int, Sunk] = {}  # by root
        self.unrepeated: list[int] = []  # roots for which no repeating motion was found
        self.unlooped: list[int] = []  # roots whose animation jumps from its end to its start
        self.follow(chains, scene, ties)

    def follow(self, chains: Sequence[Chain], scene: Scene, ties: Sequence[Tie] = ()) -> None:
        """Go on with the same things, whose tracks have grown."""
        self._things = (chains, scene, ties)
        self._shown = Signals([getattr(c, f) for f in ("influence", "reset") for c in chains])
        if self._stepper:
            self._stepper.follow(*self._things)

    def _begin(self) -> Stepper:
        pose = self._animation.at(0, np.zeros(1)).row(0)
        self._stepper = Stepper(self.skeleton, pose, *self._things, self._loads, self._solve)
        return self._stepper

    def _span(self, number: int) -> tuple[float, float]:
        start = self.times[number]
        return start, max(self.times[number + 1], start + NO_TIME / 2)

    def _thrown(self, bone: int, number: int) -> SimulationError:
        return SimulationError(
            f'Spring bone "{self.skeleton.bones[bone].name}" is thrown out of all bounds at '
            f"{self.times[number]:.3g} s. Weaken the forces and links on it."
        )

    def _advance(self, stepper: Stepper, state: State, number: int) -> Floats:
        swings = stepper.advance(state, self._animation, number, self._span(number))
        if not np.isfinite(swings[-1]).all():
            raise self._thrown(int(np.isfinite(swings[-1]).all(axis=(0, 2)).argmin()), number)
        for depth, bone, collider in stepper.sunk:
            root = int(self.skeleton.tree[bone])
            is_deepest = root not in self.sunk or depth > self.sunk[root].depth
            if is_deepest and self._influence(self.times[number + 1])[bone] > 0.0:
                self.sunk[root] = Sunk(depth, bone, collider, number + 1)
        return swings

    def _influence(self, time: float) -> Floats:
        influence, reset = self._shown.at(np.array([time])).reshape(2, -1)
        return np.minimum(np.maximum(influence, 0.0), reset <= 0.5).take(self.skeleton.chain)

    def _go_on(self) -> Iterator[None]:
        stepper, animation = self._begin(), self._animation
        state = stepper.start(animation, self._span(0), self._things[1].settle)
        while True:
            self._swings.append(self._advance(stepper, state, len(self._swings)))
            yield

    def _repeat(self) -> Iterator[None]:
        assert self.period is not None
        stepper, animation, skeleton = self._begin(), self._animation, self.skeleton
        state = stepper.start(animation, self._span(0), settles=True)
        pairs = [(t.bone_a, t.bone_b) for t in self._things[2]]
        pairs = [(a, b) for a, b in pairs if a is not None and b is not None]
        shooting, cycle = Shooting(stepper.build, tied_groups(skeleton.tree, pairs)), []
        first, last = (animation.at(n, np.zeros(1)).row(0) for n in (0, self.period))
        stride = shift_of(skeleton, stepper.build, last) - shift_of(skeleton, stepper.build, first)
        for count in range(MOST_CYCLES):
            start, cycle, self.sunk = state.copy(), [], {}
            for number in range(self.period):
                cycle.append(self._advance(stepper, state, number))
                yield
            state.history[:, 0, :, SHIFT] -= stride
            if shooting.take(start, state) and count:
                break
            shooting.improve(state)
        unclosed, jumps = shooting.unclosed(skeleton.count), animation.cuts(self.period - 1)
        self.unrepeated = np.flatnonzero(unclosed[: skeleton.trees]).tolist()
        self.unlooped = np.flatnonzero(jumps).tolist()
        close_seam(cycle, ~unclosed)
        self._swings = cycle
        yield

    def reach(self, place: float, deadline: float = math.inf) -> bool:
        """Simulate up to a place, counted in samples. False if the deadline came first."""
        while len(self._swings) <= (0 if self.period else max(place, 0.0)):
            if self._failure:
                raise self._failure
            if time.monotonic() > deadline:
                return False
            try:
                with np.errstate(all="ignore"), on_one_thread():
                    next(self._work)
            except SimulationError as failure:
                self._failure = failure
            except np.linalg.LinAlgError:
                self._failure = self._thrown(0, len(self._swings))
        return True

    def reached(self) -> int:
        """The sample up to which it has run."""
        return len(self._swings)

    def collider_name(self, sunk: Sunk) -> str:
        return colliders_of(self._things[1])[sunk.collider].name

    def radii(self) -> Floats:
        """Of the capsules, which taper once the run has begun."""
        if self._stepper is None:
            return np.array([chain.radius for chain in self._things[0]])[self.skeleton.chain]
        return self._stepper.build.radius

    def pose(self, place: float) -> Pose:
        """At a place that has been reached. Before the start it is the first pose."""
        skeleton = self.skeleton
        number, fraction = divmod(place % self.period if self.period else max(place, 0.0), 1.0)
        swings, (start, end) = self._swings[int(number)], self._span(int(number))
        swing = swings[0, 0].astype(float)
        if fraction:
            step, within = divmod(fraction * (len(swings) - 1), 1.0)
            weights = hermite(np.array([within]))[0].reshape(2, 2).T
            weights[:, 1] *= (end - start) / (len(swings) - 1)
            swing = np.tensordot(weights, swings[int(step) : int(step) + 2], 2)
        influence = self._influence(start + fraction * (end - start))
        swing *= influence[:, None]
        pose = self._animation.at(int(number), np.array([fraction])).row(0)
        offsets, factors = pose.offsets, np.ones(skeleton.count)
        if self._stepper and self._stepper.build.stretches:
            offsets, factors = stretched(skeleton, pose, swing[:, 3])
        placed = place_with(self._solve, skeleton, pose.turns, offsets, swing[:, :3])
        heads = placed.heads + offsets.take(skeleton.tree, axis=0)
        return Pose(
            placed.turns, heads, swing[:, :3], factors, influence, pose.turns[: skeleton.trees]
        )
