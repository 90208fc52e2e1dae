import numpy as np
import pytest

from support.effect_checks import assert_pixel_aspect_is_respected
from support.pictures import centroid, effect, flat, impulse, pixel_centers, run

EVEN = {"soft_limit": 0, "rim": 0, "barrel": 0, "halo": 0}


def ghosts(at=(70, 80), **params):
    source = impulse(256, 200, value=1e4, at=at)
    params = {"count": 1, "size": 24, "dispersion": 0} | EVEN | params
    return (run(source, "flare_ghosts", **params) - source)[..., :3].astype(float)


@pytest.mark.parametrize("spread", [1, 0.5])
def test_the_first_ghost_lies_across_the_center_from_its_light(spread):
    expected = (128, 100) - 0.95 * spread * np.array([70.5 - 128, 80.5 - 100])
    np.testing.assert_allclose(centroid(ghosts(spread=spread)[..., 1]) + 0.5, expected, atol=0.25)


def test_all_ghosts_lie_on_the_line_through_the_light_and_the_center():
    light = ghosts(at=(100, 100), count=8, size=16, blades=0)[..., 1]
    assert light[100].max() > 0
    assert light[:45].max() == light[155:].max() == 0


@pytest.mark.parametrize("blades", [0, 3, 4, 6])
def test_a_ghost_has_the_shape_of_the_aperture(blades):
    light = ghosts(blades=blades, size=32)[..., 1]
    area = blades / 2 * np.sin(2 * np.pi / blades) if blades else np.pi
    assert (light > 0.45 * light.max()).sum() == pytest.approx(area * (0.95 * 32) ** 2, rel=0.1)


def test_the_aperture_turns():
    x, y = pixel_centers(256, 200)
    lobes = []
    for rotation in (0, 0.3):
        light = ghosts(blades=4, rotation=rotation)[..., 1]
        middle = centroid(light) + 0.5
        lobes.append((light * (x - middle[0] + 1j * (y - middle[1])) ** 4).sum())
    assert np.angle(lobes[1] / lobes[0]) / 4 == pytest.approx(0.3, abs=0.03)


def test_ghosts_fade_as_their_light_leaves_the_frame():
    assert ghosts(at=(0, 80)).sum() < 0.03 * ghosts().sum()


def test_ghosts_keep_their_strength_as_the_light_moves_and_the_frame_grows():
    sums = [ghosts(at=(x, 80)).sum() for x in range(68, 73)]
    sums.append(ghosts(size=16, reference_height=100).sum())
    assert np.ptp(sums) < 0.02 * np.mean(sums)


def test_coating_colors_them_and_dispersion_parts_their_colors():
    plain = ghosts(coating=0)
    np.testing.assert_allclose(plain[..., 0], plain[..., 2], atol=1e-3)
    assert ghosts()[..., 2].sum() > 2 * ghosts()[..., 0].sum()
    parted = ghosts(dispersion=1)
    assert centroid(parted[..., 0])[0] > centroid(parted[..., 2])[0] + 3


def test_the_rim_softens_without_a_step_as_the_size_grows():
    def steepness(size):
        light = ghosts(size=size, blades=0)[..., 1]
        return size * np.hypot(*np.gradient(light)).max() * size**2 / light.sum()

    steps = np.diff(np.log([steepness(size) for size in np.geomspace(16, 48, 45)]))
    assert np.abs(steps).max() < 0.15


def test_the_rim_is_brighter_than_the_inside():
    light = ghosts(rim=0.6, blades=0)[..., 1]
    x, y = centroid(light).round().astype(int)
    assert light[y, x + 16 : x + 24].max() > 1.8 * light[y, x] > 0


def test_the_barrel_cuts_one_side_off_toward_the_edge():
    def kept(at):
        cut, whole = (ghosts(at, barrel=x, blades=0)[..., 1] for x in (1, 0))
        return cut.sum() / whole.sum(), centroid(cut)[0] - centroid(whole)[0]

    assert kept((120, 100))[0] > 0.98
    share, shift = kept((40, 100))
    assert 0.1 < share < 0.6
    assert shift > 4


def test_the_halo_is_a_ring_with_red_outside():
    at = (127, 100)
    halo = (ghosts(at, halo=1) - ghosts(at))[100, 128:]
    red, green, blue = np.average(np.mgrid[:128, :3][0], weights=halo, axis=0)
    assert green == pytest.approx(1.2 * 0.36 * 200, rel=0.05)
    assert red > green + 3 > blue + 6
    assert halo[:50].max() < 1e-6


def test_it_takes_the_cameras_aperture(scene):
    own = ghosts(use_camera=False, blades=5, rotation=0.5)
    scene.camera.data.dof.aperture_blades, scene.camera.data.dof.aperture_rotation = 5, 0.5
    np.testing.assert_allclose(ghosts(), own, atol=1e-5)


@pytest.mark.parametrize("kind", ["flare_ghosts", "anamorphic_streaks"])
def test_at_its_defaults_a_sun_whitens_nothing_far_away_and_a_lamp_still_shows(kind):
    x, y = pixel_centers(320, 180)
    away = np.hypot(x - 80, y - 120)

    def added(light, radius):
        source = flat(320, 180)
        source[away < radius, :3] = light
        return (run(source, kind, reference_height=1080) - source)[away > 45, :3]

    for radius in (1, 5):
        assert added(50000, radius).min(axis=1).max() < 0.4
    assert added(100, 1.6).max() > 0.02


def test_a_street_of_lamps_shares_the_limit_and_keeps_its_order():
    def added(lamps):
        source = flat(320, 180)
        for x, y, light in lamps:
            source[y, x, :3] = light
        found = run(source, "flare_ghosts", reference_height=1080, count=1, halo=0, barrel=0)
        return (found - source)[..., 1].astype(float)

    street = [(x, y, 3000) for x in range(60, 261, 40) for y in (60, 120)]
    assert 1 < added(street).sum() / added(street[:1]).sum() < 3
    pair = added([(80, 90, 30000), (240, 90, 3000)])
    assert pair[:, 160:].sum() / pair[:, :160].sum() == pytest.approx(10, rel=0.05)


def test_small_ghosts_keep_their_shape_on_pixels_that_are_not_square():
    assert_pixel_aspect_is_respected(effect("flare_ghosts", intensity=0.3, size=16, threshold=2))
