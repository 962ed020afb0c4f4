"""Spring bones: rods that swing about their own animation. The add-on's door to them."""

from .animation import Animation
from .description import Bone, Chain, Tie
from .run import Pose, Run, samples_needed
from .skeleton import SHORTEST, Skeleton

__all__ = [
    "SHORTEST",
    "Animation",
    "Bone",
    "Chain",
    "Pose",
    "Run",
    "Skeleton",
    "Tie",
    "samples_needed",
]
