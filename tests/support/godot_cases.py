"""What Godot and PostFX both render. `write` makes the project that tests/godot/render.gd runs."""

import json
import math
import random
from functools import cache

import bpy
import numpy as np
import OpenImageIO as oiio

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.interchange.godot.settings import DEFAULTS

from .pictures import effect, preset
from .samples import at_work

SIZE, ROOM_SIZE = (1920, 1080), (512, 256)  # Godot meters this size evenly
EYE_HEIGHT, FOV = 1.6, 45.0
_SKY = {"type": "ProceduralSkyMaterial", "values": {"use_debanding": False}}
DAYLIGHT = {
    "background_mode": 2,
    "sky": {"type": "Sky", "values": {"sky_material": _SKY, "radiance_size": 0}},
    "ambient_light_source": 2,
    "ambient_light_color": [1, 1, 1],
    "reflected_light_source": 1,
}


@cache
def picture():
    """Top row first: hues over 10 stops, and lamps of all sizes, some at the border."""
    y, x = (np.indices(SIZE[::-1], dtype=np.float32) + 0.5) / SIZE[1]
    hues = 0.5 + 0.5 * np.cos(4 * x[..., None] + np.float32([0, 2.1, 4.2]))
    pixels = np.ones((*x.shape, 4), dtype=np.float32)
    pixels[..., :3] = (hues**2 + 0.02) * 2 ** (2 - 10 * y[..., None])
    band = np.s_[700:780]
    pixels[band, :, :3] = 2 ** (8 * x[band, :, None] - 9)
    chance = random.Random(3)
    for radius in (1, 2, 3, 5, 8, 13, 21, 34, 55) * 3:
        cx, cy = chance.randrange(SIZE[0]), chance.randrange(300, SIZE[1])
        box = np.s_[cy - radius : cy + radius + 1, max(cx - radius, 0) : cx + radius + 1]
        inside = np.hypot(x[box] * SIZE[1] - cx, y[box] * SIZE[1] - cy) <= radius
        color = [chance.uniform(0.1, 1) ** 2 for _ in range(3)]
        pixels[box][inside, :3] = np.multiply(color, 2 ** chance.uniform(1, 7))
    pixels[-6:, 200:260, :3] = pixels[900:930, :5, :3] = pixels[500:520, -3:, :3] = 20
    return pixels.astype(np.float16)


