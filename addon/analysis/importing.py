"""Tables of measurements as a keyed empty, or as the law of a link."""

import json
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Context, Object, Scene

from ..bridge.animation import animated_paths
from ..bridge.timeline import metres_per_unit, period_of, start_of, timeline_of
from ..compat import new_curve
from ..engine import analysis
from ..problems import Refusal
from ..properties.scene import select_only
from .plans import sound_plan

MOST_POINTS = 2000  # of a link's law
_LAST_FRAME = 1_048_574  # Blender's
_LINEAR = 1  # the number of that interpolation
_FARTHEST = 1e12


def _refusal(path: Path, error: object) -> Refusal:
    return Refusal(f'"{path.name}" was not imported. {error}')


def _frames_at(scene: Scene, times: np.ndarray) -> np.ndarray:
    """Time 0 is the start frame, which comes after the pre-roll."""
    start = start_of(scene) + (0 if period_of(scene) else scene.springworks.preroll)
    if "springworks.time_scale" not in animated_paths(scene):
        return start + times / timeline_of(scene, scene.springworks.time_scale).seconds_per_frame
    for frames in 4 ** np.arange(4, 9):
        timeline = sound_plan(scene, start + frames).timeline
        seconds = timeline.seconds(start) + times
        if timeline.ramp and timeline.seconds(start + frames) >= seconds[-1]:
            return timeline.ramp.frame(seconds)
    raise Refusal(
        f'Scene "{scene.name}" does not reach {times[-1]:g} s with its animated Time Scale. '
        "Clear that, or import a shorter table."
    )


def import_motion(context: Context, filepath: str, axis: int | None) -> tuple[Object, int]:
    """The new empty, and how many rows were too close in time for Blender to keep apart."""
    scene, path = context.scene, Path(bpy.path.abspath(filepath))
    try:
        times, positions = analysis.read_motion(path, axis)
    except analysis.TableError as error:
        raise _refusal(path, error) from error
    frames, positions = _frames_at(scene, times), positions / metres_per_unit(scene)
    if np.abs(frames).max() > _LAST_FRAME:
        late = times[np.abs(frames).argmax()]
        raise _refusal(path, f"Its time {late:g} s is past Blender's frames. Let it start at 0.")
    if np.nanmax(np.abs(positions)) > _FARTHEST:
        raise _refusal(path, f"It has a position past {_FARTHEST:g} units. Check its units.")
    empty, lost = bpy.data.objects.new(path.stem, None), 0
    empty.empty_display_type = "SPHERE"
    empty.empty_display_size = 0.05 * float(np.ptp(np.nan_to_num(positions), axis=0).max()) or 0.1
    data = empty.animation_data_create()
    assert data is not None
    data.action = bpy.data.actions.new(path.stem)
    for index, values in enumerate(positions.T):
        if count := int((known := np.isfinite(values)).sum()):
            curve = new_curve(empty, "location", index, "Object Transforms")
            keys = curve.keyframe_points
            keys.add(count)
            keys.foreach_set("co", np.column_stack([frames, values])[known].astype("f4").ravel())
            keys.foreach_set("interpolation", np.full(count, _LINEAR, np.int32))
            curve.update()
            empty.location[index] = curve.evaluate(scene.frame_current_final)
            lost = max(lost, count - len(keys))
    context.collection.objects.link(empty)
    context.view_layer.update()
    if empty.name in context.view_layer.objects:
        select_only(context.view_layer, empty)
    scene.springworks.analysis.target = empty
    return empty, lost


def import_law(obj: Object, filepath: str, of_speed: bool) -> list[str]:
    """Returns notes on what was assumed."""
    link, path, notes = obj.springworks.link, Path(bpy.path.abspath(filepath)), []
    try:
        points = analysis.read_law(path, of_speed, link.kind == "TORSION")
    except analysis.TableError as error:
        raise _refusal(path, error) from error
    if len(points) > MOST_POINTS:
        raise _refusal(
            path, f"It has {len(points):,} rows, and the limit is {MOST_POINTS:,}. Use fewer."
        )
    if np.cov(points.T)[0, 1] < 0:
        raise _refusal(
            path, "Its force falls as it goes on, so the link would run away. Make a pull positive."
        )
    if of_speed and points[0, 0] >= 0:  # a damper's chart often has one direction only
        moving = points[points[:, 0] > 0]
        points = np.vstack([-moving[::-1], (0.0, 0.0), moving])
        notes.append("The table has no negative speeds, so shortening mirrors lengthening.")
    setattr(link, "damper_table" if of_speed else "spring_table", json.dumps(points.tolist()))
    return notes
