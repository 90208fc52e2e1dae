"""Effects and renders under Khronos' validation layer, with its checks of synchronization."""

import gpu
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.pipeline.execute.blit import Blit
from bl_ext.user_default.postfx.pipeline.execute.target_pool import PersistentTarget
from bl_ext.user_default.postfx.pipeline.execute.transfer import read_texture
from bl_ext.user_default.postfx.pipeline.graph.formats import Format
from drivers import workload
from drivers.validation import Messages
from support import scenes
from support.pictures import preset


def messages_of_a_copy(choose_source):
    messages, target = Messages(), PersistentTarget(Format.RGBA32F)
    into = target.sized((8, 8))
    source = choose_source(into.texture)
    read_texture(Blit("lib/core", "finite_frame").into(into, source=source))
    target.free()
    return messages.take()


def test_a_planted_misuse_is_caught():
    """Integers, sampled as floats."""
    assert gpu.platform.backend_type_get() == "VULKAN"
    found = messages_of_a_copy(lambda _: gpu.types.GPUTexture((8, 8), format="RGBA8UI"))
    assert any(x.startswith("VUID-vkCmdDraw") for x in found)


def test_a_planted_race_is_caught():
    """A pass that reads the texture that it draws into."""
    found = messages_of_a_copy(lambda own: own)
    assert any(x.startswith("SYNC-HAZARD") for x in found)


@pytest.mark.parametrize("topic", workload.TOPICS)
def test_its_passes_give_no_message(topic):
    """An effect's other cases change values and code, and not how Vulkan is used."""
    messages, cases = Messages(), dict(workload.TOPICS[topic]())
    for name in ("example", "in 16 bits") if topic in EFFECTS else cases:
        draw = cases[name]
        assert [read_texture(texture) for texture in draw()]
        assert messages.take() == set(), name


@pytest.mark.parametrize("engine", ["BLENDER_WORKBENCH", "CYCLES", scenes.EEVEE])
def test_a_render_gives_no_message_that_plain_blender_does_not(scene, tmp_path, engine):
    scenes.stage(scene, (32, 24), engine)
    scenes.card(scene, "Cube", 0, 0, 5, 1, (4, 2, 1))
    scene.eevee.taa_render_samples = 1
    messages = Messages()
    before, plain = scenes.rendered(scene, tmp_path), messages.take()
    api.load_preset(scene, preset(*workload.WITH_EVERY_INPUT, reference_height=108))
    after = scenes.rendered(scene, tmp_path)
    assert messages.take() - plain == set()
    assert abs(after - before).max() > 0.1
