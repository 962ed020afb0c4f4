"""The answers to the last questions. They are not saved, and hold none of Blender's data."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from bpy.types import Scene

from ..runtime.session import sessions
from ..views.pinned import PINNED, pinned_in

if TYPE_CHECKING:
    from ..bridge.plan import Plan
    from ..views.figures import Figure
    from .mode_shapes import ModeShapes


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[float]]


class Answer(NamedTuple):
    figures: list[Figure]
    table: Table  # for a CSV file
    summary: list[tuple[str, ...]]  # rows of cells for the panel
    notes: list[str]
    signature: bytes  # of the plan that it is true of


@dataclass
class Results:
    answers: dict[str, Answer] = field(default_factory=dict)  # of MODES, RESPONSE, FIT and SWEEP
    shown: str = ""
    shapes: ModeShapes | None = None
    playing: int | None = None  # a mode


_results: dict[int, Results] = {}
_signatures: WeakKeyDictionary[Plan, bytes] = WeakKeyDictionary()


def results_of(scene: Scene) -> Results:
    return _results.setdefault(scene.session_uid, Results())


def show(scene: Scene, topic: str) -> None:
    """One answer's figures at a time stand in the viewport; none for an empty topic."""
    results = results_of(scene)
    results.shown = topic
    pinned_in(scene).figures = results.answers[topic].figures if topic else []


def publish(scene: Scene, topic: str, answer: Answer) -> None:
    results_of(scene).answers[topic] = answer
    if answer.figures:
        show(scene, topic)


def is_outdated(scene: Scene, answer: Answer) -> bool:
    session = sessions.get(scene.session_uid)
    if session is None or session.plan is None:
        return True
    if session.plan not in _signatures:
        _signatures[session.plan] = session.plan.signature()
    return _signatures[session.plan] != answer.signature


def forget() -> None:
    _results.clear()
    PINNED.clear()
