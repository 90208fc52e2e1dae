import numpy as np
import pytest

from bl_ext.user_default.postfx.pipeline.compile.counters import counters
from support.pictures import convolve, flat, impulse, noise, run
from support.reduced import enlarged, shrunk, tapped

BLACK = {"tint": [0, 0, 0], "region": "rectangle"}
WHITE = flat(100, 100, (1, 1, 1, 1))


def test_it_is_three_rounds_of_seven_taps_at_half_size_then_the_tint():
    source = noise(75, 50)
    weights = (0.05, 0.10, 0.15, 0.40, 0.15, 0.10, 0.05)
    small = shrunk(source, 2)
    for spacing in (1, 2, 4):
        small = tapped(tapped(small, weights, spacing * 2.5 / 2, 0), weights, 0, spacing * 0.7 / 2)
    result = run(source, "frosted_glass", amount=[2.5, 0.7], tint=[1, 0.5, 0.25])
    np.testing.assert_allclose(result, enlarged(small, 2, source) * (1, 0.5, 0.25, 1), atol=2e-3)


def test_blur_and_tint_fade_in_without_a_pop():
    source = noise(32, 32)
    steps = [
        run(source, "frosted_glass", amount=[amount, amount], tint=[0.2, 0.2, 0.2])
        for amount in np.arange(0, 1.2, 0.02).tolist()
    ]
    np.testing.assert_array_equal(steps[0], source)
    assert np.abs(np.diff(steps, axis=0)).max() < 0.03


def test_the_fade_does_not_depend_on_the_resolution():
    params = {"amount": [0.5, 0.5], "tint": [0, 0, 0]}
    small = run(WHITE, "frosted_glass", reference_height=400, **params)
    np.testing.assert_allclose(small, run(WHITE, "frosted_glass", **params), atol=1e-5)


def test_it_costs_no_pass_of_its_own_at_a_hundredth():
    before = counters.drawn
    run(WHITE, "frosted_glass", amount=[0.01, 0.01], reference_height=25)
    assert counters.drawn - before <= 1


def test_the_rectangle_has_round_corners():
    panel = {"center": [0.4, 0.5], "size": [0.6, 0.4], "corner_radius": 15}
    cover = 1 - run(WHITE, "frosted_glass", **BLACK, **panel)[..., 0]
    assert abs(cover.sum() - (60 * 40 - (4 - np.pi) * 15**2)) < 3
    np.testing.assert_allclose(cover[(50, 50, 31), (9, 10, 11)], (0, 1, 0), atol=1e-4)


def test_the_feather_is_the_width_of_the_soft_edge():
    cover = run(WHITE, "frosted_glass", **BLACK, feather=20)[50, :50, 0]
    assert ((cover > 0) & (cover < 1)).sum() == 20


@pytest.mark.parametrize("amount", [(2, 2), (2.5, 1)])
def test_the_round_kernel_is_a_gaussian_as_wide_as_the_taps(amount):
    wanted = source = impulse(140, 120)
    for axis, part in zip((1, 0), amount, strict=True):
        kernel = np.exp(-(np.arange(-80, 81) ** 2) / (2 * 42 * part**2))
        wanted = convolve(wanted, kernel / kernel.sum(), axis)
    found = run(source, "frosted_glass", kernel="round", amount=amount)
    np.testing.assert_allclose(found[..., 0], wanted[..., 0], atol=0.02 * wanted[..., 0].max())
