import bpy
import numpy as np

from support.pictures import flat, impulse, run


def dirt(width=240, height=135, **params):
    """Under even light, the picture gains the dirt itself."""
    source = flat(width, height, (1, 1, 1, 1))
    params = {"intensity": 1, "threshold": 0, "reference_height": 270} | params
    return run(source, "lens_dirt", **params)[..., :3] - 1


def test_specks_and_smudges_are_all_the_dirt():
    assert np.abs(dirt(specks=0, smudges=0)).max() == 0
    assert dirt(specks=0.8, smudges=0).mean() > 2 * dirt(specks=0.2, smudges=0).mean() > 0
    np.testing.assert_allclose(
        dirt(specks=0, smudges=1), 2 * dirt(specks=0, smudges=0.5), atol=1e-5
    )


def test_the_pattern_follows_the_seed_and_not_the_resolution():
    large = dirt(720, 405).reshape(135, 3, 240, 3, 3).mean(axis=(1, 3))
    assert np.corrcoef(dirt().ravel(), large.ravel())[0, 1] > 0.95
    assert np.corrcoef(dirt().ravel(), dirt(seed=1).ravel())[0, 1] < 0.5


def test_only_dirt_near_a_light_shows():
    source = impulse(300, 100, value=1000, at=(40, 50))
    lit = (run(source, "lens_dirt", radius=40, size=8) - source)[..., 0]
    assert lit[:, :80].sum() > 10
    assert lit[:, 160:].max() == 0


def test_a_picture_is_cropped_to_fill_the_frame(scene):
    texels = flat(32, 32, (0, 0, 1, 1))
    texels[6:26, :16, :3], texels[6:26, 16:, :3] = (0.5, 0, 0), (0, 0.25, 0)
    picture = bpy.data.images.new("Dirt", 32, 32, float_buffer=True)
    picture.pixels.foreach_set(texels.ravel())
    seen = dirt(64, 32, image="Dirt")
    np.testing.assert_allclose(seen[:, :30], flat(30, 32, (0.5, 0, 0, 1))[..., :3], atol=1e-3)
    np.testing.assert_allclose(seen[:, 34:], flat(30, 32, (0, 0.25, 0, 1))[..., :3], atol=1e-3)
