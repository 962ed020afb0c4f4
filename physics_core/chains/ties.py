"""Links that pull on bones. They join trees, so they enter the solve by Woodbury's identity."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..laws import links
from .description import Tie
from .rotations import Floats, apply, cross_matrices, lengths_of
from .signals import Signals
from .skeleton import Placed, Skeleton

MOST_TIES = 300  # their solve is dense
_UNSET = {"rest_length": np.nan, "rebound_damping": np.nan, "min_length": -1.0, "max_length": 1e30}
_FIELDS = (
    *("stiffness", "quadratic_stiffness", "cubic_stiffness", "preload", "damping"),
    *("stop_stiffness", "stop_damping", "enabled", *_UNSET),
)
_SIDES = np.array([-1.0, 1.0])[:, None]


class Setting(NamedTuple):
    """The ties at one time."""

    numbers: Floats  # a row for each of `_FIELDS`
    anchors: Floats  # (ties, 2, 3)


class Pull(NamedTuple):
    tension: Floats
    stiffness: Floats  # of the tension against the length, within one step
    rows: Floats  # (bones, 6, ties): the rate of each length with each bone's motion


class Ties:
    def __init__(self, skeleton: Skeleton, ties: Sequence[Tie]) -> None:
        ends = [[-1 if bone is None else bone for bone in (t.bone_a, t.bone_b)] for t in ties]
        self._skeleton, self._bones = skeleton, np.array(ends)
        self._points = np.array([(tie.link.point_a, tie.link.point_b) for tie in ties])
        self._is_cord = np.array([tie.link.pull_only for tie in ties])
        self.first_lengths: Floats = np.zeros(len(ties))
        self.follow(ties)

    def follow(self, ties: Sequence[Tie]) -> None:
        """The same ties, with longer tracks."""
        given = [(field, getattr(tie.link, field)) for field in _FIELDS for tie in ties]
        self._numbers = Signals([_UNSET[f] if value is None else value for f, value in given])
        self._anchors = Signals([end.position for t in ties for end in (t.link.a, t.link.b)], 3)

    def at(self, times: Floats) -> list[Setting]:
        numbers = self._numbers.at(times).reshape(len(times), len(_FIELDS), -1)
        anchors = self._anchors.at(times).reshape(len(times), -1, 2, 3)
        return list(map(Setting, numbers, anchors))

    def _ends(self, setting: Setting, placed: Placed, roots: Floats) -> tuple[Floats, Floats]:
        """Each end from its root, and the line from end A to end B."""
        bones = self._bones
        arms = placed.heads[bones] + apply(placed.turns[bones], self._points)
        on_bones = arms + roots[self._skeleton.tree[bones]]
        ends = np.where(bones[..., None] < 0, setting.anchors, on_bones)
        return arms, ends[:, 1] - ends[:, 0]

    def lengths(self, setting: Setting, placed: Placed, roots: Floats) -> Floats:
        return lengths_of(self._ends(setting, placed, roots)[1])

    def pull(
        self, setting: Setting, placed: Placed, roots: Floats, before: Floats, step: float
    ) -> Pull:
        """`before` holds the lengths one step ago."""
        *terms, damping, stop, stop_damping, enabled, rest, rebound, least, most = setting.numbers
        arms, lines = self._ends(setting, placed, roots)
        length = lengths_of(lines)
        spring, rate = links.Spring(*terms), (length - before) / step
        stretch = length - np.where(np.isnan(rest), self.first_lengths, rest)
        damping = links.damping_at(rate, damping, np.where(np.isnan(rebound), damping, rebound))
        tension = links.spring_tension(stretch, spring) + damping * rate
        stiffness = np.maximum(links.tangent(stretch, spring), 0.0) + damping / step
        tension = np.where(self._is_cord, links.cord_tension(stretch, tension), tension)
        stiffness *= ~self._is_cord | (tension > 0.0)
        stopping = links.stop_tension(
            links.overtravel(length, least, most), rate, stop, stop_damping
        )
        stiffness += (stop + stop_damping / step) * (stopping != 0.0)

        ways = _SIDES * (lines / (length[:, None] + 1e-30))[:, None]
        moments = apply(cross_matrices(arms).reshape(-1, 2, 3, 3), ways)
        rows = np.zeros((self._skeleton.count + 1, 6, len(length)))
        for side, ends in enumerate(np.concatenate([moments, ways], axis=2).swapaxes(0, 1)):
            rows[self._bones[:, side], :, np.arange(len(length))] += ends
        is_on = enabled > 0.5
        return Pull((tension + stopping) * is_on, stiffness * is_on, rows[:-1])


def tie_weights(pull: Pull, motions: Floats) -> Floats:
    """How to mix the columns of a solve: the free motion, then that under each unit tension."""
    lengthening = np.tensordot(pull.rows, motions, ((0, 1), (0, 1))) * pull.stiffness[:, None]
    system = np.eye(len(lengthening)) - lengthening[:, 1:]
    return np.append(1.0, np.linalg.solve(system, lengthening[:, 0]))
