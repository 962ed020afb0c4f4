"""The kernels that many scenes never reach, and that are therefore compiled on demand.

Each is called behind a test, does enough work to hide a call, and is always given the same types.
"""

from ..constraints import damper_rows, joint_forces, joint_modes
from ..contact import box_lanes, boxes, manifolds, motion, narrow_phase, seams, soft
from ..forces import applied, attraction, link_tiles, links
from ..impulses import (
    batched_sweeps,
    bending,
    geometric_stiffness,
    impacts,
    manifold,
    rig_items,
    rows,
    solve,
    stiff_links,
)
from ..steppers.precise import companion, error_control, wavefront

OF_PRECISE_STEPS = (
    links.pull_links,
    links.snap_links,
    link_tiles.pull_tiles,
    applied.apply_loads,
    applied.resist,
    applied.apply_fields,
    applied.follow_guides,
    attraction.attract_all,
    damper_rows.engage_dampers,
    damper_rows.read_dampers,
    companion.predict_dampers,
    joint_forces.read_unlocked,
    joint_modes.switch_modes,
    joint_modes.watch_modes,
    joint_modes.was_jolted,
    error_control.watch_breaks,
    wavefront.sweep_stages,
)
"""Fixed steps may use these too."""

OF_FIXED_STEPS = (
    boxes.touch_boxes,
    box_lanes._touch,
    narrow_phase.touch_triangle,
    narrow_phase._first_axis,
    narrow_phase._at_first_touch,
    manifolds._ball_on_wall,
    manifolds._soften,
    motion.wind_odometers,
    seams.hide_seams,
    soft.steer,
    manifold._hold_statically,
    bending.find_bending,
    impacts.bounce,
    solve._gather_crowd,
    batched_sweeps.relax_crowd,
    batched_sweeps.part_crowd,
    rows._unlocked_terms,
    stiff_links.link_terms,
    stiff_links.read_links,
    stiff_links.keep_links,
    geometric_stiffness.brace_links,
    rig_items._subtract_held,
)
