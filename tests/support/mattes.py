"""What masks are made of. Under `lit_by`, each frame of a moving matte has a gain of its own."""

import bpy
import numpy as np

from bl_ext.user_default.postfx.host import compat

from . import scenes
from .pictures import effect, preset, to_linear

CODES = (0, 255, 128)
GAINS = [1 + 3 * float(to_linear(code / 255)) for code in CODES]


def sequence(folder, first=1):
    """The pattern of one PNG for each of `CODES`."""
    for number, code in enumerate(CODES, first):
        scenes.write(folder / f"v2_matte_{number:04}.png", np.full((16, 16, 3), code, np.uint8))
    return str(folder / "v2_matte_####.png")


def movie(folder):
    sequence(folder)
    scene = scenes.stage(bpy.data.scenes.new("Matte"), (16, 16))
    strip = compat.strips(scene).new_image("Matte", str(folder / "v2_matte_0001.png"), 1, 1)
    for number in (2, 3):
        strip.elements.append(f"v2_matte_{number:04}.png")
    scenes.set_format(scene, "FFMPEG")
    scene.render.ffmpeg.format, scene.render.ffmpeg.codec = "MKV", "FFV1"
    scene.frame_end, scene.render.filepath = len(CODES), str(folder / "matte.mkv")
    bpy.ops.render.render(animation=True, scene=scene.name)
    bpy.data.batch_remove([scene])
    return str(folder / "matte.mkv")


def lit_by(image):
    return preset(effect("exposure", stops=2) | {"mask": {"type": "image", "image": image}})


def rigged(scene):
    """A rig, and three cards from left to right: its child, that one's child, and a stranger."""
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    scene.collection.objects.link(rig)
    cards = [scenes.card(scene, "Card", x, 0, 5, 0.6, (0.1, 0.1, 0.1)) for x in (-1.5, 0, 1.5)]
    cards[0].parent, cards[1].parent, cards[1].location = rig, cards[0], (1.5, 0, 0)
    return rig, cards
