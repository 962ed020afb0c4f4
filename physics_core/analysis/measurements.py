"""Tables of measurements, as spreadsheets, video trackers and phone apps save them."""

import csv
import math
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..kernels.primitives import Array
from . import headings
from .headings import Quantity, read_heading, size_of
from .numerals import Readings, readings_of

MOST_BYTES = 20_000_000
MOST_LINES = 100_000
_TITLE_LINES = 200
_LONGEST_HEADING = 200
_SEPARATORS = "\t;,| "


class TableError(ValueError):
    """A file that cannot be read in exactly one way. The message names the line and the cause."""


class _NoHeading(TableError):
    pass


class _Row(NamedTuple):
    line: int
    cells: list[str]


class _Column(NamedTuple):
    quantity: Quantity
    number: int
    unit: str


def _lines_of(path: Path) -> list[str]:
    try:
        if not path.is_file():
            raise TableError("There is no such file. Choose another.")
        if (size := path.stat().st_size) > MOST_BYTES:
            raise TableError(
                f"It has {size / 1e6:,.1f} MB, and the limit is {MOST_BYTES / 1e6:g} MB. "
                "Save fewer rows or columns."
            )
        lines = path.read_text(encoding="utf-8-sig", errors="replace").rstrip().split("\n")
    except OSError as error:
        raise TableError(f"It could not be read: {error.strerror}. Choose another.") from error
    if len(lines) > MOST_LINES:
        raise TableError(
            f"It has {len(lines):,} lines, and the limit is {MOST_LINES:,}. Save fewer rows."
        )
    return lines


def _rows(lines: Sequence[str], separator: str, first: int = 0) -> Iterator[_Row]:
    """The rows that hold anything, from the line after `first` on."""
    ended = (line + "\n" for line in lines[first:])
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    line = first + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield _Row(line, [cell.strip() for cell in cells])
            line = first + reader.line_num + 1
    except csv.Error as error:
        raise TableError(
            f"Line {line} is not a row of a table ({error}). Save the file as CSV in UTF-8."
        ) from error


def _columns_of(row: _Row, quantity: Quantity) -> list[_Column]:
    """Where several fit, one with a foreign unit is something else, as T (°C) beside t (s)."""
    found = [
        _Column(quantity, number, heading.unit)
        for number, cell in enumerate(row.cells)
        if len(cell) <= _LONGEST_HEADING and (heading := read_heading(cell, quantity))
    ]
    return [column for column in found if size_of(column.unit, quantity)] or found


def _has_numbers(row: _Row) -> bool:
    values = (value for cell in row.cells for value in readings_of(cell) if value is not None)
    return not all(map(math.isnan, values))


def _is_comment(row: _Row) -> bool:
    """A spreadsheet's error, such as #REF!, has numbers beside it."""
    return row.cells[0].startswith("#") and not _has_numbers(row)


def _find_heading(lines: list[str], key: Quantity, others: Sequence[Quantity]) -> tuple[_Row, str]:
    """The heading and its separator. A title may read like one, but has no numbers under it."""
    found = None
    for number in range(min(len(lines), _TITLE_LINES)):
        rows = [(r, s) for s in _SEPARATORS for r in _rows(lines[number : number + 1], s)]
        for row, separator in rows:
            if _columns_of(row, key) and any(_columns_of(row, other) for other in others):
                found = _Row(number + 1, row.cells), separator
                break
        else:
            if found and any(s == found[1] and _has_numbers(row) for row, s in rows):
                break
    if found is None:
        wanted = " or ".join(other.label for other in others)
        raise _NoHeading(
            f'Line 1 reads "{_quoted(lines[0])}", and neither it nor a line below is a heading '
            f"with {key.label} and {wanted}. Name the columns so, and save it as CSV in UTF-8."
        )
    return found


def _quoted(text: str) -> str:
    return "".join(filter(str.isprintable, text[:40].replace("\t", " ")))


def _choose_columns(heading: _Row, quantities: Sequence[Quantity]) -> list[_Column]:
    chosen = []
    for quantity in quantities:
        found = _columns_of(heading, quantity)
        if len(found) > 1:
            first, second = (heading.cells[column.number] for column in found[:2])
            raise TableError(
                f'Line {heading.line} has two columns for {quantity.label}, "{first}" and '
                f'"{second}". Delete or rename one.'
            )
        chosen += found
    return chosen


def _cell(row: _Row, column: _Column) -> str:
    return row.cells[column.number] if column.number < len(row.cells) else ""


def _size(column: _Column, line: int) -> float:
    size = size_of(column.unit, column.quantity)
    if size is None:
        known = {size: name for name, size in reversed(column.quantity.units.items())}
        raise TableError(
            f'Line {line} gives {column.quantity.label} in "{_quoted(column.unit)}", which is not '
            f"a known unit. Use one of {', '.join(islice(reversed(known.values()), 8))}."
        )
    return size


def _check_widths(heading: _Row, rows: list[_Row]) -> None:
    width = len(heading.cells)
    for row in rows:
        if len(row.cells) > width and any(row.cells[width:]):
            raise TableError(
                f"Line {row.line} has {len(row.cells)} cells under {width} headings. Name every "
                "column, and separate them by semicolons if numbers have decimal commas."
            )
        if any("\n" in cell for cell in row.cells) and row is rows[-1]:
            raise TableError(f"Line {row.line} opens a quotation mark that never closes. Mend it.")


