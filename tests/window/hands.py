"""A user's hands and eyes. Pictures are left in the test's folder, for a person to look at."""

import shutil
import sys
import time
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d

FOLDER, *STEPS = sys.argv[sys.argv.index("--") + 1 :]
window = bpy.context.window_manager.windows[0]
area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
view, sidebar = (next(r for r in area.regions if r.type == kind) for kind in ("WINDOW", "UI"))
MIDDLE = (view.x + view.width // 3, view.y + view.height // 2)
_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
_mouse = list(MIDDLE)


def send(kind, value="NOTHING", at=None, **options):
    _mouse[:] = _mouse if at is None else (round(at[0]), round(at[1]))
    window.event_simulate(kind, value, x=_mouse[0], y=_mouse[1], **options)
    yield


def press(key, at=MIDDLE, **modifiers):
    for kind, value in (("MOUSEMOVE", "NOTHING"), (key, "PRESS"), (key, "RELEASE")):
        yield from send(kind, value, at, **modifiers)


def type_in(digits):
    for digit in digits:
        yield from send(_DIGITS[int(digit)], "PRESS", unicode=digit)
    yield from press("RET", None)


def drag(start, end):
    """The button stays down."""
    yield from send("MOUSEMOVE", at=np.add(start, 1))
    yield from pause(2)
    yield from send("MOUSEMOVE", at=start)
    yield from send("LEFTMOUSE", "PRESS")
    for at in np.linspace(start, end, 5)[1:]:
        yield from send("MOUSEMOVE", at=at)


def button(name):
    """Find a property's field in the sidebar by pointing down along it."""
    for y in range(sidebar.y + sidebar.height - 180, sidebar.y, -15):
        for x in (31, 30):  # the first move only leaves the button before
            yield from send("MOUSEMOVE", at=(sidebar.x + sidebar.width // 2 - x, y))
        with bpy.context.temp_override(region=sidebar):
            if (pointed := bpy.context.property) and pointed[1].endswith(name):
                return tuple(_mouse)
    raise AssertionError(f"the sidebar does not show {name}")


def until(condition, seconds=90):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "it never happened"
        yield


def pause(ticks=4):
    for _ in range(ticks):
        area.tag_redraw()
        yield


def on_screen(point):
    return np.add(location_3d_to_region_2d(view, area.spaces[0].region_3d, point), (view.x, view.y))


def _virtual_screen(path):
    """Blender's own screenshots are black under Xvfb, which keeps its screen in an XWD file."""
    data = path.read_bytes()
    header = np.frombuffer(data, ">u4", 25)
    width, height = header[4:6]
    pixels = np.frombuffer(data, np.uint8, width * height * 4, header[0] + 12 * header[19])
    return pixels.reshape(height, width, 4)[::-1, :, 2::-1] / 255


def picture(name):
    """The window's pixels, as [x, y] rows of red, green and blue."""
    yield from pause(3)
    for screen in Path(FOLDER).glob("Xvfb_screen*"):
        shutil.copy(screen, f"{FOLDER}/{name}.xwd")
        return _virtual_screen(screen).swapaxes(0, 1)
    bpy.ops.screen.screenshot(filepath=f"{FOLDER}/{name}.png")
    image = bpy.data.images.load(f"{FOLDER}/{name}.png")
    pixels = np.reshape(image.pixels[:], (image.size[1], image.size[0], 4))
    bpy.data.images.remove(image)
    return pixels.swapaxes(0, 1)[..., :3]


def matches(pixels, colour):
    return np.abs(pixels - colour[:3]).max(axis=-1) < 0.16


def shows(pixels, point, colour):
    """Whether a colour is drawn within three pixels of a point of the world."""
    x, y = on_screen(point).round().astype(int)
    return matches(pixels[x - 3 : x + 4, y - 3 : y + 4], colour).any()
