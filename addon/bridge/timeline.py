"""Frames to seconds, and Blender's units to metres."""

import math
from typing import NamedTuple, TypeVar, cast

import numpy as np
from bpy.types import Scene

from ..problems import Refusal
from ..properties.access import has_settings
from .time_ramp import TimeRamp

MOST_FRAMES = 100_000
MOST_TIME_SCALE = 100_000
LONGEST_FRAME = 3600  # simulated seconds
FARTHEST = 1000  # frames that are sampled for what is not asked for yet

Frames = TypeVar("Frames", float, np.ndarray)


class Timeline(NamedTuple):
    """Frames here are those that keyframes use, which is after time remapping."""

    origin: int  # the last whole frame that is not after the start
    start: float  # the frame at which time is 0: the start frame less the pre-roll
    seconds_per_frame: float  # with a ramp, that of a Time Scale of 1
    metres_per_unit: float
    ramp: TimeRamp | None = None
    known_until: float = math.inf  # the frame up to which inputs are sampled
    horizon: int = 0  # how far ahead the start may depend on the animation
    period: float = 0.0  # the frames after which the motion repeats, if it is to

    def seconds(self, frame: Frames) -> Frames:
        if self.ramp is None:
            return (frame - self.start) * self.seconds_per_frame
        seconds = self.ramp.seconds(frame)
        return cast(Frames, seconds if np.ndim(frame) else float(seconds))

    def elapsed(self, frame: float) -> float:
        """The time that a frame shows."""
        return self.seconds(frame) if frame > self.start else 0.0

    def frame(self, seconds: float) -> float:
        if self.ramp is None:
            return self.start + seconds / self.seconds_per_frame
        return max(float(self.ramp.frame(seconds)), self.start)

    def pieces(self, frames: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The times and values of a track, from pieces that are quartics of the frame."""
        return self.ramp.pieces(frames, rows) if self.ramp else (self.seconds(frames), rows)

    def release_time(self, frame: int) -> float:
        """A release past the samples is no part of the plan yet."""
        return self.elapsed(frame) if frame < self.known_until else math.inf


def remapping(scene: Scene) -> float:
    """Keyframe frames in one frame of the scene."""
    return scene.render.frame_map_old / scene.render.frame_map_new


def period_of(scene: Scene) -> float:
    """A loop covers the scene's range, whatever its own start frame and pre-roll."""
    loops = has_settings(scene) and scene.springworks.loop
    return (scene.frame_end + 1 - scene.frame_start) * remapping(scene) if loops else 0.0


def start_of(scene: Scene) -> float:
    """A scene that starts where keyframes do, at frame 1, starts with them under any remapping."""
    start, preroll = scene.frame_start, 0
    if has_settings(scene) and not period_of(scene):
        settings = scene.springworks
        start = settings.start_frame if settings.use_start_frame else start
        preroll = settings.preroll
    remapped = float(np.float32(start) * np.float32(remapping(scene)))  # as Blender rounds it
    return (1.0 if start == 1 and not period_of(scene) else remapped) - preroll


def origin_of(scene: Scene) -> int:
    return math.floor(start_of(scene))


def end_of(scene: Scene) -> int:
    """The first whole keyframe frame that is not before the scene's end."""
    return math.ceil(scene.frame_end * remapping(scene))


def metres_per_unit(scene: Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length


def _check_scale(scene: Scene, scale: float, frame_time: float) -> None:
    name = f'Scene "{scene.name}"'
    if not scale > 0:
        raise Refusal(f"{name} has a time scale of {scale:g}. Set it above 0.")
    if scale > MOST_TIME_SCALE:
        raise Refusal(
            f"{name} has a time scale of {scale:g}, and the limit is {MOST_TIME_SCALE:,}. Lower it."
        )
    if scale * frame_time > LONGEST_FRAME * (1 + 1e-6):
        raise Refusal(
            f"{name} simulates {scale * frame_time:g} s in one frame, and the limit is "
            f"{LONGEST_FRAME:,} s. Lower its time scale, or raise its frame rate."
        )


def timeline_of(scene: Scene, time_scale: float) -> Timeline:
    frame_time, unit = scene.render.fps_base / scene.render.fps, metres_per_unit(scene)
    for label, value in (("frame rate", frame_time), ("unit scale", unit)):
        if not 0 < value < math.inf:
            raise Refusal(
                f'Scene "{scene.name}" has a {label} that is not a number. Type a new one.'
            )
    _check_scale(scene, time_scale, frame_time)
    if period_of(scene) > MOST_FRAMES:
        raise Refusal(
            f'Scene "{scene.name}" loops over {period_of(scene):,.0f} frames, past the limit of '
            f"{MOST_FRAMES:,} frames. Shorten its frame range, or turn Loop off."
        )
    seconds = time_scale * scene.render.fps_base / scene.render.fps
    horizon = min(end_of(scene), origin_of(scene) + FARTHEST)
    return Timeline(
        origin_of(scene), start_of(scene), seconds, unit, horizon=horizon, period=period_of(scene)
    )


def ramped_timeline(scene: Scene, frames: np.ndarray, scales: np.ndarray) -> Timeline:
    """From the samples (pieces, 5) of an animated Time Scale. At 0, time stands still."""
    plain = timeline_of(scene, 1.0)
    if scales.any():
        _check_scale(scene, float(np.abs(scales).max()), plain.seconds_per_frame)
    rates = scales.clip(0) * plain.seconds_per_frame
    return plain._replace(ramp=TimeRamp(frames, rates, plain.start))


def set_frame(scene: Scene, frame: float) -> None:
    whole = math.floor(frame)
    scene.frame_set(whole, subframe=frame - whole)
