"""Spring bones: rods that swing about their own animation. The add-on's door to them."""

from .animation import Animation
from .description import Bone, Chain, Tie
from .loads import Load, loads_in, rehanging
from .rotations import matrices_of
from .run import Pose, Run, Sunk, samples_needed
from .skeleton import SHORTEST, Skeleton
from .stepper import surroundings
from .ties import MOST_TIES

__all__ = [
    "MOST_TIES",
    "SHORTEST",
    "Animation",
    "Bone",
    "Chain",
    "Load",
    "Pose",
    "Run",
    "Skeleton",
    "Sunk",
    "Tie",
    "loads_in",
    "matrices_of",
    "rehanging",
    "samples_needed",
    "surroundings",
]
