"""The motion as a CSV file."""

import csv
import math
import re
import time
from collections.abc import Generator, Iterator
from typing import TextIO

import numpy as np
from bpy.types import Scene

from ..bridge.adapter import Body
from ..bridge.timeline import remapping
from ..problems import Refusal
from ..properties.loads import LOADS, loads_of, turns, unit_of
from ..runtime.history import Recorder, Sample, plan_ahead
from ..runtime.session import session_of
from .files import whole_file

MOST_NUMBERS = 200_000_000
_SLICE = 0.05  # seconds between reports of progress
_OF_LINK = (("Length", "m"), ("Stretch", "m"), ("Tension", "N"))
_OF_TWIST = (("Angle", "rad"), ("Twist", "rad"), ("Torque", "N·m"))
_OF_BODY = (
    *((axis, "m") for axis in "XYZ"),
    *((f"Velocity {axis}", "m/s") for axis in "XYZ"),
    ("Speed", "m/s"),
)
_ENERGIES = ("Kinetic energy (J)", "Potential energy (J)", "Total energy (J)")
_FORMULA_AFTER_BREAK = re.compile(r'(?<=[;\t\r\n])(?=[ "]*[=+\-@])')
_FORMULA_AFTER_COMMA = re.compile(r'(?<=,)(?=[ "]*[=+\-@])')


def _headings(obj: Body, quantities: tuple) -> list[str]:
    """No cell starts with a name, even in a spreadsheet that splits at semicolons or tabs."""
    name = _FORMULA_AFTER_BREAK.sub("'", obj.name)
    return [f"{quantity} of {name} ({unit})" for quantity, unit in quantities]


def _names_of(obj: Body, subject: str) -> list[str]:
    return [name for name in loads_of(obj) if LOADS[name].subject == subject]


def _quantities(obj: Body, name: str) -> tuple:
    axes = (" X", " Y", " Z") if LOADS[name].is_vector else ("",)
    return tuple((LOADS[name].label + axis, unit_of(name, turns(obj))) for axis in axes)


def _numbers(sample: Sample, loads: list[tuple[int, str]]) -> list[float]:
    links = np.column_stack([sample.length, sample.stretch, sample.tension])
    speed = np.linalg.norm(sample.velocity, axis=1)
    bodies = np.column_stack([sample.position, sample.velocity, speed])
    parts = [links.ravel(), bodies.ravel(), sample.energy, sample.energy.sum()]
    return np.hstack(parts + [getattr(sample, name)[column] for column, name in loads]).tolist()


class Export:
    def __init__(
        self, scene: Scene, filepath: str, step: float, selected: bool, semicolons: bool
    ) -> None:
        self._scene, self._session, self._filepath = scene, session_of(scene), filepath
        self._separator, self._decimal_mark = (";", ",") if semicolons else (",", ".")
        self._session.mark_for_check()
        self._session.refresh(scene)
        self._session.refusal = None
        for problem in self._session.problems(until=-math.inf):
            if problem.blocking:
                raise Refusal(f"Nothing was exported. {problem.message}")
        plan = self._session.plan
        objects = [*plan.links, *plan.figures, *plan.joints, *plan.ropes] if plan else []
        self._chosen = {obj.session_uid for obj in objects if not selected or obj.select_get()}
        if plan is None or not self._chosen:
            where = "among the selected objects" if selected else f'in scene "{scene.name}"'
            raise Refusal(f"There is no link or dynamic body {where}. Add or select one.")
        first = max(scene.frame_start, math.ceil(plan.timeline.origin / remapping(scene)))
        count = math.floor((scene.frame_end - first) / step + 1e-3) + 1
        if count < 1:
            raise Refusal(f'Scene "{scene.name}" ends before its simulation starts. Extend it.')
        self._header = ["Frame", "Time (s)"]
        for obj, link in plan.links.items():
            if obj.session_uid in self._chosen:
                self._header += _headings(obj, _OF_TWIST if link.twist else _OF_LINK)
        for obj in plan.figures:
            if obj.session_uid in self._chosen:
                self._header += _headings(obj, _OF_BODY)
        self._header += _ENERGIES
        self._loads: list[tuple[int, str]] = []
        for subject, part in (("body", plan.figures), ("joint", plan.joints), ("rope", plan.ropes)):
            for column, obj in enumerate(o for o in part if o.session_uid in self._chosen):
                for name in _names_of(obj, subject):
                    self._loads.append((column, name))
                    self._header += _headings(obj, _quantities(obj, name))
        if semicolons:  # a spreadsheet that expects commas would split a name at them
            self._header = [_FORMULA_AFTER_COMMA.sub("'", cell) for cell in self._header]
        if count * len(self._header) > MOST_NUMBERS:
            raise Refusal(
                f"{count:,} rows × {len(self._header):,} columns is past the limit of "
                f"{MOST_NUMBERS:,} numbers. Export fewer frames or objects, or use a larger step."
            )
        self.frames = first + step * np.arange(count)

    def work(self) -> Generator[float, None, None]:
        """Write the file, giving the share done now and then."""
        # Excel needs the byte order mark to read names and units as UTF-8.
        with whole_file(self._filepath, "utf-8-sig") as file:
            yield from self._write(file)

    def _write(self, file: TextIO) -> Iterator[float]:
        session, rate = self._session, remapping(self._scene)
        last = self.frames[-1] * rate
        while not plan_ahead(session, self._scene, last, time.monotonic() + _SLICE):
            yield 0.0
        assert session.plan is not None and session.cache is not None
        plan, cache = session.plan, session.cache
        recorder = Recorder(plan, cache, self._chosen)
        csv.writer(file, delimiter=self._separator, quoting=csv.QUOTE_ALL).writerow(self._header)
        deadline = time.monotonic() + _SLICE
        for row, frame in enumerate(self.frames.tolist()):
            keyed, sample = max(frame * rate, recorder.timeline.origin), None
            while sample is None:
                sample = recorder.sample(plan, cache, keyed, deadline)
                if time.monotonic() > deadline:
                    yield row / len(self.frames)
                    deadline = time.monotonic() + _SLICE
            if recorder.failure:
                raise Refusal(f"Nothing was exported. {recorder.failure}")
            numbers = (frame, recorder.timeline.elapsed(keyed), *_numbers(sample, self._loads))
            line = self._separator.join(f"{number + 0.0:.12g}" for number in numbers)
            file.write(line.replace(".", self._decimal_mark) + "\r\n")
