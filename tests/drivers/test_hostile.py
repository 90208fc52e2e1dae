"""No picture may change under the hostile driver of hostile.py."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from bl_ext.user_default.postfx import api
from bl_ext.user_default.postfx.effects import EFFECTS
from bl_ext.user_default.postfx.geometry.depth_repair.repair import (
    DepthBuffer,
    DepthKind,
    DepthRepair,
)
from bl_ext.user_default.postfx.host.workarounds import gpu_context
from bl_ext.user_default.postfx.pipeline import Category, Effect, Values
from bl_ext.user_default.postfx.pipeline.execute.target_pool import TargetPool
from bl_ext.user_default.postfx.pipeline.execute.transfer import read_texture, upload
from bl_ext.user_default.postfx.pipeline.graph.formats import Format
from bl_ext.user_default.postfx.pipeline.graph.frame import (
    BACKGROUND_DEPTH,
    Camera,
    pack_frame_uniforms,
)
from bl_ext.user_default.postfx.pipeline.graph.glsl_source import SHADERS, Source, without_comments
from bl_ext.user_default.postfx.pipeline.record.effect import Layer, Stack
from bl_ext.user_default.postfx.pipeline.record.masks import NO_MASK
from drivers import workload
from drivers.hostile import ALL_SITES, FRIENDLY, POISONS, HostileDriver, Mood
from support import scenes
from support.cameras import still_life
from support.glass import glass, made_of
from support.pictures import flat, pixel_centers, preset, to_srgb
from support.samples import at_work

UNCHANGED = 1e-4  # of a value, or of 1 for a smaller one


@pytest.fixture
def driver():
    with HostileDriver().installed() as installed:
        yield installed


def pictures(driver, draw, mood):
    driver.set_mood(mood)
    return np.concatenate([read_texture(texture).ravel() for texture in draw()])


def culprits(driver, draw):
    """The sites at which an undefined result changes the picture, found by halving their range."""
    usual = pictures(driver, draw, FRIENDLY)

    def search(mood):
        found = pictures(driver, draw, mood)
        if np.allclose(found, usual, UNCHANGED, UNCHANGED, equal_nan=True):
            return set()
        if len(mood.sites) == 1:
            return {driver.name_of(mood.sites[0])}
        half = len(mood.sites) // 2
        halves = (replace(mood, sites=x) for x in (mood.sites[:half], mood.sites[half:]))
        return set().union(*map(search, halves)) or {"several sites together"}

    return next(filter(None, (search(Mood(ALL_SITES, poison)) for poison in POISONS)), set())


def planted(expression):
    """The case of an effect that adds this to each pixel."""
    text = f"""vec4 planted(vec4 color, vec2 pixel, vec2 uv, sampler2D source) {{
        return color + vec4({expression});
    }}"""
    effect = Effect(
        type="planted",
        label="Planted",
        description="",
        category=Category.IMAGE,
        shader=Source("planted", text),
        run=lambda fx, image, values: fx.draw("planted", color=image, source=image),
    )
    return partial(workload.run, Stack((Layer(effect, Values(), NO_MASK),)), None)


@pytest.mark.parametrize(
    ("operation", "expression"),
    [
        ("acos", "acos(color.r)"),
        ("atan", "atan(1.0, floor(pixel.x))"),
        ("clamp", "clamp(0.5, color.r, color.g)"),
        ("log2", "max(log2(abs(color.r)), -9.0)"),
        ("mod", "mod(floor(pixel.x), 12.0)"),
        ("normalize", "normalize(color.rgb).r"),
        ("pow", "pow(color.r, 2.0)"),
        ("smoothstep", "smoothstep(1.0, 0.0, color.r)"),
        ("sqrt", "max(sqrt(color.r), 0.0)"),
        ("texelFetch", "texelFetch(source, ivec2(pixel) + 1, 0)"),
        ("/ color.r", "min(1.0 / color.r, 1e9)"),
        ("%", "(int(pixel.x) - 3) % 5"),
        ("dFdx", "dFdx(pixel.x * pixel.y)"),
    ],
)
def test_a_planted_fault_is_caught_and_named(driver, operation, expression):
    (name,) = culprits(driver, planted(expression))
    assert name.startswith(f"`{operation}` in:") and expression in name


def test_a_planted_read_of_a_new_buffer_is_caught(driver):
    def draw():
        pool = TargetPool()
        yield pool.acquire((2, 2), Format.RGBA32F).texture
        pool.free()

    assert culprits(driver, draw) == {"the garbage in a new buffer"}


def test_an_undefined_result_that_is_not_used_is_no_fault(driver):
    assert not culprits(driver, planted("color.r > 0.0 ? log(color.r) : 0.0"))


@pytest.mark.parametrize("topic", workload.TOPICS)
def test_no_picture_depends_on_an_undefined_result(driver, topic):
    found = {}
    for name, draw in workload.TOPICS[topic]():
        for culprit in culprits(driver, draw):
            found.setdefault(culprit, name)
    assert not found, "\n".join(f"{culprit} (case: {name})" for culprit, name in found.items())


@pytest.mark.parametrize("engine", ["CYCLES", scenes.EEVEE])
def test_no_render_depends_on_an_undefined_result(driver, scene, tmp_path, engine):
    """With the passes that find depth under the engine's blur and behind a pane."""
    scenes.stage(scene, workload.SIZE, engine)
    scene.eevee.taa_render_samples = 2
    scenes.card(scene, "Cube", 0, 0, 3, 0.4, (4, 2, 1))
    made_of(glass(), "plane", (0.25, 1, 1), (0.25, 0, -1))
    lens = scene.camera.data.dof
    lens.use_dof, lens.focus_distance, lens.aperture_fstop = True, 30, 0.15
    effects = map(at_work, ("ambient_occlusion", "outline", "fog"))
    api.load_preset(scene, preset(*effects, reference_height=108))

    def draw():
        frame = scenes.rendered(scene, tmp_path)
        gpu_context.ensure()
        yield upload(frame)

    assert not culprits(driver, draw)


