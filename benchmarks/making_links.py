"""Making about 2,000 links with one click: processor time, with the scene's update."""

import time
from typing import Any

import bpy
from measuring import show

ops: Any = bpy.ops
context: Any = bpy.context


def _selected_boxes(columns: int, rows: int) -> None:
    ops.wm.read_homefile(use_empty=True)
    ops.mesh.primitive_cube_add(size=0.2)
    boxes = [context.object, *(context.object.copy() for _ in range(columns * rows - 1))]
    for number, box in enumerate(boxes[1:], 1):
        box.location = (*divmod(number, rows), 0)
        context.collection.objects.link(box)
    ops.object.select_all(action="SELECT")


def _click(title: str, operator: Any, **options: Any) -> None:
    began = time.process_time()
    operator(**options)
    context.view_layer.update()
    seconds = time.process_time() - began
    show(title, f"{len(context.selected_objects):,} links", f"{seconds:.2f} s")


def main() -> None:
    for pattern, columns, rows in (("CHAIN", 2001, 1), ("ACTIVE", 69, 29), ("NEAREST", 33, 32)):
        _selected_boxes(columns, rows)
        _click(
            f"Link Selection, {pattern.lower()}", ops.springworks.link_selection, pattern=pattern
        )
    ops.wm.read_homefile(use_empty=True)
    ops.mesh.primitive_grid_add(x_subdivisions=33, y_subdivisions=32, size=32)
    _click("Rig from Mesh, with its 1,122 bodies", ops.springworks.rig_mesh)
    context.object.springworks.link.stiffness = 500
    _click("Copy to Selected", ops.springworks.copy_settings)
