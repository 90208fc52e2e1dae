"""The faults that blurs and glows are known for, checked on each of them."""

from dataclasses import replace

import numpy as np
import pytest

from bl_ext.user_default.postfx.pipeline.execute.runner import Pipeline
from bl_ext.user_default.postfx.pipeline.execute.transfer import download, upload
from support.pictures import (
    bilinear,
    centroid,
    effect,
    flat,
    impulse,
    noise,
    pixel_centers,
    run,
    to_srgb,
)
from support.pipelines import frame_of, stack_of

# With these values, in real pixels, each reaches less than REACH.
BLURS = {
    "gaussian_blur": {"radius": 30},
    "iterated_blur": {},
    "box_blur": {"radius": 12, "downsample": 3},
    "cross_blur": {"step": 3, "base": 2},  # a base at which no weight is negative
    "frosted_glass": {"amount": [2, 2]},
    "directional_blur": {"length": 50, "angle": 0.5},
    "tilt_shift": {"radius": 20, "center": [0.5, -5]},
    "glare": {"intensity": 1, "threshold": 0, "length": 12, "fringes": 0},  # all light moves
}
GLOWS = {
    "bloom": {"radius": 24},
    "threshold_bloom": {},
    "halation": {"radius": 24},
    "anamorphic_streaks": {"length": 14, "thickness": 6},
}
# An engine's own pyramid is stretched to whole texels and weighs specks less, as in the engine.
ENGINE_GLOWS = {"glow": {"mode": "add", "level_3": 0, "level_4": 0}, "unity_bloom": {"levels": 3}}
ENGINE_GLOWS |= {"eevee_bloom": {"radius": 4.5}}
ALL = BLURS | GLOWS
REACH = 64
# These follow the frame's layout, so only the checks that hold anywhere in it apply.
PLACED = {
    "radial_blur": {"spin": 0.1},
    "chromatic_aberration": {"amount": 6},
    "lens_distortion": {},
    "shake": {"distance": 6, "roll": 0.05},
    "shake mirrored": {"distance": 6, "roll": 0.05, "fit": False},
}
PLACED_GLOWS = {
    "lens_dirt": {"radius": 24, "size": 8},
    # Each pixel of a light loses the threshold, so here it is as low as the other glows'.
    "flare_ghosts": {"size": 16, "threshold": 1, "halo": 0},
    "flare_ghosts halo": {"size": 16, "threshold": 1, "halo": 4},
    "glare highlights": {"length": 40},
}
LONG_GLARE = {"glare long": BLURS["glare"] | {"length": 300}}
PARAMS = ALL | PLACED | PLACED_GLOWS | ENGINE_GLOWS | LONG_GLARE  # by type, or "type variant"
ROUND = ["gaussian_blur", "iterated_blur", "bloom", "threshold_bloom", "halation", "tilt_shift"]


def each(kinds):
    return pytest.mark.parametrize("kind", sorted(kinds))


def apply(kind, source, reference_height=0):
    return run(source, kind.split()[0], reference_height=reference_height, **PARAMS[kind])


def spread(kind, source, reference_height=0):
    """A blur's result, or the light that a glow adds, in the red channel."""
    result = apply(kind, source, reference_height)[..., 0].astype(float)
    if kind == "flare_ghosts halo":
        return result - spread("flare_ghosts", source, reference_height)
    return result - source[..., 0] if kind in GLOWS | ENGINE_GLOWS else result


def spot(size, center, sigma, peak):
    x, y = pixel_centers(size, size)
    pixels = flat(size, size)
    pixels[..., :3] = (
        peak * np.exp(-(np.hypot(x - center, y - center) ** 2) / (2 * sigma**2))[..., None]
    )
    return pixels


def moving_emitter():
    for eighths in range(0, 33, 3):
        whole, part = divmod(eighths / 8, 1)
        source, at = flat(128, 128), 62 + int(whole)
        shares = np.array([1 - part, part])
        source[at : at + 2, at : at + 2, :3] = 400 * np.outer(shares, shares)[..., None]
        yield source


@each([*ALL, *LONG_GLARE, "flare_ghosts halo"])
def test_a_small_emitter_does_not_flicker_as_it_moves(kind):
    sums = [spread(kind, source).sum() for source in moving_emitter()]
    assert np.ptp(sums) < 0.05 * np.mean(sums)


def test_lens_distortion_keeps_the_sum_of_a_moving_spot():
    """Its sharp tap is clamped, so the sum of a light of one pixel does vary, by up to 12 %."""
    spots = (spot(128, 62 + x / 8, 1.0, 400) for x in range(0, 33, 3))
    sums = [spread("lens_distortion", source).sum() for source in spots]
    assert np.ptp(sums) < 0.05 * np.mean(sums)


