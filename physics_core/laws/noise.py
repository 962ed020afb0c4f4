"""Perlin's improved noise, on the lattice that Blender uses, so that the two gust alike."""

import numpy as np

from ..kernels.primitives import Index, Real, Vector, kernel, law, vector, where
from .vectors import dot, scale

# Blender's permutation of the numbers below 256, twice, so that a sum of two needs no wrapping.
_SHUFFLE = np.frombuffer(
    2
    * bytes.fromhex(
        "a2a0193bf8ebaaeef31c67281ded00de952edc3f3a82354d6cba36d0f60c7932"
        "d159f4088b63892fb8b49783f28f18c751146587482042a880b54013b2227e57"
        "bc7f6b9d864cc8db7cd5254e5a557450cdb37abbc3cbb6e2e4ecfd980b96d39e"
        "5ca164f18161e1c42472498c904b843438ab78ca1f01d79311c158a931f9446d"
        "bf339c5f0994a38506c69a1e7b461530272b1b713c5bd66f62ac4fc2c00eb123"
        "a7df47b0776905e9e6e776730ffe6e9b56ef12a537fcaed9038edd10b9cec98d"
        "da2abd68179fbed40accd2e8433d70b7027d99d80d608a042c3e92e5af5307e0"
        "29a6c5e3f5f74a41266a165e522d21adf091ffea54fa661a4539cf75a488fb5d"
    ),
    np.uint8,
).astype(np.int64)
# Towards the middles of a cube's twelve edges, and four of those again.
_EDGES = np.array(
    [
        [1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0, 1, 0, -1, 0],
        [1, 1, -1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1],
        [0, 0, 0, 0, 1, 1, -1, -1, 1, 1, -1, -1, 0, 1, 0, -1],
    ],
    dtype=np.float64,
)
_GRADIENTS = np.ascontiguousarray(_EDGES[:, _SHUFFLE % 16])


@law
def _cell(x: Real) -> tuple[Index, Real, Real]:
    """The lattice point below a coordinate, the way beyond it, and the next point's weight."""
    below, t = x // 1.0 % 256.0, x % 1.0
    whole = np.int64(where(below >= 0.0, below, 0.0))  # not so in a step that has diverged
    return whole, t, t * t * t * (t * (6.0 * t - 15.0) + 10.0)


@kernel
def noise(point: Vector) -> Real:
    """Smooth, between −1 and 1, and zero at whole coordinates."""
    (i, x, u), (j, y, v), (k, z, w) = _cell(point[0]), _cell(point[1]), _cell(point[2])
    value = 0.0 * x
    for a in range(2):
        for b in range(2):
            column = _SHUFFLE[_SHUFFLE[i + a] + j + b] + k
            low = dot(vector(_GRADIENTS, 0, column), (x - a, y - b, z))
            high = dot(vector(_GRADIENTS, 0, column + 1), (x - a, y - b, z - 1.0))
            value = value + (u if a else 1.0 - u) * (v if b else 1.0 - v) * (low + w * (high - low))
    return value


@kernel
def turbulence(point: Vector) -> Real:
    """Three octaves of noise, each half as strong as the last."""
    value = 0.0 * point[0]
    for octave in (1.0, 2.0, 4.0):
        value = value + noise(scale(point, octave)) / octave
    return value / 1.75
