"""Users' shaders on a farm: through Blender's real command line, with nothing but the .blend."""

import bpy
import pytest
from numpy.testing import assert_allclose

from bl_ext.user_default.postfx import api
from support import scenes
from support.pictures import effect, preset
from support.scenes import blender, names, read, refused
from support.shaders import add_text_shader

SOURCE = "#pragma space display\nuniform float level;\nvec3 effect() { return vec3(%s); }"
WAYS = pytest.mark.parametrize(
    "way", [["-a"], ["--command", "postfx", "render"]], ids=["-a", "cli"]
)


@pytest.fixture
def shot(scene):
    scenes.stage(scene, size=(8, 8))
    scene.frame_end, scene.render.filepath = 2, "//out/"
    return scene


@WAYS
def test_it_renders_only_once_the_file_is_trusted(shot, tmp_path, way):
    path = tmp_path / "a.glsl"
    path.write_text(SOURCE % "level")
    api.load_preset(shot, preset(effect("glsl", file=str(path))))
    path.unlink()
    shot.postfx.effects[0].params.uniforms.driver_add('["level"]').driver.expression = "frame / 5"
    blend = scenes.save(tmp_path)

    assert "pass -y" in refused(blend, *way)
    assert names(tmp_path / "out") == []
    blender("-y", blend, *way)
    levels = [read(tmp_path / "out" / f"000{frame}.png")[0, 0, 0] for frame in (1, 2)]
    assert_allclose(levels, (0.2, 0.4), atol=1 / 255)


def test_a_loop_that_does_not_end_fails_the_render_at_its_frame(shot, tmp_path):
    loop = "while (x < 9.0) { x += 2.0 - frame_number(); }"
    add_text_shader(shot, f"vec3 effect() {{ float x;\n{loop} return vec3(x); }}")
    shot.render.filepath = f"{tmp_path}/"
    with pytest.raises(RuntimeError, match="Mine, line 2: this loop does not end"):
        bpy.ops.render.render(animation=True)
    assert names(tmp_path) == ["0001.png"]


def test_a_shader_that_does_not_compile_fails_the_render(shot, tmp_path):
    add_text_shader(shot, SOURCE % "oops")
    assert "Mine, line 3: " in refused("-y", scenes.save(tmp_path), "-a")
    assert names(tmp_path / "out") == []
