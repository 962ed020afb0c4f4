"""Figures as an SVG file, in dark ink on white."""

from collections.abc import Sequence
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import ArrayLike

from .canvas import BACKDROP, TEXT, Box, Colour
from .figures import Figure, draw_figure

_WIDTH, _HEIGHT = 560, 300
_LETTER = 0.58  # the mean width of a letter, as a share of its size


def _ink(colour: Colour) -> str:
    """Greys are inverted, and colours darkened."""
    rgb = np.array(colour[:3])
    rgb = np.ones(3) if colour == BACKDROP else 1 - rgb if np.ptp(rgb) < 0.05 else 0.78 * rgb
    return "#" + bytes(np.round(255 * rgb).astype(np.uint8)).hex()


class _Sheet:
    def __init__(self, height: float) -> None:
        self._height, self.elements = height, list[str]()

    def lines(self, segments: ArrayLike, colour: Colour, width: float = 1.0) -> None:
        ends = np.asarray(segments, dtype=float).reshape(-1, 2, 2) * (1, -1) + (0, self._height)
        steps, last = [], None
        for start, end in ends[np.isfinite(ends).all(axis=(1, 2))].round(2).tolist():
            steps.append(
                ("" if start == last else f"M{start[0]} {start[1]}") + f"L{end[0]} {end[1]}"
            )
            last = end
        if steps:
            self.elements.append(
                f'<path stroke="{_ink(colour)}" stroke-opacity="{colour[3] ** 0.75:.2f}" '
                f'fill="none" stroke-width="{width}" stroke-linejoin="round" '
                f'd="{"".join(steps)}"/>'
            )

    def fill(self, box: Box, colour: Colour) -> None:
        self.elements.append(
            f'<rect x="{box.left}" y="{self._height - box.top}" width="{box.right - box.left}" '
            f'height="{box.top - box.bottom}" fill="{_ink(colour)}"/>'
        )

    def width_of(self, text: str, size: float = 11) -> float:
        return _LETTER * size * len(text)

    def shortened(self, text: str, width: float, size: float = 11) -> str:
        most = max(int(width / (_LETTER * size)), 1)
        return text if len(text) <= most else text[: most - 1] + "…"

    def text(
        self,
        text: str,
        at: tuple[float, float],
        colour: Colour = TEXT,
        align: float = 0.0,
        size: float = 11,
    ) -> float:
        anchor = ("start", "middle", "end")[round(2 * align)]
        if words := escape("".join(filter(str.isprintable, text))):
            self.elements.append(
                f'<text x="{at[0]:.1f}" y="{self._height - at[1]:.1f}" font-size="{size}" '
                f'text-anchor="{anchor}" fill="{_ink(colour)}" fill-opacity="{colour[3]:.2f}">'
                f"{words}</text>"
            )
        return self.width_of(text, size)


def svg_of(figures: Sequence[Figure]) -> str:
    """One under another."""
    height = _HEIGHT * len(figures)
    sheet = _Sheet(height)
    for number, figure in enumerate(figures):
        top = height - number * _HEIGHT
        draw_figure(sheet, Box(0, top - _HEIGHT, _WIDTH, top), figure)
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" font-family="sans-serif">'
    )
    return "\n".join([head, *sheet.elements, "</svg>\n"])
