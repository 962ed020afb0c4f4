import numpy as np
from mathutils import Matrix

from .kind import Freedom, Kind, X, Z


def _between_shafts(a: Matrix, b: Matrix) -> Matrix | None:
    """Where the axes meet, with Z square to both and Y along B's."""
    (along_a, on_a), (along_b, on_b) = (np.array(m.normalized())[:3, 2:].T for m in (a, b))
    normal = np.cross(along_a, along_b)
    if not (sine := np.linalg.norm(normal)) > 1e-4:
        return None
    point = on_a + along_a * (np.cross(on_b - on_a, along_b) @ normal) / sine**2
    columns = (np.cross(along_b, normal / sine), along_b, normal / sine, point)
    return Matrix([*np.transpose(columns).tolist(), (0, 0, 0, 1)])


KIND = Kind(
    "Universal",
    "A cross that passes a turn from one shaft to another at an angle",
    "ORIENTATION_GIMBAL",
    7,
    lambda joint: [Freedom(True, Z), Freedom(True, X)],
    arguments=lambda joint, read: {"cross_axis": read.x_axis},
    hint="A holds the cross by its Z, and B by its X.",
    display="ARROWS",
    size=0.25,
    towards_b="Y",
    between_shafts=_between_shafts,
)
