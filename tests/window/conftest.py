import bpy
import pytest

from support import window
from support.event_loop import drive, on_main_thread


@pytest.fixture(scope="session", autouse=True)
def counting_redraws():
    on_main_thread(window.start_counting)


def _start_again():
    yield from window.load_factory_file()
    bpy.context.scene.view_settings.view_transform = "Standard"
    window.window().event_simulate("MOUSEMOVE", "NOTHING", x=640, y=790)
    yield from window.settle(0.1)


@pytest.fixture
def scene():
    """Blender's start-up file, under the Standard view transform."""
    drive(_start_again())
    return on_main_thread(lambda: bpy.context.scene)
