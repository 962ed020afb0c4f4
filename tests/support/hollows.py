"""Meshes of revolution about Z, and terrain."""

import numpy as np

import physics_core as pc


def revolved(profile, sides, closed=True):
    """`profile` is (radius, height) points. Returns points and triangles."""
    (radius, z), angles = np.transpose(profile), np.arange(sides)[:, None] * 2 * np.pi / sides
    points = np.stack([radius * np.cos(angles), radius * np.sin(angles), z + 0 * angles], axis=2)
    here = np.arange(sides * len(z)).reshape(sides, -1)
    a, b = here, np.roll(here, -1, axis=0)
    c, d = np.roll(b, -1, axis=1), np.roll(a, -1, axis=1)
    quads = np.stack([a, b, c, a, c, d], axis=2)[:, : None if closed else -1]
    return points.reshape(-1, 3), quads.reshape(-1, 3)


def ring(radius, tube, sides=24, around=8):
    angles = np.arange(around) * 2 * np.pi / around
    return revolved(np.column_stack([radius + tube * np.cos(angles), tube * np.sin(angles)]), sides)


def cup(radius, height, wall=0.0, sides=16):
    """Its base is at −height / 2. Without a wall it is a single sheet."""
    outside = [(0, -height / 2), (radius, -height / 2), (radius, height / 2)]
    inside = [
        (radius - wall, height / 2),
        (radius - wall, wall - height / 2),
        (0, wall - height / 2),
    ]
    return revolved(outside + inside if wall else outside, sides, closed=False)


def grid(cells=12, size=24.0, height=lambda x, y: 0 * x):
    line = np.linspace(-size / 2, size / 2, cells + 1)
    x, y = (a.ravel() for a in np.meshgrid(line, line, indexing="ij"))
    first = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).ravel()[:, None]
    halves = (np.add(first, (0, cells + 1, cells + 2)), np.add(first, (0, cells + 2, 1)))
    return pc.Mesh(np.column_stack([x, y, height(x, y)]), np.vstack(halves))
