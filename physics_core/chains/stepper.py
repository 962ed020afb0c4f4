"""Steps all trees from one sample of their animation to the next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..errors import SimulationError
from ..forces.fields import FieldSet
from ..laws.forces import drag
from ..scene.description import Anchor
from ..scene.fields import Field
from ..scene.scene import Scene, items_of
from .animation import Animation, Local
from .articulated import Solve
from .collision import Colliders, Contacts, Poses, Sinking
from .description import Chain, Tie
from .loads import Burden, Load
from .rotations import Flags, Floats, Indices, lengths_of
from .signals import Signals
from .skeleton import Build, Skeleton
from .step import (
    BEND,
    CENTRE,
    GIVE,
    MASSES,
    ROD,
    SHIFT,
    SWING,
    WIDTH,
    Rule,
    Step,
    masses_of,
    shift_of,
    stretched,
)
from .ties import Ties
from .tuning import Tuning, matched, unit_springs
from .wedges import CollidingStep, segments_of

NO_TIME = 1e-6  # seconds: in a shorter interval time stands still, and chains are carried along
_MOST_STEPS = 2000  # in an interval
_LEAST_RATE = 48.0  # steps a second
_PHASE_PER_STEP = 0.3  # radians of the typed frequency
_MOST_FOR_CONTACT = 24  # steps in an interval
_RETURNING = 1.0  # rad/s, at which a bone that was pushed past its limit comes back to it
_RESIZED = 1.2  # a tree that is scaled by this much is measured again
_SAME_SIZE = 1e-5  # a smaller change of scale is the rounding of the samples
_NUDGE = 1e-4  # of an interval, over which the animation's velocity is taken
_SETTLING = (0.02,) * 10 + (0.1,) * 30  # seconds


@dataclass
class State:
    history: Floats  # (now and one step ago, values and rates, bones, WIDTH)
    step: float  # the last one
    jolted: Indices  # for each tree, the steps for which its history is of no use to BDF2
    pushed: Flags  # the bones that a collider or a limit held in the last step
    turns: Floats
    tie_lengths: Floats

    def copy(self) -> "State":
        return State(*(np.copy(value)[()] for value in vars(self).values()))  # pyright: ignore


class _Scheme(NamedTuple):
    key: object
    rule: Rule
    memory: Floats  # the weight of the last step's change in the next one's history


class Stepper:
    def __init__(
        self,
        skeleton: Skeleton,
        pose: Local,
        chains: Sequence[Chain],
        scene: Scene,
        ties: Sequence[Tie],
        loads: Sequence[Load],
        solve: Solve,
    ) -> None:
        """The springs are tuned in `pose`."""
        self._skeleton, self._loads, self._solve = skeleton, loads, solve
        anchors = colliders_of(scene)
        collides = anchors and any(chain.collision_groups for chain in chains)
        self._colliders = Colliders(skeleton, chains, anchors) if collides else None
        self._ties = Ties(skeleton, ties) if ties else None
        self.sunk: list[Sinking] = []  # in the last interval
        self.follow(chains, scene, ties)
        self._first_turns = pose.turns
        self._size_to(pose)

    def _size_to(self, pose: Local) -> None:
        skeleton, pose = self._skeleton, pose._replace(turns=self._first_turns)
        self.build = Build(skeleton, self._chains, pose.offsets, pose.lengths)
        self._springs = unit_springs(skeleton, self.build, pose)[:, None]
        self._size, self._sizes = np.bincount(skeleton.tree, pose.lengths), np.ones(skeleton.trees)
        self._scaled_springs = self._springs
        self._scheme: _Scheme | None = None

    def follow(self, chains: Sequence[Chain], scene: Scene, ties: Sequence[Tie]) -> None:
        """The same things, with longer tracks."""
        self._chains = chains
        keyed = [getattr(c, f) for f in ("frequency", "damping_ratio", "gravity") for c in chains]
        self._settings, self._resets = Signals(keyed), Signals([c.reset for c in chains])
        self._weather, self._air = Signals([scene.gravity, scene.wind], 3), None
        if scene.wind != (0.0, 0.0, 0.0):
            self._air = Signals([scene.air_density])
        fields = _fields_of(scene)
        self._fields = FieldSet(fields) if fields else None
        if self._colliders:
            self._colliders.follow(colliders_of(scene))
        if self._ties:
            self._ties.follow(ties)

    def start(self, animation: Animation, times: tuple[float, float], settles: bool) -> State:
        """On the animation and moving with it, or where it comes to rest in the first pose."""
        skeleton, count = self._skeleton, self._skeleton.count
        jolted, pushed = np.zeros(skeleton.trees, dtype=np.int64), np.zeros(count, dtype=bool)
        state = State(np.zeros((2, 2, count, WIDTH)), 1.0, jolted, pushed, np.zeros(0), np.zeros(0))
        self._restart(state, animation, 0, times, ~pushed)
        if self._ties:
            self._ties.first_lengths = state.tie_lengths
        if settles:
            for step in _SETTLING:
                state.history[:, 1], state.jolted[:] = 0.0, 1
                self._steps(state, animation.at(0, np.zeros(2)), np.full(2, times[0]), step, True)
            state.history[:, 1] = 0.0
            self._restart(state, animation, 0, times, ~np.zeros(count, dtype=bool))
        return state

    def _restart(
        self,
        state: State,
        animation: Animation,
        number: int,
        times: tuple[float, float],
        chosen: Flags,
    ) -> None:
        """Keep the bends and their rates, and forget how the chosen bones came to be here."""
        skeleton, build, now = self._skeleton, self.build, state.history[0]
        poses, instant = (
            animation.at(number, np.array([0.0, _NUDGE])),
            _NUDGE * (times[1] - times[0]),
        )
        both = np.array([now[0], now[0] + instant * now[1]])
        for row in (1, 0):
            pose, values = poses.row(row), both[row]
            offsets, factors = stretched(skeleton, pose, build.strain * values[:, GIVE])
            placed = skeleton.place(pose.turns, offsets, values[:, BEND])
            values[:, MASSES] = masses_of(placed, pose.lengths * factors)
            values[:, SHIFT] = shift_of(skeleton, build, pose)
            state.turns = placed.turns
            if self._ties and not row:
                setting = self._ties.at(np.array(times[:1]))[0]
                state.tie_lengths = self._ties.lengths(setting, placed, pose.offsets)
        now[0, chosen], now[1, chosen] = both[0, chosen], (both[1] - both[0])[chosen] / instant
        state.jolted[skeleton.tree[chosen]] = 1

    def _tail_moves(self, state: State, poses: Local, time: float) -> Floats:
        """How far the tails would go between the first pose and the last, if they coasted."""
        rates, tree = state.history[0, 1], self._skeleton.tree
        own = time * (rates[:, CENTRE] + 0.5 * rates[:, ROD])
        return (own + (poses.offsets[-1] - poses.offsets[0]).take(tree, axis=0))[:, None]

    def _count(
        self, state: State, animation: Animation, number: int, ends: Floats, is_cut: Flags
    ) -> int:
        """The steps of an interval."""
        duration = ends[1] - ends[0]
        quickest = self._settings.at(ends).reshape(2, 3, -1)[:, 0].max()
        count = duration * max(_LEAST_RATE, 2 * math.pi * quickest / _PHASE_PER_STEP)
        if count > _MOST_STEPS:
            raise SimulationError(
                f"{self._chains[0]} would take {count:,.0f} steps in one frame, and the limit is "
                f"{_MOST_STEPS:,}. Lower the time scale or the frequency."
            )
        if self._colliders:
            poses, places = animation.at(number, np.array([0.0, 1.0])), self._colliders.at(ends)
            bones = segments_of(self._skeleton, state.history[0, 0], poses.offsets[0])
            moves = np.hstack([self._tail_moves(state, poses, duration), animation.moves(number)])
            approach = self._colliders.approach(bones, moves, places.row(0), places.row(1))
            approach[is_cut] = 0.0
            needed = self._colliders.steps_needed(self.build, bones, approach, places.row(0))
            count = max(count, min(needed, _MOST_FOR_CONTACT))
        return max(math.ceil(count - 1e-6), 1)

    def advance(
        self, state: State, animation: Animation, number: int, times: tuple[float, float]
    ) -> Floats:
        """Gives bends and strains, and their rates, at each step (steps + 1, 2, bones, 4)."""
        skeleton, ends = self._skeleton, np.array(times)
        is_cut, now, self.sunk = animation.cuts(number), state.history[0], []
        is_reset = self._resets.at(ends[:1]).take(skeleton.chain) > 0.5
        is_reset |= animation.vanished(number)
        is_new = (state.jolted < 0).take(skeleton.tree) | is_reset
        if is_new.any():
            now[:, is_reset, SWING] = 0.0
            self._restart(state, animation, number, times, is_new)
        has_cut = is_cut.any()
        if (has_cut and is_cut.all()) or times[1] - times[0] < NO_TIME:
            state.jolted[:] = -1
            return self._as_strains(np.array([[now[0, :, SWING], 0.0 * now[1, :, SWING]]] * 2))
        count = self._count(state, animation, number, ends, is_cut)
        fractions = np.arange(count + 1) / count
        poses, frozen = animation.at(number, fractions), is_cut[skeleton.tree]
        swings = now[:, :, SWING].copy()
        if has_cut:  # it stands where it is, so that it pulls on no tie and meets nothing new
            for part in (poses.turns, poses.offsets, poses.lengths):
                part[:, frozen] = part[0, frozen]
        step = (times[1] - times[0]) / count
        found = self._steps(state, poses, times[0] + step * np.arange(count + 1), step)
        if has_cut:
            state.history[0][:, frozen, SWING] = swings[:, frozen]
            found[:, 0, frozen], found[:, 1, frozen] = swings[0, frozen], 0.0
            state.jolted[is_cut] = -1
            self.sunk = [sinking for sinking in self.sunk if not frozen[sinking.bone]]
        return self._as_strains(found)

    def _as_strains(self, swings: Floats) -> Floats:
        """Those mean the same after a tree is measured again."""
        if self.build.stretches:
            swings[..., -1] *= self.build.strain
        return swings

    def _rule(self, state: State, settings: Floats, step: float, tuned_to: float) -> _Scheme:
        """BDF2 for a changing step, or backward Euler for a tree that has no use for its past."""
        skeleton, ratio = self._skeleton, min(step / state.step, 3.0)
        key = (settings[:2].tobytes(), step, tuned_to, ratio, state.jolted.tobytes())
        if self._scheme is None or self._scheme.key != key:
            second = ((state.jolted <= 0) & (ratio < 3.0))[skeleton.tree, None]
            gamma = step - second * (step * ratio / (1 + 2 * ratio))
            parts = matched(settings[0], settings[1], tuned_to)
            tuning = Tuning(*(part[skeleton.chain, None] for part in parts))
            rule = Rule(skeleton, self.build, self._solve, tuning, self._scaled_springs, gamma)
            self._scheme = _Scheme(key, rule, second * (ratio * ratio / (1 + 2 * ratio)))
        return self._scheme

    def _fit_size(self, pose: Local) -> None:
        """Inertia goes with the square of a character's size, and so must its springs."""
        tree = self._skeleton.tree
        sizes = np.bincount(tree, pose.lengths) / self._size
        if np.abs(sizes - self._sizes).max() < _SAME_SIZE:
            return
        if not 1 / _RESIZED < sizes.min() <= sizes.max() < _RESIZED:
            return self._size_to(pose)
        self._sizes, self._scheme = sizes, None
        self._scaled_springs = self._springs * (sizes * sizes)[tree, None]

    def _pushes(self, state: State, pose: Local, time: float, wind: Floats, step: float) -> Floats:
        """The acceleration of each bone by the wind and by force fields."""
        build, (values, rates) = self.build, state.history[0]
        pushes = np.zeros((self._skeleton.count, 3))
        if self._air:
            density = self._air.at(np.array([time])).item()
            pushes += np.transpose(drag((0.0, 0.0, 0.0), tuple(wind), density * build.drag))
        if self._fields:
            centres = values[:, CENTRE] + pose.offsets[self._skeleton.tree]
            velocities = np.array([rates[:, CENTRE] + rates[:, SHIFT], 0.0 * centres])
            moving, still = self._fields.force(time, np.array([centres, centres]), velocities)
            braking = (moving - still) * build.field_gain
            rate = lengths_of(braking) / (lengths_of(velocities[0]) + 1e-12)
            pushes += still * build.field_gain + braking / (1.0 + 2.0 * step * rate[:, None])
        return pushes

    def _steps(
        self, state: State, poses: Local, times: Floats, step: float, settling: bool = False
    ) -> Floats:
        skeleton, tree = self._skeleton, self._skeleton.tree
        step = round(step, 12)  # the same in every interval, whatever the rounding of the times
        settings = self._settings.at(times).reshape(len(times), 3, -1)
        settings[:, 1] *= not settling  # backward Euler damps it
        weather, places = self._weather.at(times), self._colliders and self._colliders.at(times)
        gravity = (settings[:, 2, :, None] * weather[:, :1]).take(skeleton.chain, axis=1)
        tied = self._ties.at(times) if self._ties else []
        self._fit_size(poses.row(-1))
        found = np.empty((len(times), 2, skeleton.count, 4), dtype=np.float32)
        found[0] = state.history[0][:, :, SWING]
        for row in range(1, len(times)):
            pose, (now, before), field = poses.row(row), state.history, gravity[row]
            if self._air or self._fields:
                field = field + self._pushes(state, pose, times[row], weather[row, 1], step)
            _, rule, memory = self._rule(state, settings[row], step, 1e-6 if settling else step)
            history = now + memory * (now - before)
            taken = Step(rule, pose, history, field, state.turns)
            if self._ties:
                taken.tied = (self._ties, tied[row], state.tie_lengths, step)
            if self._loads:
                taken.burden = Burden.of(self._loads, times[row], weather[row, 0] - field)
            if places:
                pair = Local(*(part[row - 1 : row + 1] for part in poses))
                ends = places.row(row - 1), places.row(row)
                history[0] += self._collide(state, taken, pair, ends, step)
            else:
                taken.solve(None, state.pushed)
            if self._ties:
                state.tie_lengths = self._ties.lengths(tied[row], taken.place(), pose.offsets)
            before[:], now[0] = now, taken.values
            now[1] = (taken.values - history[0]) / rule.gamma
            state.jolted = np.maximum(state.jolted - 1, 0)
            state.jolted[tree[taken.pushed & ~state.pushed]] = 2
            state.step, state.pushed, state.turns = step, taken.pushed, taken.placed.turns
            found[row] = now[:, :, SWING]
        return found

    def _collide(
        self, state: State, taken: Step, poses: Local, places: tuple[Poses, Poses], step: float
    ) -> Floats | float:
        """Gives the part of the step's values that is no motion."""
        assert self._colliders is not None
        skeleton, (values, rates) = self._skeleton, state.history[0]
        bones = segments_of(skeleton, values, poses.offsets[0])
        moves, roots = self._tail_moves(state, poses, step), poses.offsets[1]
        contacts = Contacts(self._colliders, self.build, bones, moves, roots, places, step)
        colliding = CollidingStep(skeleton, self.build, taken, contacts)
        bends = values[:, BEND]
        taken.limit = np.maximum(taken.limit, lengths_of(bends) - _RETURNING * step)
        self.sunk += colliding.take(state.pushed, bends, bends + step * rates[:, BEND]).sunk
        state.jolted[colliding.jolted] = 2
        return colliding.shift


def surroundings(scene: Scene, colliders: Sequence[Anchor]) -> Scene:
    """What acts on chains in a scene, and more colliders."""
    found = replace(scene)
    for item in (*_fields_of(scene), *colliders_of(scene), *colliders):
        found.add(item)
    return found


def _fields_of(scene: Scene) -> list[Field]:
    return [item for item in items_of(scene) if isinstance(item, Field)]


def colliders_of(scene: Scene) -> list[Anchor]:
    return [item for item in items_of(scene) if isinstance(item, Anchor) and item.shape is not None]
