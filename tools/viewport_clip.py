"""Records the README's animation from the screen of a live viewport, as numbered pictures.

./run clip FOLDER
img2webp -kmax 1 -lossy -q 65 -d 140 FOLDER/*.png -o docs/pictures/viewport.webp
"""

import sys
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import OpenImageIO as oiio

from bl_ext.user_default.postfx import api

ROOT = Path(__file__).parent.parent
sys.path += [str(ROOT / "tools"), str(ROOT / "tests")]
import demo_scene  # noqa: E402
from stepping import Steps, step  # noqa: E402

from support import window  # noqa: E402
from support.scenes import EEVEE  # noqa: E402

FOLDER = Path(sys.argv[-1]).absolute()
BLEND = FOLDER / "clip.blend"
HOLD = 7  # pictures for which a step rests
_numbers = count()


def shoot(copies: int = 1) -> Steps:
    yield from window.rest("eevee")
    yield from window.until(lambda: not window.state().awaits_table)
    image = oiio.ImageBuf(np.ascontiguousarray(window.shown()[::-1], dtype=np.uint8))
    for _ in range(copies):
        image.write(str(FOLDER / f"{next(_numbers):03}.png"))


def slide(item: Any, name: str, start: float, end: float) -> Steps:
    for share in np.linspace(0, 1, 8):
        setattr(item.params, name, start + (end - start) * share**2 * (3 - 2 * share))
        yield from shoot(3 if share == 1 else 1)


def add(kind: str, **values: Any) -> Any:
    scene = bpy.context.scene
    for other in scene.postfx.effects:
        other.show_expanded = False
    item = api.add_effect(scene, kind)
    for name, value in values.items():
        setattr(item.params, name, value)
    return item


def set_up() -> Steps:
    scene = bpy.context.scene
    scene.render.engine, scene.eevee.taa_samples, scene.eevee.use_shadows = EEVEE, 8, False
    scene.camera.data.dof.aperture_blades = 6
    with window.in_viewport():
        bpy.ops.screen.screen_full_area()
    yield 0.5
    view = window.space()
    view.show_region_toolbar = view.show_gizmo = view.overlay.show_overlays = False
    view.show_region_tool_header = False
    view.region_3d.view_perspective, view.region_3d.view_camera_zoom = "CAMERA", 29.5
    view.region_3d.view_camera_offset = (0.065, 0)
    scene.camera.data.show_passepartout = False
    yield from window.open_sidebar()
    view.shading.type = "RENDERED"
    yield from window.settle(30)


def record() -> Steps:
    bpy.ops.wm.open_mainfile(filepath=str(BLEND))
    yield 0.5
    yield from set_up()
    yield from shoot(HOLD)
    yield from slide(add("bloom"), "intensity", 0.02, 0.25)
    yield from slide(add("glare", threshold=12), "intensity", 0.02, 0.35)
    focus = add("depth_of_field", use_camera=False, f_stop=0.3, focal_length=42, blades=6)
    yield from slide(focus, "focus_distance", 30, 7)
    bpy.ops.postfx.clear()
    for title in ("Cinematic", "Neon", "Oil Painting", "Comic"):
        api.use_look(bpy.context.scene, title)
        yield from shoot(HOLD)


if bpy.app.background:  # a window has no context for operators just after a file is loaded
    FOLDER.mkdir(parents=True, exist_ok=True)
    demo_scene.mirror_sky(demo_scene.build().world.node_tree)
    bpy.ops.wm.save_as_mainfile(filepath=str(BLEND))
else:
    bpy.context.preferences.view.show_splash = False
    window.start_counting()
    bpy.app.timers.register(partial(step, record()), persistent=True)