def test_every_angle_comes_from_safe_atan():
    """Whether a vector ever lies on an axis depends on the picture, so no card can rule it out."""
    with_two_arguments = re.compile(r"\batan\((?:[^(),]|\([^()]*\))*,")
    texts = {x.name: without_comments(x.read_text()) for x in SHADERS.rglob("*.*")}
    assert [name for name, x in texts.items() for _ in with_two_arguments.findall(x)] == [
        "core.glsl"
    ]


def with_eevees_bias(reversed_z, is_coarse):
    """What EEVEE leaves in a viewport's depth buffer: each value, and its `fwidth`."""
    quads = reversed_z.reshape(len(reversed_z) // 2, 2, -1, 2)
    across, up = np.abs(np.diff(quads, axis=3)), np.abs(np.diff(quads, axis=1))
    width = across[:, :1] + up[..., :1] if is_coarse else across + up
    return np.minimum(1 - (quads - width) + 9.6e-7, 1).reshape(reversed_z.shape)


@pytest.mark.parametrize("wall", [6, 30])
def test_eevees_depth_is_repaired_as_well_under_coarse_derivatives(driver, wall):
    """A disc that only the engine has, before a wall of its color, so that only depth tells.

    Before a distant wall the bias pushes a few whole quads past the buffer's end. Nothing is left
    of those, and only color could tell.
    """
    box, camera = (0, 0, 64, 64), Camera.default(1)
    x, y = pixel_centers(64, 64)
    away = np.where(np.hypot(x - 31.3, y - 32.8) < 25, 5.0, wall)
    wrong = []
    for mood in (FRIENDLY, *(Mood(ALL_SITES, poison) for poison in POISONS)):
        driver.set_mood(mood)
        depth = with_eevees_bias(0.1 / away, is_coarse=mood is not FRIENDLY)
        is_erased = depth.reshape(32, 2, 32, 2).min(axis=(1, 3)).repeat(2, 0).repeat(2, 1) == 1
        buffer = DepthBuffer(upload(depth), upload(flat(64, 64, (0.5, 0.5, 0.5, 1))), (0, 0))
        uniforms, repair = pack_frame_uniforms(camera, box, (64, 64)), DepthRepair()
        nothing = upload(flat(64, 64, (BACKGROUND_DEPTH, 0, 0, 0)))
        found = repair.repair(buffer, DepthKind.SLOPE_BIASED, box, uniforms, nothing, False)
        is_wrong = np.abs(read_texture(found)[..., 0] / away - 1) > 0.01
        wrong.append(int(is_wrong[~is_erased].sum()))
        repair.free()
    assert wrong == [0] * 4


def lamps():
    return still_life(*workload.SIZE).color


def steps_off(driver, draw):
    """By how many of a display's 255 steps coarse weights change all but 1 % of the values."""
    fine, coarse = (
        to_srgb(pictures(driver, partial(draw, picture=lamps), mood).clip(0, 1))
        for mood in (FRIENDLY, Mood(has_coarse_weights=True))
    )
    return 255 * np.quantile(np.abs(fine - coarse), 0.99)


def test_a_planted_need_for_fine_filter_weights_is_caught(driver):
    slope = "(tap(source, uv + 1e-5) - tap(source, uv - 1e-5)) * 1e3"
    assert steps_off(driver, planted(slope)) > 2


@pytest.mark.parametrize("kind", sorted(EFFECTS))
def test_filter_weights_of_8_bits_do_not_show(driver, kind):
    assert steps_off(driver, workload.case(at_work(kind))) <= 2
