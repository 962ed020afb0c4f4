"""Frames to seconds, and Blender's units to metres."""

import math
from typing import Any, NamedTuple

from ..problems import Refusal
from ..properties.access import has_settings


class Timeline(NamedTuple):
    """Frames here are those that keyframes use, which is after time remapping."""

    origin: int  # the frame at which time is 0: the start frame less the pre-roll
    seconds_per_frame: float
    metres_per_unit: float

    def seconds(self, frame: Any) -> Any:
        return (frame - self.origin) * self.seconds_per_frame


def origin_of(scene: Any) -> int:
    if not has_settings(scene):
        return scene.frame_start
    settings = scene.springworks
    start = settings.start_frame if settings.use_start_frame else scene.frame_start
    return start - settings.preroll


def metres_per_unit(scene: Any) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length


def remapping(scene: Any) -> float:
    """Keyframe frames in one frame of the scene."""
    return scene.render.frame_map_old / scene.render.frame_map_new


def timeline_of(scene: Any, time_scale: float) -> Timeline:
    if not 0 < time_scale < math.inf:
        raise Refusal(f'Scene "{scene.name}" has a time scale of {time_scale:g}. Set it above 0.')
    frame_time = time_scale * scene.render.fps_base / scene.render.fps
    return Timeline(origin_of(scene), frame_time, metres_per_unit(scene))


def set_frame(scene: Any, frame: float) -> None:
    whole = math.floor(frame)
    scene.frame_set(whole, subframe=frame - whole)
