"""Fills a model's float tables, and turns each track into channels that drive their entries."""

from collections.abc import Sequence
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

import numpy as np

from ..kernels.primitives import Array
from ..scene.settings import settings_of
from ..scene.track import Pieces, Track, pieces_of
from .item_tables import NamedRows
from .tables import CHANNEL, CHANNEL_ROWS, PIECE, PIECE_ROWS


def columns(values: Sequence[Any]) -> Array:
    """Numbers, or tuples of one length, as the columns of a table. Most fields are all alike."""
    if values.count(values[0]) == len(values):
        return np.array(values[0], dtype=np.float64).reshape(-1, 1)
    flat = chain.from_iterable(values) if isinstance(values[0], tuple) else values
    return np.fromiter(flat, np.float64).reshape(len(values), -1).T


class Numbers:
    """Named tables that share one flat array, whose last entry takes rates that nothing reads."""

    def __init__(self, **shapes: tuple[int, Array]) -> None:
        """Each table is given by its count of rows and the island of each column."""
        self.flat = np.zeros(sum(rows * len(islands) for rows, islands in shapes.values()) + 1)
        self.tables: dict[str, Array] = {}
        self._starts: dict[str, int] = {}
        self._islands = {name: islands for name, (_, islands) in shapes.items()}
        start = 0
        for name, (rows, islands) in shapes.items():
            size = rows * len(islands)
            self.tables[name] = self.flat[start : start + size].reshape(rows, len(islands))
            self._starts[name] = start
            start += size
        self._channels: list[tuple[int, ...]] = []
        self._blocks: list[Array] = [np.zeros((PIECE_ROWS, 0))]
        self._piece_count = 0
        self.used: set[str] = set()  # the flags of `Uses` that declared settings have turned on
        self._known: dict[Track, tuple[Pieces, int]] = {}

    def pieces(self, track: Track) -> Pieces:
        if track not in self._known:
            self._known[track] = (pieces_of(track), self._piece_count)
            self._store(self._known[track][0])
        return self._known[track][0]

    def at_start(self, value: Any) -> Any:
        return self.pieces(value).at(0.0)[0] if isinstance(value, Track) else value

    def fill(self, name: str, row: int, values: Sequence[Any], *rate_rows: int) -> None:
        """Write one constant or track per column, from `row` down; and its two derivatives."""
        table = self.tables[name]
        if not values:
            return
        if Track in set(map(type, values)):
            values = list(values)
            for column, value in enumerate(values):
                if isinstance(value, Track):
                    start = self.at_start(value)
                    values[column] = tuple(start) if len(start) > 1 else float(start[0])
                    self._drive(name, (row, *rate_rows), column, value)
        block = columns(values)
        table[row : row + len(block)] = block

    def fill_settings(self, name: str, rows: NamedRows, kind: type, items: Sequence[Any]) -> None:
        """Write all that `kind` declares, with a column for each item."""
        for field, setting in settings_of(kind).items():
            if not setting.packed:
                continue
            values, unset = list(map(attrgetter(field), items)), setting.unset
            if setting.rate:  # such a setting costs nothing extra until it changes
                is_used, rates = Track in set(map(type, values)), [getattr(rows, setting.rate)]
            else:
                is_used, rates = values.count(setting.default) < len(values), []
            if is_used:
                self.used.update(setting.uses)
            if setting.default is None:
                others = map(attrgetter(unset), items) if isinstance(unset, str) else repeat(unset)
                values = [o if v is None else v for v, o in zip(values, others, strict=False)]
            self.fill(name, getattr(rows, field), values, *rates)

    def _drive(self, name: str, rows: tuple[int, ...], column: int, track: Track) -> None:
        pieces, first = self._known[track]
        count, stride = len(pieces.times) + 1, self.tables[name].shape[1]
        for part in range(len(pieces.first)):
            top = self._starts[name] + part * stride + column
            slots = [top + row * stride for row in rows] + [len(self.flat) - 1] * (3 - len(rows))
            own = first + part * count
            island = self._islands[name][column]
            self._channels.append((island, *slots, own, own + count))

    def _store(self, pieces: Pieces) -> None:
        """Append each component's pieces, between two that hold its first and last value."""
        times = pieces.times
        for part in range(len(pieces.first)):
            block = np.zeros((PIECE_ROWS, len(times) + 1))
            block[PIECE.start] = np.concatenate([times[:1], times])
            block[PIECE.end] = np.append(times, np.inf)
            block[PIECE.per_second, 1:-1] = 1.0 / np.diff(times)
            block[PIECE.polynomial :, 1:-1] = pieces.powers[:, :, part].T
            block[PIECE.polynomial, [0, -1]] = pieces.first[part], pieces.last[part]
            self._blocks.append(block)
            self._piece_count += block.shape[1]

    def go_to(self, time: float) -> None:
        """Write each track's value at one time for all islands, without a stepper."""
        values = {
            first + part * (len(pieces.times) + 1): value
            for pieces, first in self._known.values()
            for part, value in enumerate(pieces.at(time)[0].tolist())
        }
        for channel in self._channels:
            self.flat[channel[CHANNEL.slot]] = values[channel[CHANNEL.first_piece]]

    def channel_table(self) -> Array:
        table = np.array(self._channels, dtype=np.int64).reshape(-1, CHANNEL_ROWS).T
        return np.ascontiguousarray(table[:, np.argsort(table[CHANNEL.island], kind="stable")])

    def piece_table(self) -> Array:
        return np.concatenate(self._blocks, axis=1)