@each(["shake", "shake mirrored"])
def test_a_shake_keeps_the_sum_of_a_small_emitter_as_it_moves(kind):
    sums = [spread(kind, source).sum() for source in moving_emitter()]
    assert np.ptp(sums) < 0.01 * np.mean(sums)


@each(ALL)
@pytest.mark.parametrize("size", [(255, 255), (256, 256), (257, 131)])
def test_an_impulse_stays_where_it_is(kind, size):
    source = impulse(*size)
    assert np.abs(centroid(spread(kind, source)) - centroid(source[..., 0])).max() < 0.25


@each(
    [*ROUND, "unity_bloom"]
)  # Godot cuts its Gaussian off at two sigmas, which is a little square
def test_it_reaches_equally_far_every_way(kind):
    light = spread(kind, spot(192, 96, 2.0, 200))
    along, turns = np.arange(0, 64, 0.5), np.arange(8)[:, None] * np.pi / 4
    profiles = bilinear(light[..., None], 96 + along * np.cos(turns), 96 + along * np.sin(turns))
    reaches = [np.average(along, weights=along * profile) for profile in profiles[..., 0]]
    assert np.ptp(reaches) < 0.05 * np.mean(reaches)


@each({*ALL, *ENGINE_GLOWS, *LONG_GLARE, "flare_ghosts halo", "shake"})
def test_the_look_is_the_same_at_every_resolution(kind):
    radii = []
    for size in (96, 150, 384):
        light = spread(kind, spot(size, size / 2, size / 96, 200), reference_height=192)
        x, y = (part / size - 0.5 for part in pixel_centers(size, size))
        radii.append(np.sqrt(np.average(x**2 + y**2, weights=light)))
    assert np.ptp(radii) < 0.05 * np.mean(radii)


@each(ALL | PLACED | ENGINE_GLOWS)
def test_a_flat_picture_stays_flat_up_to_its_border(kind):
    source = flat(101, 67, (6, 4, 2, 1))
    result = apply(kind, source)
    expected = (
        np.broadcast_to(result[33, 50], source.shape) if kind in GLOWS | ENGINE_GLOWS else source
    )
    np.testing.assert_allclose(result, expected, rtol=1e-3)


@each([*BLURS, "shake mirrored"])
def test_an_impulse_keeps_its_sum(kind):
    assert spread(kind, impulse(151, 140)).sum() == pytest.approx(100, rel=0.01)


@each(ALL | PLACED | {"lens_dirt": None})
@pytest.mark.parametrize("bad", [1e30, -1e30])
def test_a_bad_pixel_changes_nothing_beyond_the_reach(kind, bad):
    clean = noise(200, 48, peak=4)
    broken = clean.copy()
    broken[24, 20, :3] = bad
    beyond = np.s_[:, 20 + REACH :]
    np.testing.assert_array_equal(apply(kind, broken)[beyond], apply(kind, clean)[beyond])


def white_card():
    source = flat(128, 128, (0, 0, 0, 0))
    source[40:48, 40:48] = (20, 20, 20, 1)
    return source


@each(ALL | PLACED | PLACED_GLOWS | ENGINE_GLOWS)
def test_white_light_over_transparency_never_darkens_a_white_backdrop(kind):
    result = apply(kind, white_card())
    over_white = result[..., :3].max(axis=2) + 1 - result[..., 3]
    assert over_white.min() > 1 - 1e-4


@each(GLOWS | PLACED_GLOWS | ENGINE_GLOWS)
def test_a_glow_over_transparency_brings_its_own_alpha(kind):
    source = white_card()
    result = apply(kind, source)
    halo = (source[..., 3] == 0) & (result[..., :3].max(axis=2) > 1e-3)
    assert halo.sum() > 64
    assert result[halo, 3].min() > 0.9e-3
    assert result[-1, 0, 3] == 0


@each(GLOWS | PLACED_GLOWS)
def test_a_shadow_catchers_noise_leaves_no_specks_in_a_saved_glow(kind):
    def saved(source):
        frame = replace(frame_of(128, 128, precise=True), color=upload(source), straight_alpha=True)
        pipeline = Pipeline()
        stack = stack_of(effect(kind.split()[0], **PARAMS[kind]), reference_height=0)
        result = download(pipeline.run(stack, frame).buffer)
        pipeline.free()
        alpha = result[..., 3:]
        return to_srgb(result[..., :3] / np.maximum(alpha, 1e-9)) * alpha, alpha

    clear, caught = white_card(), white_card()
    shadow = np.clip(noise(128, 128)[..., 0] - 0.5, -0.01, 1)
    caught[..., 3] = np.where(clear[..., 3] > 0, 1, shadow)
    (glow, alpha), (over_shadow, with_shadow) = saved(clear), saved(caught)
    np.testing.assert_allclose(over_shadow, glow, atol=2e-3)
    assert (with_shadow > alpha - 2e-3).all()
