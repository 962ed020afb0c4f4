"""Questions put to a rig: its modes, its frequency response, and the numbers that match data."""

from .bode import Bode, Peak, bode
from .fitting import Fit, Fitted, Work
from .frequency_response import Drive, Response, response
from .linear import Linearised
from .measurements import TableError, read_law, read_motion
from .natural_modes import Modes, modes
from .runs import anchors_named, paths, rigs_of

__all__ = [
    "Bode",
    "Drive",
    "Fit",
    "Fitted",
    "Linearised",
    "Modes",
    "Peak",
    "Response",
    "TableError",
    "Work",
    "anchors_named",
    "bode",
    "modes",
    "paths",
    "read_law",
    "read_motion",
    "response",
    "rigs_of",
]
