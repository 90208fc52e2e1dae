import numpy as np
import pytest
from mathutils import Matrix

from bl_ext.user_default.postfx.frames.motion_vectors import arcs_through
from support import traced
from support.pictures import bilinear, centroid, flat, impulse, noise, pixel_centers
from support.traced import Shot

RED, GREEN = (1, 0, 0, 1), (0, 1, 0, 1)


def moving(color, velocity, depth=5.0):
    height, width = color.shape[:2]
    return Shot(
        color,
        np.broadcast_to(depth, (height, width)),
        traced.camera((width, height)),
        velocity=np.broadcast_to(velocity, (height, width, np.shape(velocity)[-1])),
    )


def square(own, behind, backdrop=GREEN):
    """A red square, 48 pixels wide, before a backdrop."""
    inside = np.zeros((128, 128, 1), bool)
    inside[40:88, 40:88] = True
    color = np.where(inside, RED, backdrop).astype(np.float32)
    return moving(color, np.where(inside, own, behind), np.where(inside[..., 0], 2.0, 9.0))


@pytest.mark.parametrize("velocity", [(0.6, 0), (5, -3), (-20, 36)])
def test_even_motion_gives_the_mean_along_the_path(velocity):
    source = noise(64, 48)
    slope = np.linspace(2, 9, 64 * 48).reshape(48, 64)
    x, y = pixel_centers(64, 48)
    times = (np.arange(100) + 0.5) / 200 - 0.25
    exact = np.mean([bilinear(source, x + t * velocity[0], y + t * velocity[1]) for t in times], 0)
    assert np.abs(moving(source, velocity, slope).run("motion_blur") - exact).max() < 0.06


def test_a_still_picture_is_untouched():
    source = noise(40, 30, peak=9)
    assert np.array_equal(moving(source, (0, 0)).run("motion_blur"), source)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("backdrop", [GREEN, (0, 0, 0, 0)])
def test_a_fast_object_smears_past_its_outline(axis, backdrop):
    result = square(np.roll((60, 0), axis), (0, 0), backdrop).run("motion_blur")
    line = result[:, 64] if axis else result[64]
    covered = np.clip((39 - np.abs(np.arange(128) - 63.5)) / 30, 0, 1)[:, None]
    assert np.abs(line - (covered * RED + (1 - covered) * backdrop)).max() < 0.06


def test_a_still_object_stays_sharp_before_a_moving_background():
    shot = square((0, 0), (50, 20))
    np.testing.assert_allclose(shot.run("motion_blur"), shot.color, atol=0.01)


def test_two_objects_that_cross_each_smear_their_own_way():
    color, velocity, depth = flat(96, 96), np.zeros((96, 96, 2)), np.full((96, 96), 9.0)
    color[40:56, 30:46], velocity[40:56, 30:46], depth[40:56, 30:46] = RED, (80, 0), 2
    color[40:56, 50:66], velocity[40:56, 50:66], depth[40:56, 50:66] = GREEN, (0, 60), 3
    result = moving(color, velocity, depth).run("motion_blur")
    assert result[48, 20, 0] == pytest.approx(10.5 / 40, abs=0.06)
    assert result[62, 58, 1] == pytest.approx(8.5 / 30, abs=0.06)


@pytest.mark.parametrize(("params", "length"), [({"shutter": 1}, 30), ({"max_length": 10}, 10)])
def test_a_highlight_keeps_its_light_and_its_place(params, length):
    streak = moving(impulse(65, 17), (30, 0)).run("motion_blur", **params)[..., 0]
    assert streak.sum() == pytest.approx(100, rel=0.01)
    assert centroid(streak) == pytest.approx([32, 8], abs=0.05)
    assert streak[8, 32] == pytest.approx(100 / length, rel=0.01)


@pytest.mark.parametrize(("optics", "pixels"), [({}, 20), ({"ortho_width": 7.2}, 10)])
def test_without_a_velocity_pass_it_follows_the_camera(optics, pixels):
    before = Matrix.Translation((1, 0, 0)) @ traced.LEVEL
    camera = traced.camera((72, 16), previous=before, **optics)
    shot = Shot(impulse(72, 16), np.full((16, 72), 5.0), camera)
    assert shot.run("motion_blur", shutter=1)[8, 36, 0] == pytest.approx(100 / pixels, rel=0.03)


def test_a_broken_velocity_pass_does_no_harm():
    velocity = np.zeros((30, 40, 2))
    velocity[10, 10:13, 0] = (np.nan, np.inf, 1e30)
    source = flat(40, 30, GREEN)
    np.testing.assert_allclose(moving(source, velocity).run("motion_blur"), source, atol=1e-5)


def filmed(paint, place, shutter, **params):
    """Ours, and the mean of many moments. `place(points, time, start)` moves complex points."""
    x, y = pixel_centers(96, 96)
    points = x - 48 + 1j * (y - 48)

    def seen(time):
        rays = (place(points + complex(*jitter), -time, time) for jitter in traced.jitters(2))
        return np.mean([paint(ray) for ray in rays], 0)

    is_on = paint(points) > 0
    steps = (points - place(points, -1, 0), place(points, 1, 0) - points)
    velocity = arcs_through(*(np.dstack([z.real, z.imag]) * is_on[..., None] for z in steps))
    color = flat(96, 96)
    color[..., 0] = seen(0)
    shot = moving(color, velocity, np.where(is_on, 5, 9.0))
    exact = np.mean([seen(time) for time in ((np.arange(64) + 0.5) / 64 - 0.5) * shutter], 0)
    return shot.run("motion_blur", shutter=shutter, **params)[..., 0], exact, np.abs(points)


@pytest.mark.parametrize("turn", [0.4, -np.pi / 2, 2.4])
def test_a_wheel_blurs_along_its_rings_and_keeps_within_its_rim(turn):
    def wheel(z):
        return (np.abs(z) < 36) * (
            0.5 + 0.2 * np.cos(np.abs(z) / 2) + 0.2 * np.cos(3 * np.angle(z))
        )

    ours, exact, radius = filmed(wheel, lambda z, time, _: z * np.exp(1j * turn * time), 0.5)
    assert ours[radius > 38].max() < 0.005
    assert np.abs(ours - exact)[(radius > 4) & (radius < 34)].max() < 0.05


def test_a_long_shutter_follows_a_curved_path():
    def slide(z, time, start):
        return z + 30j * (np.exp(0.2j * (start + time)) - np.exp(0.2j * start))

    ours, exact, _ = filmed(lambda z: 20.0 * (np.abs(z - 30j) < 4), slide, 16, samples=128)
    assert np.abs(ours - exact).sum() < 0.25 * exact.sum()
    assert ours.sum() == pytest.approx(exact.sum(), rel=0.1)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [(0, 40, 0), (40, 0, 0), (2, -50, 2), (60, 3, 3), (4, 6, 5), (20, -20, 0), (np.nan, np.inf, 0)],
)
def test_a_jump_or_a_bounce_is_no_motion(before, after, expected):
    steps = (np.float32([[(step, 0)]]) for step in (before, after))
    assert arcs_through(*steps)[0, 0, :2] == pytest.approx([expected, 0], abs=1e-4)


def test_more_samples_take_the_grain_out_of_a_long_smear():
    shot = moving(noise(96, 8), (120, 0))
    few, many = (shot.run("motion_blur", samples=n)[:, 32:64, 0] for n in (4, 64))
    assert np.diff(many).std() < 0.2 * np.diff(few).std()