def _values(rows: list[_Row], column: _Column, cells: list[Readings], marks: set[str]) -> Array:
    """A cell such as 1,234 is read by the decimal mark of its column, or else of the file."""
    marks = {cell.mark() for cell in cells} - {""} or marks
    values = []
    for row, (point, comma) in zip(rows, cells, strict=True):
        if point is None and comma is None:
            raise TableError(
                f'Line {row.line} has "{_quoted(_cell(row, column))}" for {column.quantity.label}, '
                "which is not a number. Correct it, or delete the row."
            )
        if point is None or comma is None or point == comma or math.isnan(point):
            values.append(comma if point is None else point)
        elif len(marks) == 1:
            values.append(point if "." in marks else comma)
        else:
            raise TableError(
                f'Line {row.line} has "{_cell(row, column)}", which may mean {point:g} or '
                f"{comma:g}. Save it without thousands separators, and with four decimals."
            )
    return np.array(values, dtype=np.float64)


def _read(path: Path, key: Quantity, others: Sequence[Quantity]) -> tuple[Array, dict[str, Array]]:
    """The lines that hold a measurement, and each column by its label, in SI units."""
    lines = _lines_of(path)
    heading, separator = _find_heading(lines, key, others)
    columns = _choose_columns(heading, [key, *others])
    rows = [
        row
        for row in _rows(lines, separator, heading.line)
        if row.cells != heading.cells and not _is_comment(row)
    ]
    unit_line = heading.line
    if rows and not _has_numbers(rows[0]) and size_of(_cell(rows[0], columns[0]) or "?", key):
        units = rows.pop(0)
        columns = [column._replace(unit=_cell(units, column) or column.unit) for column in columns]
        unit_line = units.line
    sizes = [_size(column, unit_line) for column in columns]
    _check_widths(heading, rows)
    cells = [[readings_of(_cell(row, column)) for row in rows] for column in columns]
    marks = {cell.mark() for column in cells for cell in column} - {""}
    if not marks and separator != ";":  # only there is a point likely to group thousands
        has_commas = any("," in _cell(row, column) for column in columns for row in rows)
        marks = set() if has_commas else {"."}
    table = np.array(
        [_values(rows, c, own, marks) * s for c, own, s in zip(columns, cells, sizes, strict=True)]
    )
    measured = np.isfinite(table[1:]).any(axis=0)
    numbers, table = np.array([row.line for row in rows])[measured], table[:, measured]
    for line in numbers[np.isnan(table[0])][:1]:
        raise TableError(f"Line {line} has no {key.label}. Fill it in, or delete the row.")
    if len(set(table[0].tolist())) < 2:
        raise TableError(f"Line {heading.line} has fewer than two measurements under it. Add more.")
    return numbers, {c.quantity.label: row for c, row in zip(columns, table, strict=True)}


def _in_order(lines: Array, table: Array, label: str) -> Array:
    """Sorted by the first column. A row that is simply repeated counts once."""
    order = np.argsort(table[:, 0], kind="stable")
    lines, table = lines[order], table[order]
    repeats = np.diff(table[:, 0]) == 0
    differs = ((table[1:] != table[:-1]) & ~(np.isnan(table[1:]) & np.isnan(table[:-1]))).any(
        axis=1
    )
    for row in np.flatnonzero(repeats & differs)[:1]:
        raise TableError(
            f"Line {lines[row + 1]} has the same {label} as line {lines[row]}, with other values. "
            f"Delete one, or save the {label} with more digits."
        )
    return table[np.append(True, ~repeats)]


def read_motion(path: Path, axis: int | None = None) -> tuple[Array, Array]:
    """Rising times, and positions (times, 3) that are NaN where nothing was measured.

    `axis` is that of a column which is called only "position", "height" or the like.
    """
    try:
        lines, found = _read(path, headings.TIME, headings.AXES)
    except _NoHeading:
        lines, found = _read(path, headings.TIME, [*headings.AXES, headings.DISTANCE])
        if axis is None:
            raise TableError(
                f"Line {lines[0]} has a position, but its heading names no axis. Call the column "
                "x, y or z, or choose an Axis."
            ) from None
        found["xyz"[axis]] = found["position"]
    times = found["time"]
    steps = np.diff(times) * (1 if np.median(np.diff(times)) >= 0 else -1)
    for row in np.flatnonzero(steps < 0)[:1]:
        raise TableError(
            f"Line {lines[row + 1]} goes from {times[row]:g} s to {times[row + 1]:g} s, against "
            "the order of the others. Sort the rows by time, and keep one run in a file."
        )
    unmeasured = np.full(len(times), np.nan)
    table = np.column_stack([times, *(found.get(name, unmeasured) for name in "xyz")])
    table = _in_order(lines, table, "time")
    return table[:, 0], table[:, 1:]


def read_law(path: Path, of_speed: bool, turning: bool) -> Array:
    """Points (n, 2) of a link's force against its stretch or speed; `turning`, of its torque."""
    across = ((headings.STRETCH, headings.SPEED), (headings.TWIST, headings.SPIN))[turning][
        of_speed
    ]
    up = headings.TORQUE if turning else headings.FORCE
    lines, found = _read(path, across, [up])
    return _in_order(lines, np.column_stack([found[across.label], found[up.label]]), across.label)
