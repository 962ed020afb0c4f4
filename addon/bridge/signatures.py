"""Tells whether two plans have the same motion, given the same samples. Names do not count."""

from __future__ import annotations

import dataclasses
import hashlib
import marshal
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from operator import attrgetter, eq
from typing import Any

import numpy as np

from ..engine import pc

_PLAIN = {float, int, bool, str, type(None)}


@cache
def _fields_of(kind: Any) -> Callable[[Any], tuple]:
    return attrgetter(*(f.name for f in dataclasses.fields(kind) if f.init and f.name != "name"))


def _comparable(value: Any, numbers: dict[object, int]) -> object:
    if isinstance(value, pc.Track):  # its first piece shows how it was made from the samples
        return value.values[0].tobytes()
    if dataclasses.is_dataclass(value) and type(value).__hash__ and value in numbers:
        return numbers[value]
    if dataclasses.is_dataclass(value):  # a shape or a steering
        return type(value).__name__, [_comparable(v, numbers) for v in vars(value).values()]
    if isinstance(value, list | tuple):
        return [v if type(v) in _PLAIN else _comparable(v, numbers) for v in value]
    return value.tobytes() if isinstance(value, np.ndarray) else value


class Signature:
    """Items are gone through only when two are compared, and only up to the first difference.

    It holds no Blender data.
    """

    def __init__(self, outline: object, scene: pc.Scene, items: list[object]) -> None:
        self._items, self._scene = [scene, *items], scene
        self._outline = repr((outline, len(items))).encode()
        self._known: list[bytes] = []

    @cached_property
    def _numbers(self) -> dict[object, int]:
        return {item: number for number, item in enumerate(self._items[1:])}

    def _parts(self) -> Iterator[bytes]:
        yield self._outline
        numbers = self._numbers
        yield repr([(numbers[a], numbers[b]) for a, b in self._scene.excluded]).encode()
        yield from self._known
        for item in self._items[len(self._known) :]:
            fields = _fields_of(type(item))(item)
            plain = [v if type(v) in _PLAIN else _comparable(v, numbers) for v in fields]
            self._known.append(marshal.dumps(plain, 2))  # later versions tell equal objects apart
            yield self._known[-1]

    def matches(self, other: Signature) -> bool:
        return all(map(eq, self._parts(), other._parts()))

    def digest(self) -> bytes:
        return hashlib.blake2b(b"".join(self._parts())).digest()
