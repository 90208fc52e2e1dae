import numpy as np
import pytest

from support.pictures import centroid, impulse, pixel_centers, run


def ghosts(at=(70, 80), **params):
    source = impulse(256, 200, value=1e4, at=at)
    params = {"count": 1, "size": 24, "dispersion": 0} | params
    return (run(source, "flare_ghosts", **params) - source)[..., :3].astype(float)


@pytest.mark.parametrize("spread", [1, 0.5])
def test_the_first_ghost_lies_across_the_centre_from_its_light(spread):
    expected = (128, 100) - 0.95 * spread * np.array([70.5 - 128, 80.5 - 100])
    np.testing.assert_allclose(centroid(ghosts(spread=spread)[..., 1]) + 0.5, expected, atol=0.25)


def test_all_ghosts_lie_on_the_line_through_the_light_and_the_centre():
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


def test_coating_colours_them_and_dispersion_parts_their_colours():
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
