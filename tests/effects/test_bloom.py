import numpy as np
import pytest

from bl_ext.user_default.postfx.pipeline.execute.runner import Pipeline
from bl_ext.user_default.postfx.pipeline.execute.transfer import download, upload
from bl_ext.user_default.postfx.pipeline.graph.frame import Camera, Frame
from bl_ext.user_default.postfx.pipeline.record.debug_views import Inspection
from bl_ext.user_default.postfx.stack import presets
from support.pictures import centroid, effect, flat, impulse, noise, pixel_centers, preset, run


def glow_of(source, **params):
    return (run(source, "bloom", **params) - source)[..., :3].astype(float)


def rms_radius(light):
    x, y = np.meshgrid(*(np.arange(length) for length in light.shape[::-1]))
    middle = centroid(light)
    return np.sqrt(np.average((x - middle[0]) ** 2 + (y - middle[1]) ** 2, weights=light))


@pytest.mark.parametrize(
    ("level", "excess"), [(0.9, 0), (1.0, 0), (1.5, 1 / 16), (2.0, 1 / 4), (3.0, 1), (7.0, 5)]
)
def test_the_threshold_has_a_soft_knee(level, excess):
    glow = glow_of(flat(16, 16, (level, level / 2, 0, 1)), threshold=2, knee=0.5, intensity=1)
    np.testing.assert_allclose(glow[8, 8], (excess, excess / 2, 0), atol=1e-4)


def test_intensity_tint_and_clamp_set_how_much_light_is_added():
    glow = glow_of(impulse(128, 128), radius=30, intensity=0.5, tint=[1, 0.5, 0], clamp=10)
    np.testing.assert_allclose(glow.sum(axis=(0, 1)), (5, 2.5, 0), atol=0.01)


@pytest.mark.parametrize("at", [(100, 60), (0, 0), (200, 130), (198, 3)])
@pytest.mark.parametrize("intensity", [0.5, 3])
def test_scatter_only_moves_light_even_at_the_border(at, intensity):
    source = impulse(201, 131, at=at)
    result = run(source, "bloom", mode="scatter", intensity=intensity, radius=100)
    assert result[..., 0].sum() == pytest.approx(100, rel=0.02)
    assert result[..., 0].max() < 60
    assert result.min() >= 0


def test_scatter_leaves_a_flat_picture_as_it_is():
    source = flat(50, 37, (5, 3, 1, 1))
    np.testing.assert_allclose(run(source, "bloom", mode="scatter"), source, rtol=1e-4)


def test_the_glow_widens_in_proportion_to_the_radius_with_no_step():
    source = impulse(256, 256)
    radii = np.geomspace(12, 70, 40)
    glows = [glow_of(source, radius=radius)[..., 0] for radius in radii]
    shares = np.array([rms_radius(glow) for glow in glows]) / radii
    assert np.ptp(shares) < 0.01 * shares.mean()
    # Widening a Gaussian by a small share moves 1.47 times that share of its light.
    moved = np.abs(np.diff(glows, axis=0)).sum(axis=(1, 2)) / glows[0].sum()
    assert moved.max() < 1.47 * np.log(radii[1] / radii[0])


def test_a_wide_glow_is_round_wherever_its_source_lies_on_the_pyramid():
    x, y = pixel_centers(400, 400)
    for at in [(192, 192), (200, 208), (207, 185)]:
        glow = glow_of(impulse(400, 400, at=at), radius=150)[..., 0]
        distance = np.hypot(x - at[0] - 0.5, y - at[1] - 0.5)
        for radius in (20, 40, 80):
            ring = glow[np.abs(distance - radius) < 0.25]
            assert ring.std() < 0.04 * ring.mean()


def test_the_glow_keeps_its_shape_and_strength_at_every_resolution():
    encircled = []
    for factor in (2, 3, 5, 8):
        source = flat(90, 90)
        source[43:47, 43:47, :3] = 50
        source = source.repeat(factor, axis=0).repeat(factor, axis=1)
        glow = glow_of(source, reference_height=1080)[..., 0] / factor**2
        x, y = (part / factor - 45 for part in pixel_centers(90 * factor, 90 * factor))
        encircled.append([glow[np.hypot(x, y) < radius].sum() for radius in (3, 6, 12, 24, 99)])
    np.testing.assert_allclose(encircled[:-1], [encircled[-1]] * 3, rtol=0.05)


def test_only_the_source_mask_glows_and_its_glow_spreads_past_it():
    left_only = impulse(160, 64, at=(76, 32))
    both = left_only.copy()
    both[32, 120, :3] = 100
    left = {"type": "rectangle", "center": [0, 0.5], "size": [1, 2]}
    glow = glow_of(both, radius=30, source_mask=left)
    np.testing.assert_allclose(glow, glow_of(left_only, radius=30), atol=1e-4)
    assert glow[32, 84, 0] > 1e-3


def test_a_picture_below_the_knee_is_untouched():
    source = noise(40, 30, peak=0.39)
    np.testing.assert_array_equal(run(source, "bloom"), source)


@pytest.mark.parametrize(("precise", "error"), [(True, 1e-4), (False, 0.01)])
def test_bloom_alone_shows_the_glow_in_full_and_in_half_floats(precise, error):
    source = noise(64, 48, peak=5)
    stack = presets.parse(preset(effect("bloom", radius=40)))
    frame = Frame(upload(source), (0, 0, 64, 48), Camera.default(4 / 3), precise=precise)
    pipeline = Pipeline()
    shown = download(pipeline.run(stack, frame, Inspection("glow", stack.layers[0].uid)).buffer)
    pipeline.free()
    np.testing.assert_allclose(shown[..., :3], glow_of(source, radius=40), rtol=error)


@pytest.mark.parametrize("size", [(64, 48), (37, 21)])
def test_a_mask_over_everything_changes_nothing(size):
    source = noise(*size, peak=3)
    source[:10, :12, :3] *= 0.1
    source[15, 20, 0], source[3, 3, 1], source[-1, -1, 2] = 1e6, np.nan, np.inf
    everything = {"type": "rectangle", "size": [4, 4]}
    plain, masked = (
        run(source, "bloom", radius=40, **x) for x in ({}, {"source_mask": everything})
    )
    np.testing.assert_allclose(plain, masked, rtol=1e-3)


@pytest.mark.parametrize("level", [1.27, 5.06, 60000])
def test_the_viewport_s_packed_highlights_are_rounded_and_not_truncated(level):
    source = flat(32, 32, (level, level, level, 1))
    stack = presets.parse(preset(effect("bloom", threshold=0, intensity=1, mode="scatter")))
    frame = Frame(upload(source), (0, 0, 32, 32), Camera.default(1), precise=False)
    with Pipeline() as pipeline:
        np.testing.assert_allclose(download(pipeline.run(stack, frame).buffer), source, rtol=1 / 64)
