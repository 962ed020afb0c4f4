"""The graph of bodies and the ties between them."""

from collections.abc import Sequence
from typing import TypeVar

from ..scene.couplings import Coupling
from ..scene.description import Body, Item
from ..scene.joints import Joint
from ..scene.scene import Constraint, parts_of

Tie = TypeVar("Tie", bound=Item)


def _on_bodies(ties: Sequence[Tie]) -> dict[Item, list[Tie]]:
    found: dict[Item, list[Tie]] = {}
    for tie in ties:
        for part in parts_of(tie):
            if isinstance(part, Body):
                found.setdefault(part, []).append(tie)
    return found


def mechanisms(ties: Sequence[Tie]) -> list[list[Tie]]:
    """The ties that hang together, breadth first from a far end, for a narrow band."""
    on_body = _on_bodies(ties)

    def spread(start: Tie) -> list[Tie]:
        found, seen, visited = [start], {start}, set()
        for tie in found:
            for part in parts_of(tie):
                if part not in visited:
                    visited.add(part)
                    found += (near := [t for t in on_body.get(part, ()) if t not in seen])
                    seen.update(near)
        return found

    groups, placed = [], set()
    for tie in ties:
        if tie not in placed:
            groups.append(spread(spread(tie)[-1]))
            placed.update(groups[-1])
    return groups


def in_loops(ties: Sequence[Constraint]) -> set[Constraint]:
    """The joints and ropes that are left when every free branch has been cut off.

    Only these can say what others have said already.
    """
    left: set[Constraint] = {tie for tie in ties if not isinstance(tie, Coupling)}
    on_body = {body: set(own) for body, own in _on_bodies(list(left)).items()}
    tips = list(on_body)
    for body in tips:
        assert isinstance(body, Body)
        if len(on_body[body]) == 1 and not (body.release_time or any(body.locked_shifts)):
            (tie,) = on_body[body]
            if isinstance(tie, Joint):
                left.remove(tie)
                for part in tie.parts:
                    if part in on_body:
                        on_body[part].remove(tie)
                        tips.append(part)
    return left
