"""The README's animations."""

import tempfile
from pathlib import Path
from typing import Any

import kit
import numpy as np
from PIL import Image  # pyright: ignore[reportMissingImports]

_FRAMES, _RATE, _WIDTH = 60, 20, 440
_GRAIN = 5  # of 255: a pixel that changes less stays as it was, which keeps the file small


def _build() -> None:
    kit.begin().render.fps = _RATE
    kit.floor()
    beam = kit.box("Beam", (0, 0, 3.3), (6.6, 0.5, 0.16), kit.GREY)
    for x in (-3.2, 3.2):
        kit.box("Post", (x, 0, 1.62), (0.16, 0.4, 3.24), kit.GREY)
    for x, kind, weight, settings in (
        (-2.2, "LINEAR", kit.box("Box", (-2.2, 0, 1.9)), {"stiffness": 17.5}),
        (
            -1.1,
            "KELVIN_VOIGT",
            kit.ball("Ball", (-1.1, 0, 1.7), 0.34),
            {"stiffness": 14, "damping": 1},
        ),
        (0.7, "SPRING_3D", kit.box("Box", (1.25, 0, 2), colour=kit.YELLOW), {"stiffness": 30}),
        (2.3, "CORD", kit.ball("Ball", (2.3, -0.7, 2.9), 0.28, kit.ORANGE), {"rest_length": 1.6}),
    ):
        link = kit.join(beam, weight, kind, point_a=(x, 0, 0), **settings).springworks.link
        if kind == "SPRING_3D":
            link.point_b = (-0.2, 0.1, 0.3)
        if kind == "CORD":
            kit.assign(link, quadratic_stiffness=90, wire=0.06)
    kit.film((0, 0, 1.7), 11.3, (0.22, -1, 0.24))


def write_links(path: Path) -> None:
    _build()
    write(path)


def write(path: Path) -> None:
    """Of the open scene."""
    frames: list[Any] = []
    with tempfile.TemporaryDirectory() as folder:
        for frame in range(1, _FRAMES + 1):
            kit.render(still := Path(folder, "still.png"), frame, _WIDTH, samples=8)
            with Image.open(still) as image:
                pixels = np.array(image.convert("RGB"), dtype=np.int16)
            if frames:
                same = np.abs(pixels - frames[-1]).max(axis=2) < _GRAIN
                pixels[same] = frames[-1][same]
            frames.append(pixels)
    strip = Image.fromarray(np.vstack(frames).astype(np.uint8))
    palette = strip.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=2)
    height = strip.height // _FRAMES
    first, *rest = (palette.crop((0, i * height, _WIDTH, (i + 1) * height)) for i in range(_FRAMES))
    first.save(path, save_all=True, append_images=rest, duration=1000 // _RATE, loop=0)
