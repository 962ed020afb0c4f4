"""What the overlay's colours and arrows stand for."""

import numpy as np

from ..bridge.values import Array
from .canvas import BACKDROP, FAINT_TEXT, Box, Canvas, Colour, faded, segments_of
from .ticks import format_number

ARROW_LENGTH = 48  # points
_PUSH, _SLACK, _PULL = (0.15, 0.5, 1.0, 1.0), (0.85, 0.85, 0.85, 1.0), (1.0, 0.2, 0.12, 1.0)
_WIDTH, _RAMP_HEIGHT, _ARROW_HEIGHT = 190, 30, 18


def tension_colours(shares: Array) -> Array:
    """Blue at −1, which pushes, through grey to red at 1."""
    shares = np.nan_to_num(shares).clip(-1, 1)[:, None]
    return _SLACK + np.abs(shares) * (np.where(shares < 0, _PUSH, _PULL) - _SLACK)


class Legend:
    def __init__(self) -> None:
        self._ramps: list[tuple[str, float]] = []
        self._arrows: list[tuple[str, str, Colour]] = []

    def add_ramp(self, label: str, peak: float) -> None:
        self._ramps.append((label, peak))

    def add_arrow(self, label: str, worth: float, unit: str, colour: Colour) -> None:
        self._arrows.append((label, f"{format_number(worth)} {unit}", colour))

    def draw(self, canvas: Canvas) -> None:
        height = _RAMP_HEIGHT * len(self._ramps) + _ARROW_HEIGHT * len(self._arrows)
        if not height:
            return
        right, y = canvas.free.right - 18, canvas.free.bottom + 14
        left, shares = right - _WIDTH, np.linspace(-1, 1, 41)
        canvas.fill(Box(left - 8, y - 6, right + 8, y + height), faded(BACKDROP, 0.8))
        for label, peak in self._ramps:
            bar = np.column_stack([left + (shares + 1) * _WIDTH / 2, np.full(len(shares), y + 4)])
            canvas.lines(segments_of(bar), tension_colours((shares[1:] + shares[:-1]) / 2), 5)
            canvas.text(format_number(-peak), (left, y + 14), FAINT_TEXT, 0.0, 10)
            canvas.text(label, (left + _WIDTH / 2, y + 14), align=0.5)
            canvas.text(format_number(peak), (right, y + 14), FAINT_TEXT, 1.0, 10)
            y += _RAMP_HEIGHT
        for label, worth, colour in self._arrows:
            canvas.text(label, (left, y + 2))
            tail = left + (_WIDTH - ARROW_LENGTH) / 2
            canvas.arrows(np.array([[(tail, y + 6), (tail + ARROW_LENGTH, y + 6)]]), colour)
            canvas.text(worth, (right, y + 2), FAINT_TEXT, 1.0, 10)
            y += _ARROW_HEIGHT
