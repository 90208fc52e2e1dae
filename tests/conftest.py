import os

import bpy
import pytest

from bl_ext.user_default.postfx.host.workarounds import gpu_context

HAS = {
    "executable": bool(bpy.app.binary_path),
    "since_4_3": bpy.app.version >= (4, 3),
    "since_4_4": bpy.app.version >= (4, 4),
    "sound": bpy.app.build_options.audaspace,
    "ffmpeg_log": bool(bpy.app.binary_path) or bpy.app.version < (5, 0),
    "ray_tracing": os.environ.get("POSTFX_BACKEND") != "vulkan",
}


def pytest_collection_modifyitems(config, items):
    """Deselects, and so counts, the tests with a mark of what this Blender lacks."""
    left_out = [x for x in items if not all(HAS.get(mark.name, True) for mark in x.iter_markers())]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [x for x in items if x not in left_out]


@pytest.fixture(scope="session", autouse=True)
def gpu_is_ready():
    if bpy.app.background:
        gpu_context.ensure()
        bpy.context.scene.view_settings.view_transform = "Standard"


@pytest.fixture
def scene():
    """Blender's start-up file, under the Standard view transform, before the test and after."""
    yield _fresh_scene()
    _fresh_scene()


def _fresh_scene():
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    bpy.context.scene.view_settings.view_transform = "Standard"
    return bpy.context.scene
