"""What went wrong while spring bones were sampled and run."""

from __future__ import annotations

from collections.abc import Iterator

from ..engine import chains
from ..problems import Problem
from .layout import Layout
from .poses import Poses


def faults(layout: Layout, poses: Poses, run: chains.Run | None) -> Iterator[Problem]:
    def note(number: int, cause: str, fix: str) -> Problem:
        spring = layout.springs[number]
        name = f'Spring bone "{spring.name}" of "{layout.armatures[spring.uid].name}"'
        return Problem(spring.uid, f"{name} {cause}. {fix}.", blocking=False)

    for number, frame in poses.vanished.items():
        if layout.springs[number].parent not in poses.vanished:
            cause = f"has zero length at frame {frame:g}, and cannot swing there"
            yield note(number, cause, "Give it a length and a scale above zero")
    if run is None:
        return
    for number in run.unlooped:
        fix = "End the animation on the frame before it repeats, or turn off Loop"
        yield note(number, "jumps from the last frame to the first, so its loop pops", fix)
    for number in run.unrepeated:
        fix = "Raise its Damping Ratio, or change its Frequency"
        yield note(number, "settles into no repeating motion, so its loop pops", fix)
    by_armature: dict[int, list[chains.Sunk]] = {}
    for root, sunk in run.sunk.items():
        by_armature.setdefault(layout.springs[root].uid, []).append(sunk)
    for trees in by_armature.values():
        deepest = max(trees)
        cause = (
            f'finds no way out of "{run.collider_name(deepest)}", and sinks '
            f"{1000 * deepest.depth:.3g} mm into it at frame {poses.grid.frame(deepest.place):g}"
        )
        if len(trees) > 1:
            cause += f", the deepest of {len(trees)} chains"
        fix = (
            "Leave more room there, lower the chain's Radius, or put the collider in another group"
        )
        yield note(deepest.bone, cause, fix)
