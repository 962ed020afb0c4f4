"""What the add-on needs beyond `simulate`. It ships with the add-on, and may change with it."""

from .backends import backend, forced_backend
from .backends.kernel_cache import compile_in_background
from .backends.kernel_cache import is_filled as kernels_are_cached
from .backends.kernel_cache import keep_in as keep_kernels_in
from .runners.equations import Equations
from .runners.failures import Inaccuracy
from .runners.periodic import Loop
from .runners.simulation import RunState as State
from .runners.simulation import Simulation, copy_state
from .runners.snapshot import Snapshot
from .runners.statics.preloading import carrying_lengths
from .scene.couplings import trains_of
from .scene.description import variant
from .scene.shapes import Shape, bulk_of, plain_shapes, polyhedron_of
from .scene.volumes import Bulk, combined, enclosed

__all__ = [
    "Bulk",
    "Equations",
    "Inaccuracy",
    "Loop",
    "Shape",
    "Simulation",
    "Snapshot",
    "State",
    "backend",
    "bulk_of",
    "carrying_lengths",
    "combined",
    "compile_in_background",
    "copy_state",
    "enclosed",
    "forced_backend",
    "keep_kernels_in",
    "kernels_are_cached",
    "plain_shapes",
    "polyhedron_of",
    "trains_of",
    "variant",
]