def random_environment(seed):
    """Five seeds in a row have every tone mapper and every blend mode."""
    chance = random.Random(seed)
    between = chance.uniform
    glow = {
        "glow_enabled": True,
        "glow_blend_mode": (seed + 2 * (seed // 5)) % 5,
        "glow_normalized": chance.random() < 0.3,
        "glow_intensity": between(0.2, 1.5),
        "glow_strength": between(0.7, 1.3),
        "glow_mix": between(0.05, 0.5),
        "glow_bloom": chance.choice([0, between(0, 0.5)]),
        "glow_hdr_threshold": between(0.3, 2.5),
        "glow_hdr_scale": between(0.2, 4),
        "glow_hdr_luminance_cap": between(2, 40),
        **{f"glow_levels/{n}": chance.choice([0, between(0.1, 1), 1]) for n in range(1, 8)},
    }
    adjustments = {
        "adjustment_enabled": seed % 3 > 0,
        "adjustment_brightness": between(0.6, 1.4),
        "adjustment_contrast": between(0.75, 1.3),
        "adjustment_saturation": between(0, 1.8),
    }
    tone = {
        "tonemap_mode": seed % 5,
        "tonemap_exposure": 2 ** between(-1.5, 1.5),
        "tonemap_white": between(0.8, 10),
        "tonemap_agx_white": between(2, 16.5),
        "tonemap_agx_contrast": between(1, 1.8),
    }
    return tone | glow | adjustments


def gradient(mode):
    ramp = {
        "interpolation_mode": mode,
        "offsets": "PackedFloat32Array(0, 0.3, 0.7, 1)",
        "colors": "PackedColorArray(0.1,0,0.2,1, 0.2,0.35,0.4,1, 0.8,0.7,0.5,1, 1,1,0.9,1)",
    }
    values = {"gradient": {"type": "Gradient", "values": ramp}, "width": 64}
    texture = {"type": "GradientTexture1D", "values": values}
    return {"tonemap_mode": 3, "adjustment_enabled": True, "adjustment_color_correction": texture}


IMPORTS = {
    "defaults": {"glow_enabled": True},
    "gradient": gradient(2),
    "glow_map": {"glow_enabled": True, "glow_intensity": 1.5, "glow_map": "res://map.png"},
    **{f"random_{seed}": random_environment(seed) for seed in range(10)},
}
_GRADE = [at_work("split_toning"), at_work("hue_vibrance"), at_work("lift_gamma_gain")]
_GLOW = effect("glow", intensity=0.6, level_5=0.4, white=4, fireflies=24)
# By name: the scene's view transform, and the effects.
EXPORTS = {
    "own_tone_map": (
        "Standard",
        [
            effect("exposure", stops=1),
            _GLOW,
            effect("tone_map", method="godot_filmic", white=4),
            *_GRADE,
        ],
    ),
    "grade_before_aces": (
        "Standard",
        [effect("exposure", stops=1), _GLOW, at_work("white_balance"), effect("tone_map")],
    ),
    "view_transform": ("AgX", [at_work("shadows_midtones_highlights")]),
    "ramp": ("Standard", [at_work("curves")]),
}


def room(environment=(), camera=()):
    return {"environment": dict(environment), "camera": dict(camera)}


_FOG = {"fog_enabled": True, "fog_light_color": [0.9, 0.8, 0.7], "fog_sky_affect": 0.6}
ROOMS = {
    "fog": room(_FOG | {"fog_density": 0.04, "fog_height": 0.6, "fog_height_density": 1.5}),
    "depth_fog": room(_FOG | {"fog_mode": 1, "fog_depth_begin": 4, "fog_depth_end": 30}),
    "occlusion": room({"ssao_enabled": True}),
    "blur": room(
        camera={
            "dof_blur_far_enabled": True,
            "dof_blur_near_enabled": True,
            "dof_blur_near_distance": 4,
        }
    ),
    "auto_exposure": room(camera={"auto_exposure_enabled": True, "auto_exposure_scale": 0.25}),
}
ROOM_EXPORTS = {
    "exported_room": [
        effect("fog", model="godot_depth", start=3, end=25, curve=0.7, opacity=0.9),
        effect("auto_exposure", metering="mean", compensation=1),
        effect("tone_map", method="godot_aces", white=3),
    ]
}


def boxes():
    chance = random.Random(5)
    made = [{"at": [0, -0.5, -30], "size": [80, 1, 80], "color": [0.7, 0.7, 0.65]}]
    for index in range(36):
        size = [chance.uniform(0.4, 1.2), chance.uniform(0.5, 3), chance.uniform(0.4, 1.2)]
        far = 3 + 0.6 * index
        at = [(-1) ** index * chance.uniform(0.8, 1 + 0.5 * far), size[1] / 2, -far]
        made.append({"at": at, "size": size, "color": [chance.uniform(0.3, 1) for _ in range(3)]})
    return made


def aim(camera):
    """As Godot's camera stands in the room. Its Y is our Z."""
    camera.location, camera.rotation_euler = (0, 0, EYE_HEIGHT), (math.pi / 2, 0, 0)
    camera.data.sensor_fit, camera.data.angle_y = "VERTICAL", math.radians(FOV)
    bpy.context.view_layer.update()


# The exports go into this file, and nothing that stays of it may show.
SAVED_OVER = """[gd_resource type="Environment" format=3]

[sub_resource type="Gradient" id="a"]
colors = PackedColorArray(0, 0, 1, 1, 1, 0, 0, 1)

[sub_resource type="GradientTexture1D" id="b"]
gradient = SubResource("a")

[resource]
tonemap_mode = 3
tonemap_white = 4.0
glow_enabled = true
glow_normalized = true
glow_bloom = 0.5
adjustment_brightness = 2.0
adjustment_saturation = 0.0
adjustment_color_correction = SubResource("b")
"""


def write(folder):
    (folder / "project.godot").write_text("config_version=5\n")
    y, x = np.indices((144, 256))
    smudges = np.dstack([x, 255 - 1.7 * y, 128 + 127 * np.sin(x / 9) * np.cos(y / 7)])
    assert oiio.ImageBuf(smudges.astype(np.uint8)).write(str(folder / "map.png"))
    picture().tofile(folder / "picture.bin")
    for name, (view, effects) in EXPORTS.items():
        bpy.context.scene.view_settings.view_transform = view
        (folder / f"{name}.tres").write_text(SAVED_OVER)
        api.write_preset(folder / f"{name}.tres", preset(*effects, reference_height=1080))
    for name, effects in ROOM_EXPORTS.items():
        api.write_preset(folder / f"{name}.tscn", preset(*effects))
    plan = {"types": list(DEFAULTS), "size": SIZE, "imports": IMPORTS, "exports": list(EXPORTS)}
    plan |= {"room_size": ROOM_SIZE, "eye_height": EYE_HEIGHT, "fov": FOV, "boxes": boxes()}
    plan |= {"daylight": DAYLIGHT, "rooms": ROOMS, "room_exports": list(ROOM_EXPORTS)}
    (folder / "cases.json").write_text(json.dumps(plan))
