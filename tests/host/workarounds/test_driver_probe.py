import os

import pytest

from support.platforms import needs_linux
from support.scenes import refused


@pytest.mark.parametrize(
    "lacking",
    [
        {"MESA_GL_VERSION_OVERRIDE": "3.3"},
        {"GALLIUM_DRIVER": "softpipe", "LIBGL_ALWAYS_SOFTWARE": "1"},
    ],
    ids=["old", "software"],
)
@needs_linux
def test_an_opengl_too_old_for_blender_gets_one_line(lacking):
    line = refused("--command", "postfx", "doctor", env=os.environ | lacking)
    assert "OpenGL 4.3" in line


@needs_linux
@pytest.mark.executable
def test_so_does_vulkan_with_no_device_and_no_opengl_to_fall_back_on(tmp_path):
    none = str(tmp_path / "none.json")
    environment = os.environ | {"VK_DRIVER_FILES": none, "__EGL_VENDOR_LIBRARY_FILENAMES": none}
    line = refused("--gpu-backend", "vulkan", "--command", "postfx", "doctor", env=environment)
    assert "OpenGL 4.3" in line
